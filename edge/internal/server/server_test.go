package server

import (
	"crypto/tls"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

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

func TestTheServerTakesATLSListener(t *testing.T) {
	certified := httptest.NewTLSServer(nil) // for its certificate, and a client that trusts it
	defer certified.Close()
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	env := ops.Env{Listener: tls.NewListener(tcp, certified.TLS), Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry()}
	replies, err := NewReplies(page.Source{}, env.Log)
	must(t, err)
	s := New(func(ctx *fasthttp.RequestCtx) Route {
		ctx.SetBodyString(NewAddrResolver(env.TrustedProxies, env.Log).Addr(ctx).String())
		return Other
	}, replies, Options{}, env)
	go func() { _ = s.Serve() }() // a failure shows in the request
	defer func() { must(t, s.Shutdown(t.Context())) }()

	response, err := certified.Client().Get("https://" + tcp.Addr().String())
	must(t, err)
	defer response.Body.Close()
	if body, err := io.ReadAll(response.Body); err != nil || response.StatusCode != http.StatusOK || string(body) != "127.0.0.1" {
		t.Errorf("%s: %q, %v", response.Status, body, err)
	}
}
