package transfer

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"waypost/e2e/stack"
	"waypost/shared/click"
	"waypost/shared/link"
)

const (
	shlinkKey = "key-of-the-old-server"
	allTime   = "/api/v1/stats?interval=day&from=2024-01-01&to=2024-12-31"
	android   = "Mozilla/5.0 (Linux; Android 14; Pixel 8) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Mobile Safari/537.36"

	locatedVisit = `{"referer": "https://t.co/abc", "date": "2024-03-01T01:30:00+02:00", "userAgent": "` + android + `", "potentialBot": false, "visitedUrl": null, "redirectUrl": null,
		"visitLocation": {"cityName": "Malmö", "countryCode": "SE", "countryName": "Sweden", "latitude": 55.6, "longitude": 13.0, "regionName": "Skåne", "timezone": "Europe/Stockholm"}}`
	botVisit     = `{"referer": null, "date": "2024-03-05T10:00:00+00:00", "userAgent": "some_crawler/1.4", "visitLocation": null, "potentialBot": true, "visitedUrl": null}`
	privateVisit = `{"referer": "", "date": "2024-03-06T10:00:00+00:00", "userAgent": "", "visitLocation": null, "potentialBot": false, "visitedUrl": null}`
)

// describedShlink answers as the OpenAPI description of Shlink says, with two items to a page.
type describedShlink struct {
	sync.Mutex
	// visits holds those of each short code, the newest first. The code "app" is one that Waypost refuses, and "z" is on a domain of its own.
	visits map[string][]string
	// before is called with each request's path and page, and may return a status to answer with.
	before func(request string) int
}

func (d *describedShlink) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d.Lock()
	defer d.Unlock()
	path := strings.TrimPrefix(r.URL.EscapedPath(), "/rest/v3/short-urls")
	number, _ := strconv.Atoi(r.FormValue("page"))
	page := func(name string, all []string) {
		items := all[min(2*number-2, len(all)):min(2*number, len(all))]
		fmt.Fprintf(w, `{%q: {"data": [%s], "pagination": {"currentPage": %d, "pagesCount": %d, "itemsPerPage": 2, "itemsInCurrentPage": %d, "totalItems": %d}}}`,
			name, strings.Join(items, ","), number, (len(all)+1)/2, len(items), len(all))
	}
	code, isVisits := strings.CutSuffix(strings.TrimPrefix(path, "/"), "/visits")
	switch status := d.before(fmt.Sprint(path, " ", number)); {
	case r.Header.Get("X-Api-Key") != shlinkKey:
		http.Error(w, `{"type": "https://shlink.io/api/error/invalid-api-key", "detail": "`+r.Header.Get("X-Api-Key")+`", "status": 401}`, http.StatusUnauthorized)
	case status != 0:
		w.WriteHeader(status)
	case path == "":
		page("shortUrls", d.links())
	case isVisits && (code == "z") == (r.FormValue("domain") == "other.example"):
		page("visits", d.visits[code])
	case path == "/a/redirect-rules":
		fmt.Fprint(w, `{"defaultLongUrl": "https://example.com/a", "redirectRules": [
			{"longUrl": "https://example.com/asked", "priority": 1, "conditions": [{"type": "query-param", "matchKey": "foo", "matchValue": "bar"}]},
			{"longUrl": "https://example.com/android", "priority": 2, "conditions": [{"type": "device", "matchKey": null, "matchValue": "android"}]}]}`)
	default:
		http.NotFound(w, r)
	}
}

func (d *describedShlink) links() (all []string) {
	for _, code := range slices.Sorted(maps.Keys(d.visits)) {
		domain := "null"
		if code == "z" {
			domain = `"other.example"`
		}
		all = append(all, fmt.Sprintf(`{"shortCode": %[1]q, "shortUrl": "https://old.example/%[1]s", "longUrl": "https://example.com/%[1]s", "dateCreated": "2020-08-21T20:34:16+02:00",
			"visitsSummary": {"total": %[2]d, "nonBots": %[2]d, "bots": 0}, "tags": ["games", "a, b"], "meta": {"validSince": null, "validUntil": null, "maxVisits": null},
			"domain": %[3]s, "title": null, "crawlable": false, "forwardQuery": true, "hasRedirectRules": %[4]t}`, code, len(d.visits[code]), domain, code == "a"))
	}
	return all
}

