package edge

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/valyala/fasthttp"
	"pgregory.net/rapid"

	"waypost/edge/internal/clicks/spool"
	"waypost/shared/link"
	"waypost/shared/link/linktest"
	"waypost/shared/ops"
	"waypost/shared/secret"
	"waypost/shared/setting"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

// startPlane runs an edge at http://localhost without a network or a control.
func startPlane(t testing.TB, stores store.Stores, cfg Config, settings setting.Server) *plane {
	settings.BaseURL, cfg.CacheSize = &url.URL{Scheme: "http", Host: "localhost"}, 1<<20
	env := ops.Env{Server: settings, Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry()}
	clickSpool, err := spool.Open(t.TempDir(), 64<<20)
	must(t, err)
	p, err := assemble(t.Context(), cfg, env, stores, clickSpool, nil)
	must(t, err)
	stop := p.start(t.Context())
	t.Cleanup(func() { stop(); must(t, clickSpool.Close()) })
	return p
}

// ask answers a request such as "GET go.example/a?b". The host may be left out.
func (p *plane) ask(line, body string) *fasthttp.Response {
	method, address, _ := strings.Cut(line, " ")
	host, path, _ := strings.Cut(address, "/")
	var request fasthttp.Request
	request.Header.SetMethod(method)
	request.SetRequestURI("/" + path)
	request.Header.SetHost(host + ":80")
	request.Header.SetUserAgent("Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0")
	request.SetBodyString(body)
	ctx := new(fasthttp.RequestCtx)
	ctx.Init(&request, &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1)}, nil)
	ctx.Init2(ctx.Conn(), nil, false) // which sets its time
	p.server.Handle(ctx)
	return &ctx.Response
}

// expect compares each answer's status and Location, or else the start of its body, with "302 URL" or "200 text".
// What the edge hands on gets "404 control", since there is none.
func (p *plane) expect(t *testing.T, answers map[string]string) {
	t.Helper()
	for request, want := range answers {
		r := p.ask(request, "")
		got := strings.TrimSpace(fmt.Sprintf("%d %s", r.StatusCode(), r.Header.Peek("Location")))
		if body := string(r.Body()); strings.Contains(body, "short links and polls only") {
			got += " control"
		} else if text, ok := strings.CutPrefix(want, "200 "); ok && strings.Contains(body, text) {
			got += " " + text
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", request, got, want)
		}
	}
}

// addLinks stores links of the workspace "team", unless they have another. Keys are "domain/key".
func addLinks(t testing.TB, stores store.Stores, links map[string]link.Link) {
	var all []link.Link
	for name, l := range links {
		l.Domain, l.Key, _ = strings.Cut(name, "/")
		if l.ID, l.CreatedAt = secret.NewID(), time.Now(); l.Workspace == "" {
			l.Workspace = "team"
		}
		all = append(all, l)
	}
	_, err := stores.Links.Create(t.Context(), all)
	must(t, err)
}

func forwarding(url string) link.Link {
	return link.Link{URL: url, Options: link.Options{ForwardPath: true}}
}

// countedKeys counts what edges ask the catalog for.
type countedKeys struct {
	store.Keys
	names atomic.Int64
}

func (c *countedKeys) Find(ctx context.Context, names []link.Name) ([]store.Holder, error) {
	c.names.Add(int64(len(names)))
	return c.Keys.Find(ctx, names)
}

