package edge

import (
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/valyala/fasthttp"

	"waypost/edge/internal/clicks/spool"
	"waypost/shared/link"
	"waypost/shared/ops"
	"waypost/shared/secret"
	"waypost/shared/setting"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// visitThrough returns a function that makes one browser's visit through a proxy, without a network.
func visitThrough(p *plane, host, path string) (visit func() int) {
	var request fasthttp.Request
	request.SetRequestURI(path)
	request.Header.SetHost(host)
	request.Header.SetUserAgent("Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0")
	request.Header.SetReferer("https://example.org/news")
	request.Header.Set("Accept-Language", "de,en;q=0.5")
	request.Header.Set("X-Forwarded-For", "198.51.100.7, 10.0.0.2")
	var ctx fasthttp.RequestCtx
	ctx.Init(&request, &net.TCPAddr{IP: net.IPv4(10, 0, 0, 1)}, nil)
	return func() int {
		ctx.Response.Reset()
		p.server.Handle(&ctx)
		return ctx.Response.StatusCode()
	}
}

func TestACacheHitAllocatesNothing(t *testing.T) {
	storetest.BothSetups(t, func(t *testing.T, stores store.Stores) {
		must(t, stores.Domains.Insert(t.Context(), link.Domain{Host: "go.example", Workspace: "owner", SharedWith: []string{"team"}}))
		must(t, stores.BlockedHosts.Insert(t.Context(), link.BlockedHost{Host: "bad.example"}))
		names := []link.Name{{Key: "hot"}, {Key: "привет"}, {Key: "a/b.c"}, {Domain: "go.example", Key: "hot"}, {Domain: "go.example", Key: "app"}}
		for _, name := range names {
			_, err := stores.Links.Create(t.Context(), []link.Link{{
				ID: secret.NewID(), Name: name, Workspace: "team", URL: "https://example.com/", CreatedAt: time.Now(), ExpiresAt: time.Now().Add(time.Hour),
			}})
			must(t, err)
		}

		env := ops.Env{Server: setting.Server{BaseURL: &url.URL{Scheme: "http", Host: "localhost"}}, Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry()}
		must(t, env.TrustedProxies.UnmarshalText([]byte("10.0.0.0/8")))
		clickSpool, err := spool.Open(t.TempDir(), 64<<20)
		must(t, err)
		defer func() { must(t, clickSpool.Close()) }()
		p, err := assemble(t.Context(), Config{CacheSize: 1 << 20}, env, stores, clickSpool, nil)
		must(t, err)
		defer p.start(t.Context())()

		for _, name := range names {
			visit := visitThrough(p, name.Domain, fmt.Sprint("/", url.PathEscape(name.Key)))
			// The average is rounded down, which leaves out the background tasks, but not one allocation in each visit.
			allocations := testing.AllocsPerRun(50_000, func() {
				if status := visit(); status != fasthttp.StatusFound {
					t.Fatalf("%v: status %d", name, status)
				}
			})
			if allocations != 0 {
				t.Errorf("%v: %v allocations a visit", name, allocations)
			}
		}
	})
}
