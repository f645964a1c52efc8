package server

import (
	"crypto/tls"
	"net/http"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/deploy/local"
)

func withTLS(t *testing.T) Options {
	path := filepath.Join(t.TempDir(), "own.pem")
	_, err := local.WriteCertificate(path)
	must(t, err)
	pair, err := tls.LoadX509KeyPair(path, path)
	must(t, err)
	return Options{MaxConnections: 10, TLS: &tls.Config{Certificates: []tls.Certificate{pair}}}
}

func withAndWithoutTLS(t *testing.T, test func(*testing.T, Options)) {
	for name, options := range map[string]Options{"plain": {MaxConnections: 10}, "TLS": withTLS(t)} {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(t, options) })
	}
}

func TestOverTLSAWholeRequestTakesTheShortWayAndAnyOtherIsAnsweredToo(t *testing.T) {
	c := dial(t, startWith(t, listen(t), withTLS(t), func(ctx *fasthttp.RequestCtx) {
		if tellWay(ctx); !Encrypted(ctx) {
			ctx.SetStatusCode(http.StatusForbidden)
		}
	}))
	short, long := get("/short"), get("/short?"+strings.Repeat("x", 5*exchangeBytes))
	for i, row := range []struct{ records, ways []string }{
		{[]string{short}, []string{"/short"}},
		{[]string{short + short + get("/ordinary")}, []string{"/short", "/short", "/ordinary"}},
		{[]string{short[:1], short[1:9], short[9:]}, []string{"/ordinary"}},
		{[]string{long}, []string{"/ordinary"}},
		{[]string{short}, []string{"/short"}},
	} {
		for _, record := range row.records {
			c.send(record)
		}
		for _, want := range row.ways {
			if got := c.expect(http.StatusOK).Header.Get("Way"); got != want {
				t.Errorf("row %d took %s, want %s", i, got, want)
			}
		}
	}
}

func TestAHangUpIsSeenBehindTheGoodbyeOfTLS(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux reports a close behind unread data")
	}
	began, seen := make(chan struct{}), make(chan bool, 1)
	c := dial(t, startWith(t, listen(t), withTLS(t), func(ctx *fasthttp.RequestCtx) {
		gone := make(chan struct{})
		defer OnHangUp(ctx, func() { close(gone) })()
		close(began)
		select {
		case <-gone:
			seen <- true
		case <-time.After(30 * time.Second):
			seen <- false
		}
	})).send(get("/ordinary"))
	<-began
	if must(t, c.Close()); !<-seen {
		t.Error("the handler was not told")
	}
}