func TestAPathIsForwardedByTheLongestKeyAboveIt(t *testing.T) {
	storetest.BothSetups(t, func(t *testing.T, stores store.Stores) {
		must(t, stores.Domains.Insert(t.Context(), link.Domain{Host: "go.example", Workspace: "team"}))
		addLinks(t, stores, map[string]link.Link{
			"/docs": forwarding("https://example.com/manual/"), "/docs/v2": forwarding("https://v2.example?lang=en#top"),
			"/docs/plain": {URL: "https://example.com/plain"}, "/plain": {URL: "https://example.com/plain"},
			"/Wiki": {URL: "https://example.com/w?a=1", Options: link.Options{ForwardPath: true, ForwardQuery: true}},
			"/off":  {URL: "https://example.com", Options: link.Options{ForwardPath: true, Disabled: true}},
			"/ended": {
				URL: "https://example.com", ExpiresAt: time.Now().Add(-time.Hour), Options: link.Options{ForwardPath: true, FallbackURL: "https://example.com/over"},
			},
			"/split":           {URL: "https://example.com", Options: link.Options{ForwardPath: true, Variants: []link.Variant{{URL: "https://example.com/b", Weight: 1}}}},
			"/a/b/c/d/e/f/g/h": forwarding("https://example.com/deep"),
			"go.example/docs":  forwarding("https://example.com/custom"),
			"go.example/lost":  {URL: "https://example.com", Workspace: "former", Options: link.Options{ForwardPath: true}},
		})
		counted := &countedKeys{Keys: stores.Keys}
		stores.Keys = counted
		p := startPlane(t, stores, Config{}, setting.Server{})
		p.expect(t, map[string]string{
			"GET /docs":                "302 https://example.com/manual/",
			"GET /docs/a/b?dropped":    "302 https://example.com/manual/a/b",
			"GET /docs/a/":             "302 https://example.com/manual/a/",
			"GET /docs/v2/x":           "302 https://v2.example/x?lang=en#top",
			"GET /docs/v20":            "302 https://example.com/manual/v20",
			"GET /docs/plain":          "302 https://example.com/plain",
			"GET /docs/plain.":         "302 https://example.com/plain",
			"GET /docs/plain/x":        "302 https://example.com/manual/plain/x",
			"GET /DOCS/Page":           "302 https://example.com/manual/Page",
			"GET /wiki/Page?b=2":       "302 https://example.com/w/Page?a=1&b=2",
			"GET /d%6Fcs/@a%2Fb%3F%23": "302 https://example.com/manual/@a%2Fb%3F%23",
			"GET /docs/C%2B%2B":        "302 https://example.com/manual/C%2B%2B",
			"GET /docs/x/../100%":      "302 https://example.com/manual/100%25",
			"GET /docs/a/b+":           "200 https://example.com/manual/a/b",
			"GET /docs/..%5Cx":         "404",
			"GET /plain/x":             "404",
			"GET /off/x":               "410",
			"GET /ended/x":             "302 https://example.com/over",
			"GET /split/x":             "302 https://example.com/b/x",
			"GET /a/b/c/d/e/f/g/h/i/j": "302 https://example.com/deep/i/j",
			"GET go.example/docs/v2/x": "302 https://example.com/custom/v2/x",
			"GET go.example/lost/x":    "404",
		})

		t.Run("a deep path costs a bounded number of lookups", func(t *testing.T) {
			for segment, most := range map[string]int64{"/u": 1 + link.MaxForwardDepth, "/V": 2 + 2*link.MaxForwardDepth} {
				before := counted.names.Load()
				p.expect(t, map[string]string{"GET " + strings.Repeat(segment, 100): "404"})
				if got := counted.names.Load() - before; got > most || got < link.MaxForwardDepth {
					t.Errorf("a path of %s took %d lookups, want up to %d", segment, got, most)
				}
			}
		})
	})
}

func TestNoRequestLeavesAForwardingLinksDestination(t *testing.T) {
	stores := storetest.Standalone(t)
	addLinks(t, stores, map[string]link.Link{"/docs": forwarding("https://example.com/manual?q#f"), "/bare": forwarding("https://example.com")})
	p := startPlane(t, stores, Config{}, setting.Server{})
	rapid.Check(t, func(t *rapid.T) {
		key := rapid.SampledFrom([]string{"docs", "bare"}).Draw(t, "key")
		r := p.ask("GET /"+key+"/"+linktest.AwkwardPath().Draw(t, "path"), "")
		if r.StatusCode() == fasthttp.StatusFound {
			under := map[string]string{"docs": "https://example.com/manual?q#f", "bare": "https://example.com"}[key]
			if err := linktest.Beneath(under, string(r.Header.Peek("Location"))); err != nil {
				t.Fatal(err)
			}
		} else if r.StatusCode() != fasthttp.StatusNotFound && r.StatusCode() != fasthttp.StatusOK {
			t.Fatalf("status %d", r.StatusCode())
		}
	})
}

func TestALinkChoosesItsStatusAndIsCachedOnlyIfItMayBe(t *testing.T) {
	stores := storetest.Standalone(t)
	hash, err := secret.NewPasswords(1).Hash(t.Context(), "open")
	must(t, err)
	with := func(o link.Options) link.Link { return link.Link{URL: "https://example.com/", Options: o} }
	soon, ended := with(link.Options{RedirectStatus: 301}), with(link.Options{RedirectStatus: 308, FallbackURL: "https://example.com/over"})
	soon.ExpiresAt, ended.ExpiresAt = time.Now().Add(1000*time.Second), time.Now().Add(-time.Hour)
	addLinks(t, stores, map[string]link.Link{
		"/301": with(link.Options{RedirectStatus: 301}), "/307": with(link.Options{RedirectStatus: 307}), "/308": with(link.Options{RedirectStatus: 308}),
		"/locked": with(link.Options{RedirectStatus: 308, PasswordHash: hash}), "/limited": with(link.Options{RedirectStatus: 308, MaxVisits: 5}),
		"/soon": soon, "/ended": ended,
	})
	p := startPlane(t, stores, Config{}, setting.Server{})
	for request, want := range map[string]string{
		"GET /301": "301 private, max-age=86400", "HEAD /308": "308 private, max-age=86400", "GET /307": "307 private, no-store",
		"POST /307": "307 private, no-store", "POST /301": "405 private, no-store", "GET /soon": "301 private, max-age=9",
		"GET /locked": "200 private, no-store", "POST /locked": "303 private, no-store",
		"GET /limited": "308 private, no-store", "POST /limited": "303 private, no-store", "GET /ended": "302 private, no-store",
	} {
		var body string
		if strings.HasPrefix(request, "POST") {
			body = "password=open"
		}
		r := p.ask(request, body)
		if got := fmt.Sprintf("%d %s", r.StatusCode(), r.Header.Peek("Cache-Control")); !strings.HasPrefix(got, want) {
			t.Errorf("%s gives %q, want %q", request, got, want)
		}
	}
}

