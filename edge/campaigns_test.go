package edge

import (
	"log/slog"
	"net"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/valyala/fasthttp"

	"waypost/edge/internal/clicks/spool"
	"waypost/shared/click"
	"waypost/shared/clickid"
	"waypost/shared/link"
	"waypost/shared/ops"
	"waypost/shared/secret"
	"waypost/shared/setting"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

const (
	firefox = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
	slack   = "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)"
)

// fetch answers a GET of a path by a user agent.
func (p *plane) fetch(path, agent string) *fasthttp.Response {
	var request fasthttp.Request
	request.SetRequestURI(path)
	request.Header.SetHost("localhost")
	request.Header.SetUserAgent(agent)
	request.Header.SetReferer("https://www.example.org/news")
	request.Header.Set("Accept-Language", "de")
	ctx := new(fasthttp.RequestCtx)
	ctx.Init(&request, &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1)}, nil)
	ctx.Init2(ctx.Conn(), nil, false)
	p.server.Handle(ctx)
	return &ctx.Response
}

// clicksAfter runs an edge for the visits, and returns the clicks that it has stored when it stops.
func clicksAfter(t *testing.T, stores store.Stores, visits func(*plane)) (clicks []click.Click) {
	clickSpool, err := spool.Open(t.TempDir(), spool.MinSize)
	must(t, err)
	defer func() { must(t, clickSpool.Close()) }()
	env := ops.Env{Server: setting.Server{BaseURL: &url.URL{Scheme: "http", Host: "localhost"}}, Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry()}
	p, err := assemble(t.Context(), Config{CacheSize: 1 << 20}, env, stores, clickSpool, nil)
	must(t, err)
	stop := p.start(t.Context())
	visits(p)
	stop()
	must(t, p.shipper.Drain(t.Context()))
	must(t, stores.Analytics.Dump(t.Context(), func(part click.Part) error { clicks = append(clicks, part.Clicks...); return nil }))
	return clicks
}

func clickIDIn(t *testing.T, r *fasthttp.Response) string {
	t.Helper()
	location, err := url.Parse(string(r.Header.Peek("Location")))
	must(t, err)
	ids := location.Query()[link.ClickIDParameter]
	if caching := string(r.Header.Peek("Cache-Control")); len(ids) != 1 || caching != "private, no-store" || len(r.Header.Peek("Set-Cookie")) > 0 {
		t.Fatalf("want one click id, no caching and no cookie:\n%s", r.Header.Header())
	}
	return ids[0]
}

func TestAClickIDDescribesItsClick(t *testing.T) {
	stores := storetest.Standalone(t)
	addLinks(t, stores, map[string]link.Link{"/ad": {URL: "https://example.com/", Options: link.Options{
		TrackConversions: true, ForwardQuery: true, RedirectStatus: 301, Variants: []link.Variant{{URL: "https://example.com/b?x=1#top", Weight: 1}},
	}}})
	var id string
	clicks := clicksAfter(t, stores, func(p *plane) {
		r := p.fetch("/ad?wp_id=mine&wp_qr&y=2", firefox)
		id = clickIDIn(t, r)
		if got := string(r.Header.Peek("Location")); r.StatusCode() != 301 || got != "https://example.com/b?x=1&y=2&wp_id="+id+"#top" {
			t.Errorf("got %d %s", r.StatusCode(), got)
		}
		p.expect(t, map[string]string{"HEAD /ad": "301 https://example.com/b?x=1#top", "GET /ad+": "200 https://example.com/b?x=1#top"})
	})
	got, err := clickid.New("").Read(id)
	must(t, err)
	if len(clicks) != 1 || clicks[0].Visitor == 0 {
		t.Fatalf("want one click with its visitor: %+v", clicks)
	}
	want := clicks[0]
	if want.Workspace, want.Visitor = "", 0; got != want || !got.QR || got.Variant != 1 || got.Referrer != "example.org" {
		t.Errorf("the id says %+v, and the click is %+v", got, want)
	}
}