func (d *describedShlink) change(change func()) {
	d.Lock()
	defer d.Unlock()
	change()
}

// shlinkCommand returns a function that runs the import, and expects its exit code and parts of its output.
func shlinkCommand(t *testing.T, s *stack.Stack, owner stack.Client, key string) func(args string, exitCode int, parts ...string) {
	home := t.TempDir()
	env := []string{"WAYPOST_SERVER=" + s.URL, "WAYPOST_KEY=" + owner.Token, "WAYPOST_FROM_KEY=" + key, "HOME=" + home, "XDG_CACHE_HOME=" + home}
	return func(args string, exitCode int, parts ...string) {
		t.Helper()
		result := stack.Run(t, env, "waypost", strings.Fields("import --from shlink "+args)...)
		output := result.Stdout + result.Stderr
		if result.ExitCode != exitCode || strings.Contains(output, key) || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(output, part) }) {
			t.Fatalf("got %+v, want the exit code %d and %q", result, exitCode, parts)
		}
	}
}

func shlinkAsDescribed(t *testing.T, s *stack.Stack, owner stack.Client) {
	old := &describedShlink{before: func(string) int { return 0 }, visits: map[string][]string{
		"a": {botVisit, locatedVisit, locatedVisit}, "app": {botVisit}, "b/c.d": {locatedVisit}, "none": nil, "z": {privateVisit},
	}}
	server := httptest.NewServer(old)
	defer server.Close()
	run := shlinkCommand(t, s, owner, shlinkKey)
	run(server.URL+" --dry-run --json", 3, `"created": 4`, `"clicks": 5`, `"link": "https://old.example/app"`, `no condition \"query-param\"`)

	// A visit arrives between two pages, one request finds the server busy, and the last page of links fails for good.
	asked := map[string]int{}
	old.change(func() {
		old.before = func(request string) int {
			switch asked[request]++; fmt.Sprint(request, " ", asked[request]) {
			case "/a/visits 2 1":
				old.visits["a"] = append([]string{privateVisit}, old.visits["a"]...)
			case "/b/c.d/visits 1 1":
				return http.StatusServiceUnavailable
			case " 3 1":
				return http.StatusTeapot
			}
			return 0
		}
	})
	run(server.URL, 1, "Reading link 1 of 5", "Trying again", "3 created", "5 added", "Run the same command again")
	run(server.URL+"/", 3, "Passed over 2 links", "1 created, 1 unchanged, 1 failed", "1 added, 4 already there")
	old.change(func() {
		if asked["/b/c.d/visits 1"] != 2 || asked["/none/visits 1"] != 0 {
			t.Errorf("Shlink was asked %v", asked)
		}
		delete(old.visits, "app")
		old.visits["z"] = append(old.visits["z"], privateVisit)
	})
	run(server.URL, 0, "0 created, 4 unchanged", "1 added, 6 already there")

	stats := stack.Decode[click.Stats](t, owner.Get(t, allTime).Expect(t, http.StatusOK))
	got := fmt.Sprint(stats.Clicks, stats.Bots, stats.Series[59].Clicks, ranked(stats.Systems), ranked(stats.Cities), ranked(stats.Referrers), owner.Clicks(t, find(t, owner, "a")), owner.Clicks(t, find(t, owner, "z")))
	if want := "7 1 3 [unknown:4 Android:3] [unknown:4 Malmö:3] [unknown:4 t.co:3] 4 2"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if links := export(t, owner, "json"); strings.Count(links, `"tags":["games","a, b"]`) != 4 {
		t.Errorf("the tags were not kept: %s", links)
	}
	stack.Must(t, s.Client().With("User-Agent", android).Get(t, "/a").Leads("https://example.com/android"))
	stack.Must(t, s.Client().Get(t, "/b/c.d?x=1").Leads("https://example.com/b/c.d?x=1"))
}