func TestWhatEachDomainAnswersBesideItsLinks(t *testing.T) {
	stores, files := storetest.Standalone(t), link.DomainFiles{AppleAppSiteAssociation: `{"apple":1}`, AssetLinks: `["android"]`, Robots: "Disallow: /own"}
	for _, d := range []link.Domain{
		{Host: "go.example", Workspace: "team", SharedWith: []string{"guest"}, DomainFiles: files},
		{Host: "keyed.example", Workspace: "team", DomainFiles: files, NotFoundURL: "https://keyed.example/app/login"},
		{Host: "blocked.example", Workspace: "team", DomainFiles: files, Block: &link.DomainBlock{}},
	} {
		must(t, stores.Domains.Insert(t.Context(), d))
	}
	to := link.Link{URL: "https://example.com/"}
	addLinks(t, stores, map[string]link.Link{
		"go.example/app": to, "go.example/create/x": to, "keyed.example/apple-app-site-association": to, "/rest/v3/x": to, "/rest/v4": to, "/yourls-api.php": to,
		"go.example/guest": {URL: to.URL, Workspace: "guest"}, "go.example/stranger": {URL: to.URL, Workspace: "stranger"},
	})
	const found, control = "302 https://example.com/", "404 control"
	startPlane(t, stores, Config{}, setting.Server{}).expect(t, map[string]string{
		"GET /": control, "GET /app/login": control, "GET /create": control, "GET /unknown": "404", "GET /.well-known/assetlinks.json": "404",
		"GET /rest/v3/x": found, "GET /yourls-api.php": found, "PATCH /rest/v3/x": "405",

		"GET go.example/app": found, "GET go.example/create/x": found, "GET go.example/app/login": "404", "POST go.example/app/login": "404",
		"GET go.example/create": "404", "GET go.example/_/shorten": "404", "GET go.example/_/manage/links/1": "404",
		"GET go.example/api/v1/links": control, "POST go.example/createURL": control, "DELETE go.example/app": control,
		"POST go.example/_/report": control, "GET go.example/_/static/zone.js": control, "GET go.example/health": "200 ok",
		"GET go.example/guest": found, "GET go.example/stranger": "404", "GET keyed.example/unknown": "404",

		"GET go.example/.well-known/apple-app-site-association": `200 {"apple":1}`, "GET go.example/apple-app-site-association": `200 {"apple":1}`,
		"GET go.example/.well-known/assetlinks.json": `200 ["android"]`, "GET go.example/robots.txt": "200 Disallow: /own",
		"GET keyed.example/apple-app-site-association": found, "GET blocked.example/.well-known/assetlinks.json": "404",
		"GET blocked.example/robots.txt": "200 Disallow: /api/",
	})

	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "assetlinks.json"), []byte(`["default"]`), 0o600))
	settings := setting.Server{RootURL: "example.com/home", NotFoundURL: "https://example.com/lost", Compat: setting.Compat{"shlink"}}
	startPlane(t, stores, Config{DomainFiles: dir}, settings).expect(t, map[string]string{
		"GET /": "302 https://example.com/home", "GET /un/known": "302 https://example.com/lost", "GET /unknown+": "404", "GET /app": control,
		"POST /Poll123": "404", "GET /Poll123/embed": "404", "GET go.example/": "404", "GET go.example/unknown": "404",
		"GET /.well-known/assetlinks.json": `200 ["default"]`, "GET /robots.txt": "200 Disallow: /api/",
		"GET /rest/v3/x": control, "OPTIONS go.example/rest/v1/tags": control, "PUT /rest/v2/tags": control, "GET /rest/health": control,
		"GET /rest/v4": found, "GET /yourls-api.php": found,
	})
}

// BenchmarkAVisit goes through the handler alone, with many visitors at once so that lookups share their round trips.
func BenchmarkAVisit(b *testing.B) {
	stores := storetest.Standalone(b)
	addLinks(b, stores, map[string]link.Link{"/hot": {URL: "https://example.com/"}})
	p := startPlane(b, stores, Config{}, setting.Server{})
	b.Run("a cached link", func(b *testing.B) { repeat(b, visitThrough(p, "localhost", "/hot")) })
	b.Run("one unknown key", func(b *testing.B) { repeat(b, visitThrough(p, "localhost", "/unknown")) })
	var serial atomic.Int64
	for _, depth := range []int{1, 3, 100} {
		b.Run(fmt.Sprintf("a flood of paths of depth %d", depth), func(b *testing.B) {
			b.ReportAllocs()
			b.SetParallelism(32)
			b.RunParallel(func(visits *testing.PB) {
				for visits.Next() {
					visitThrough(p, "localhost", fmt.Sprint("/u", serial.Add(1), strings.Repeat("/x", depth-1)))()
				}
			})
		})
	}
}

func repeat(b *testing.B, visit func() int) {
	b.ReportAllocs()
	for b.Loop() {
		visit()
	}
}