func TestEveryWayToADestinationGetsAClickIDOfItsOwn(t *testing.T) {
	stores := storetest.Standalone(t)
	hash, err := secret.NewPasswords(1).Hash(t.Context(), "open")
	must(t, err)
	tracked := func(o link.Options) link.Link {
		o.TrackConversions = true
		return link.Link{URL: "https://example.com/", Options: o}
	}
	ended := tracked(link.Options{FallbackURL: "https://example.com/over"})
	ended.ExpiresAt = time.Now().Add(-time.Hour)
	addLinks(t, stores, map[string]link.Link{
		"/just": tracked(link.Options{}), "/locked": tracked(link.Options{PasswordHash: hash}), "/limited": tracked(link.Options{MaxVisits: 5}),
		"/docs": tracked(link.Options{ForwardPath: true}), "/ended": ended,
		"/rule": tracked(link.Options{Rules: []link.Rule{{Systems: []string{"Linux"}, URL: "https://example.com/linux"}}}),
	})
	p, seen := startPlane(t, stores, Config{}, setting.Server{}), map[string]bool{}
	for _, request := range []string{"GET /just", "GET /just", "POST /locked", "GET /limited", "GET /docs/a", "GET /ended", "GET /rule"} {
		id := clickIDIn(t, p.ask(request, "password=open"))
		if _, err := clickid.New("").Read(id); err != nil || seen[id] {
			t.Errorf("%s gives %s: %v", request, id, err)
		}
		seen[id] = true
	}
}

func TestAScanIsRecordedAndItsMarkIsNeverForwarded(t *testing.T) {
	storetest.BothSetups(t, func(t *testing.T, stores store.Stores) {
		addLinks(t, stores, map[string]link.Link{
			"/plain": {URL: "https://example.com/"}, "/query": {URL: "https://example.com/?a=1", Options: link.Options{ForwardQuery: true}},
		})
		triggers := map[string]int{}
		for _, c := range clicksAfter(t, stores, func(p *plane) {
			p.expect(t, map[string]string{
				"GET /plain?wp_qr": "302 https://example.com/", "GET /query?wp_qr": "302 https://example.com/?a=1",
				"GET /query?b=2&wp_qr=&c": "302 https://example.com/?a=1&b=2&c",
				"GET /plain":              "302 https://example.com/", "GET /query?b=wp_qr": "302 https://example.com/?a=1&b=wp_qr",
			})
		}) {
			triggers[c.Value(click.Trigger)]++
		}
		if triggers["qr"] != 3 || triggers["link"] != 2 {
			t.Errorf("got %v", triggers)
		}
	})
}

