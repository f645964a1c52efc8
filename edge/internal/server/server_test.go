package server

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/valyala/fasthttp"

	"waypost/shared/ops"
	"waypost/shared/page"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for end := time.Now().Add(time.Minute); !condition(); time.Sleep(time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func listen(t testing.TB) net.Listener {
	config := net.ListenConfig{KeepAlive: -1}
	config.SetMultipathTCP(false)
	listener, err := config.Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	return listener
}

// ways are the paths at which a test's server takes each way.
var ways = []string{"/short", "/ordinary"}

func start(t testing.TB, listener net.Listener, maxConnections int, handler fasthttp.RequestHandler) *Server {
	return startWith(t, listener, Options{MaxConnections: maxConnections}, handler)
}

func startWith(t testing.TB, listener net.Listener, options Options, handler fasthttp.RequestHandler) *Server {
	env := ops.Env{Listener: listener, Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry()}
	replies, err := NewReplies(page.Source{}, env.Log)
	must(t, err)
	options.ShortWay = func(ctx *fasthttp.RequestCtx) bool { return string(ctx.Path()) == "/short" }
	s := New(func(ctx *fasthttp.RequestCtx) Route { handler(ctx); return Redirect }, replies, options, env)
	go func() { _ = s.Serve() }() // a failure shows in the requests
	t.Cleanup(func() { must(t, s.Shutdown(context.Background())) })
	return s
}

// tellWay answers with the way that the request took. Only fasthttp's server numbers requests.
func tellWay(ctx *fasthttp.RequestCtx) {
	if ctx.ConnRequestNum() == 0 {
		ctx.Response.Header.Set("Way", "/short")
	} else {
		ctx.Response.Header.Set("Way", "/ordinary")
	}
}

func get(path string) string { return "GET " + path + " HTTP/1.1\r\nHost: waypost\r\n\r\n" }

type halfCloser interface {
	net.Conn
	CloseWrite() error
}

type client struct {
	halfCloser
	t       testing.TB
	answers *bufio.Reader
}

func dial(t testing.TB, s *Server) *client {
	c, err := net.DialTCP("tcp", nil, s.env.Listener.Addr().(*net.TCPAddr))
	must(t, err)
	t.Cleanup(func() { _ = c.Close() }) // a test may have closed it
	must(t, c.SetDeadline(time.Now().Add(time.Minute)))
	if s.options.TLS == nil {
		return &client{c, t, bufio.NewReaderSize(c, 128)}
	}
	roots := x509.NewCertPool()
	roots.AddCert(s.options.TLS.Certificates[0].Leaf)
	encrypted := tls.Client(c, &tls.Config{RootCAs: roots, ServerName: "127.0.0.1"})
	return &client{encrypted, t, bufio.NewReaderSize(encrypted, 128)}
}

func (c *client) send(text string) *client {
	c.t.Helper()
	_, err := io.WriteString(c, text)
	must(c.t, err)
	return c
}

func (c *client) expect(status int) http.Response {
	c.t.Helper()
	response, err := http.ReadResponse(c.answers, nil)
	must(c.t, err)
	_, err = io.Copy(io.Discard, response.Body)
	must(c.t, errors.Join(err, response.Body.Close()))
	if response.StatusCode != status {
		c.t.Fatalf("got %s, want %d", response.Status, status)
	}
	return *response
}

func (c *client) expectClose() {
	c.t.Helper()
	if rest, err := io.ReadAll(c.answers); err != nil || len(rest) > 0 {
		c.t.Fatalf("got %q and %v, want the connection closed", rest, err)
	}
}

func TestTheServerTakesATLSListener(t *testing.T) {
	certified := httptest.NewTLSServer(nil) // for its certificate, and a client that trusts it
	defer certified.Close()
	s := start(t, tls.NewListener(listen(t), certified.TLS), 1, func(ctx *fasthttp.RequestCtx) { tellWay(ctx); ctx.SetBodyString(ctx.RemoteIP().String()) })
	for range 2 { // on the one connection allowed
		response, err := certified.Client().Get("https://" + s.env.Listener.Addr().String() + "/short")
		must(t, err)
		body, err := io.ReadAll(response.Body)
		if err := errors.Join(err, response.Body.Close()); err != nil || response.Header.Get("Way") != "/ordinary" || string(body) != "127.0.0.1" {
			t.Errorf("%s, %v: %q, %v", response.Status, response.Header, body, err)
		}
	}
}

func TestConnectionsPastTheLimitGet503UntilOneCloses(t *testing.T) {
	s := start(t, listen(t), len(ways), tellWay)
	var last *client
	for _, way := range ways {
		last = dial(t, s).send(get(way))
		last.expect(http.StatusOK)
	}
	dial(t, s).expect(http.StatusServiceUnavailable)
	must(t, last.Close())
	await(t, "the close", func() bool { return s.conns.count() == 1 })
	dial(t, s).send(get("/short")).expect(http.StatusOK)
}

func TestShutdownClosesIdleConnectionsAndFinishesRequests(t *testing.T) {
	withAndWithoutTLS(t, testShutdown)
}

func testShutdown(t *testing.T, options Options) {
	for _, way := range ways {
		began, finish := make(chan struct{}), make(chan struct{})
		s := startWith(t, listen(t), options, func(ctx *fasthttp.RequestCtx) {
			if ctx.QueryArgs().Has("slow") {
				close(began)
				<-finish
			}
		})
		waiting, early, working := dial(t, s), dial(t, s), dial(t, s)
		waiting.send(get(way)).expect(http.StatusOK)
		working.send(get(way + "?slow"))
		<-began
		await(t, "three connections", func() bool { return s.conns.count() == 3 })
		stopped := make(chan error, 1)
		go func() { stopped <- s.Shutdown(t.Context()) }()
		waiting.expectClose()
		if len(stopped) > 0 {
			t.Errorf("%s: Shutdown did not wait", way)
		}
		early.send(get(way))
		close(finish)
		for _, c := range []*client{early, working} {
			if !c.expect(http.StatusOK).Close {
				t.Errorf("%s: the last answer does not say that the connection closes", way)
			}
			c.expectClose()
		}
		must(t, <-stopped)
	}
}

func TestOnlySilentAndSlowClientsRunIntoTheReadTimeout(t *testing.T) {
	withAndWithoutTLS(t, testReadTimeout)
}

func testReadTimeout(t *testing.T, options Options) {
	s := startWith(t, listen(t), options, tellWay)
	var patient, slow []*client
	for _, way := range ways {
		patient, slow = append(patient, dial(t, s).send(get(way))), append(slow, dial(t, s).send(get(way)))
	}
	for i := range ways {
		patient[i].expect(http.StatusOK)
		slow[i].expect(http.StatusOK)
		slow[i].send("GET " + ways[i] + " HTTP/1.1\r\nHo")
	}
	unheard, err := net.Dial("tcp", s.env.Listener.Addr().String()) // it does not even begin a handshake
	must(t, errors.Join(err, unheard.SetDeadline(time.Now().Add(time.Minute))))
	dial(t, s).expectClose()
	_, err = io.ReadAll(unheard)
	must(t, errors.Join(err, unheard.Close()))
	for i, way := range ways {
		slow[i].expect(http.StatusRequestTimeout)
		patient[i].send(get(way)).expect(http.StatusOK)
	}
}

func TestAPanicCostsOneConnection(t *testing.T) {
	s := start(t, listen(t), 10, func(*fasthttp.RequestCtx) { panic("on purpose") })
	for _, way := range ways {
		c := dial(t, s).send(get(way) + get(way))
		c.expect(http.StatusInternalServerError)
		c.expectClose()
	}
}

func TestADetachedConnectionOutlivesItsRequest(t *testing.T) {
	s := start(t, listen(t), 1, func(ctx *fasthttp.RequestCtx) {
		Detach(ctx, func(c net.Conn) {
			_, _ = io.WriteString(c, "ready\n") // a failure shows in what arrives
			_, _ = io.Copy(c, c)
			_ = c.Close()
		})
	})
	c := dial(t, s).send(get("/ordinary"))
	ready, err := c.answers.ReadString('\n')
	must(t, errors.Join(err, s.Shutdown(t.Context()), c.send("echo").CloseWrite()))
	if echo, err := io.ReadAll(c.answers); err != nil || ready+string(echo) != "ready\necho" {
		t.Errorf("got %q, %q and %v", ready, echo, err)
	}
}

func TestAnIdleConnectionHoldsNoBuffer(t *testing.T) {
	const count = 200
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // a pool lets go at the second
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for _, way := range ways {
		s := start(t, listen(t), count, tellWay)
		before := heap()
		for range count {
			dial(t, s).send(strings.Repeat(get(way), 2)).expect(http.StatusOK)
		}
		if each := (heap() - before) / count; each >= exchangeBytes {
			t.Errorf("%s: a connection and its client take %d bytes of heap", way, each)
		}
	}
}