func shlinkKeyStaysSecret(t *testing.T, s *stack.Stack, owner stack.Client) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	redirecting := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusFound))
	defer redirecting.Close()
	old := httptest.NewServer(&describedShlink{before: func(string) int { return 0 }})
	defer old.Close()

	run := shlinkCommand(t, s, owner, "a-wrong-key")
	run(old.URL, 1, "401", "--from-key")
	run(redirecting.URL, 1, "redirect is not followed")
	run(old.URL+"?apiKey=a-wrong-key", 1, "without a user, a password or a query")
	run(s.URL, 1, "are the same")
}

func forwardAsAtTheSource(t *testing.T, s *stack.Stack, owner stack.Client) {
	for _, c := range []struct{ file, visit, want string }{
		{"createdAt,shortCode,longUrl\n,of-shlink,https://example.com/to\n", "/of-shlink?a=1", "/to?a=1"},
		{`{"dateCreated": null, "shortCode": "opted-out", "longUrl": "https://example.com/to", "forwardQuery": false}`, "/opted-out?a=1", "/to"},
		{"Short link,Destination URL\ndub.example/of-dub,https://example.com/to\n", "/of-dub?a=1", "/to?a=1"},
		{`{"Short": "of-golink", "Long": "https://example.com/to"}`, "/of-golink/x/y?a=1", "/to/x/y?a=1"},
		{"url,key\nhttps://example.com/to,of-nothing\n", "/of-nothing?a=1", "/to"},
	} {
		send(t, owner, "", c.file).expect(t, "1 created, 0 unchanged")
		stack.Must(t, s.Client().Get(t, c.visit).Leads("https://example.com"+c.want))
	}
}

func shlinkAPIOfAnotherWaypost(t *testing.T, s *stack.Stack, owner stack.Client) {
	old := stack.Start(t, stack.Options{Setup: stack.Standalone, Flags: []string{"--compat=shlink"}})
	oldOwner := old.SignUp(t, "old@example.com")
	key := stack.Decode[struct{ Key string }](t, oldOwner.Post(t, "/api/v1/keys", `{"name": "move", "scopes": ["read"]}`).Expect(t, http.StatusCreated)).Key
	send(t, oldOwner, "", `[{"url": "https://example.com/w", "key": "w/1.pdf", "title": "Thé", "tags": ["print"], "clicks": 40, "expires_at": "2090-01-01T00:00:00Z",
		"rules": [{"systems": ["Android"], "url": "https://example.com/android"}]}, {"url": "https://example.com/unvisited", "key": "w2", "forward_query": true}]`).expect(t, "2 created, 0 unchanged")
	visit := func(total int64) {
		for range 2 {
			old.Client().With("User-Agent", android).With("Referer", "https://t.co/x").Get(t, "/w/1.pdf").Expect(t, http.StatusFound)
		}
		oldOwner.AwaitClicks(t, find(t, oldOwner, "w/1.pdf"), total)
	}
	run := shlinkCommand(t, s, owner, key)
	visit(42)
	run(old.URL, 0, "2 created", "2 added")
	visit(44)
	run(old.URL, 0, "2 unchanged", "2 added, 2 already there")

	var got [2]string
	for i, c := range []stack.Client{oldOwner, owner} {
		stats := stack.Decode[click.Stats](t, c.Get(t, "/api/v1/stats").Expect(t, http.StatusOK))
		got[i] = fmt.Sprint(stats.Clicks, stats.Bots, ranked(stats.Browsers), stats.Systems, stats.Devices, stats.Referrers)
		for _, key := range []string{"w/1.pdf", "w2"} {
			got[i] += fmt.Sprint(stack.Decode[struct {
				URL, Title   string
				Tags         []string
				Rules        []link.Rule
				Clicks       int64
				ExpiresAt    string `json:"expires_at"`
				ForwardQuery bool   `json:"forward_query"`
			}](t, c.Get(t, find(t, c, key).API()).Expect(t, http.StatusOK)))
		}
	}
	if got[0] != got[1] || !strings.HasPrefix(got[1], "4 0 [Chrome:4]") {
		t.Errorf("the old server has\n%s\nand the new one\n%s", got[0], got[1])
	}
}

func ranked(ranks []click.Rank) (rows []string) {
	for _, r := range ranks {
		rows = append(rows, fmt.Sprint(r.Name, ":", r.Clicks))
	}
	return rows
}