func TestChatAppsGetTheCardAndEveryoneElseTheRedirect(t *testing.T) {
	const destination = "https://example.com/secret"
	stores := storetest.Standalone(t)
	carded := func(o link.Options) link.Link {
		o.Card = link.Card{Title: `Tom & "Jerry" <b>`, Description: "Half price", ImageURL: "https://img.example/a.png?w=1&h=2"}
		return link.Link{URL: destination, Options: o}
	}
	expired := carded(link.Options{})
	expired.ExpiresAt = time.Now().Add(-time.Hour)
	addLinks(t, stores, map[string]link.Link{
		"/card": carded(link.Options{TrackConversions: true}), "/none": {URL: destination}, "/expired": expired,
		"/locked": carded(link.Options{PasswordHash: "x"}), "/once": carded(link.Options{MaxVisits: 1}),
		"/soon": carded(link.Options{StartsAt: time.Now().Add(time.Hour)}), "/off": carded(link.Options{Disabled: true}), "/blocked": carded(link.Options{Blocked: true}),
		"/bare": {URL: destination, Options: link.Options{Card: link.Card{Description: "Only this"}}},
	})
	redirects := 0
	clicks := clicksAfter(t, stores, func(p *plane) {
		check := func(path, agent string, status int, parts ...string) string {
			t.Helper()
			r := p.fetch(path, agent)
			if r.StatusCode() == fasthttp.StatusFound {
				redirects++
			}
			answer := r.String()
			for _, part := range append(parts, "private, no-store") {
				if r.StatusCode() != status || !strings.Contains(answer, part) {
					t.Errorf("%s for %s: want %d with %s:\n%s", path, agent, status, part, answer)
				}
			}
			return answer
		}
		for _, agent := range []string{
			slack, "WhatsApp/2.23.20.0 A", "TelegramBot (like TwitterBot)", "facebookexternalhit/1.1", "Mozilla/5.0 (compatible; Discordbot/2.0)", "SomeChat-LinkPreview/1.0",
		} {
			page := check("/card", agent, 200, `<meta property="og:title" content="Tom &amp; &#34;Jerry&#34; &lt;b&gt;">`, `"og:description" content="Half price"`,
				`"og:image" content="https://img.example/a.png?w=1&amp;h=2"`, `"og:url" content="http://localhost/card"`, "summary_large_image")
			if strings.Contains(page, "wp_id") || strings.Contains(page, "Waypost") {
				t.Errorf("the card has a click id or a brand:\n%s", page)
			}
		}
		for _, agent := range []string{firefox, firefox + " [FBAN/FBIOS;FBAV/490.0]", firefox + " Viber/24.1", "curl/8.5.0", "", "Mozilla/5.0 (compatible; Googlebot/2.1)"} {
			check("/card", agent, 302, "Location: "+destination)
		}
		check("/bare", slack, 200, `"og:title" content="http://localhost/bare"`, `"twitter:card" content="summary"`)
		for _, path := range []string{"/locked", "/once", "/once"} {
			if page := check(path, slack, 200, "Half price"); strings.Contains(page, "example.com") {
				t.Errorf("the card of %s gives its destination away:\n%s", path, page)
			}
		}
		check("/locked", firefox, 200, `name="password"`)
		check("/once", firefox, 302)
		for path, status := range map[string]int{"/none": 302, "/once": 410, "/expired": 410, "/off": 410, "/blocked": 410, "/soon": 404} {
			if answer := check(path, slack, status); strings.Contains(answer, "Half price") {
				t.Errorf("%s shows its card", path)
			}
		}
	})
	if len(clicks) != redirects {
		t.Errorf("%d clicks for %d redirects", len(clicks), redirects)
	}
}

// hotLinks starts an edge with a link of each kind whose cost is compared.
func hotLinks(t testing.TB) *plane {
	stores := storetest.Standalone(t)
	addLinks(t, stores, map[string]link.Link{
		"/plain":   {URL: "https://example.com/"},
		"/card":    {URL: "https://example.com/", Options: link.Options{Card: link.Card{Title: "Sale"}}},
		"/tracked": {URL: "https://example.com/", Options: link.Options{TrackConversions: true}},
	})
	var settings setting.Server
	must(t, settings.TrustedProxies.UnmarshalText([]byte("10.0.0.0/8")))
	return startPlane(t, stores, Config{}, settings)
}

func TestAScanAndAPersonsVisitToACardAllocateNothing(t *testing.T) {
	p := hotLinks(t)
	for _, path := range []string{"/plain?wp_qr", "/plain?utm_source=a&utm_medium=b", "/card"} {
		visit := visitThrough(p, "localhost", path)
		if allocations := testing.AllocsPerRun(20_000, func() { visit() }); allocations != 0 || visit() != fasthttp.StatusFound {
			t.Errorf("%s: status %d, and %v allocations a visit", path, visit(), allocations)
		}
	}
}

func BenchmarkRedirect(b *testing.B) {
	for _, key := range []string{"plain", "plain?wp_qr", "card", "tracked"} {
		b.Run(key, func(b *testing.B) {
			visit := visitThrough(hotLinks(b), "localhost", "/"+key)
			b.ReportAllocs()
			for b.Loop() {
				if status := visit(); status != fasthttp.StatusFound {
					b.Fatalf("status %d", status)
				}
			}
		})
	}
}
