package links

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"waypost/e2e/stack"
)

const (
	hidden  = "https://example.com/hidden"
	iPhone  = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1"
	chatApp = "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)"
	// Only sent as text in X-Forwarded-For, for the built-in countries to place.
	inGermany, inAmerica = "129.187.0.1", "8.8.8.8"
)

type ranked struct {
	Name   string
	Clicks int
}

type stats struct{ Countries, Rules, Variants []ranked }

func TestOptions(t *testing.T) {
	options := stack.Options{Edges: 2, Flags: unlimited, EdgeFlags: []string{"--trusted-proxies", "127.0.0.1"}}
	stack.Each(t, options, func(t *testing.T, s *stack.Stack) {
		admin := s.Admin(t)
		for name, test := range map[string]func(*testing.T, *stack.Stack, stack.Client){
			"max_visits is exact across edges":              maxVisitsIsExact,
			"nothing reveals a guarded destination":         nothingRevealsAGuardedDestination,
			"the first matching rule wins":                  theFirstMatchingRuleWins,
			"a visitor stays on one variant":                aVisitorStaysOnOneVariant,
			"each state of a link has its answer":           eachStateHasItsAnswer,
			"a domain has its own keys":                     aDomainHasItsOwnKeys,
			"a blocked host stops links that already exist": aBlockedHostStopsLinks,
			"only people and tools spend a visit":           onlyPeopleAndToolsSpendAVisit,
			"a gate posted twice spends one visit":          aGatePostedTwiceSpendsOneVisit,
			"a used-up link has no gate":                    aUsedUpLinkHasNoGate,
			"rules and statistics agree on who visited":     rulesAndStatisticsAgreeOnWhoVisited,
			"HTTP/1.0 gets a plain body":                    http10GetsAPlainBody,
			"a huge body is refused before it is sent":      aHugeBodyIsRefusedBeforeItIsSent,
		} {
			t.Run(name, func(t *testing.T) { t.Parallel(); test(t, s, admin) })
		}
	})
}

func maxVisitsIsExact(t *testing.T, s *stack.Stack, owner stack.Client) {
	l := owner.Shorten(t, `{"url": "example.com", "max_visits": 10}`)
	statuses := atOnce(t, 200, func(i int) (stack.Response, error) {
		return s.Edges[i%len(s.Edges)].Client().Try(t.Context(), http.MethodGet, l.Path(), "")
	})
	if statuses[http.StatusFound] != 10 || statuses[http.StatusGone] != 190 {
		t.Errorf("statuses %v, want 10 redirects and 190 times 410", statuses)
	}
	owner.AwaitClicks(t, l, 10)
}

func nothingRevealsAGuardedDestination(t *testing.T, s *stack.Stack, owner stack.Client) {
	c := s.Client()
	once := owner.Shorten(t, `{"url": "`+hidden+`", "max_visits": 1}`)
	locked := owner.Shorten(t, `{"url": "`+hidden+`", "password": "open sesame"}`)
	look := func(c stack.Client, method, path, body string) stack.Response {
		r := c.Do(t, method, path, body)
		if strings.Contains(fmt.Sprint(r.Header, r.Body), "example.com") {
			t.Errorf("%s %s reveals the destination", method, path)
		}
		return r
	}
	for _, l := range []stack.Link{once, locked} {
		look(c, http.MethodHead, l.Path(), "").Expect(t, http.StatusOK)
		look(c.With("User-Agent", chatApp), http.MethodGet, l.Path(), "").Expect(t, http.StatusOK)
		look(c, http.MethodGet, l.Path()+"+", "").Expect(t, http.StatusOK)
		look(c, http.MethodPost, l.Path()+".+", "")
		for _, method := range []string{http.MethodPut, http.MethodPatch, http.MethodOptions} {
			look(c, method, l.Path(), "").Expect(t, http.StatusMethodNotAllowed)
		}
		look(c, http.MethodDelete, l.Path(), "")
		look(c, http.MethodGet, l.API(), "")
		look(c, http.MethodGet, l.API()+"/qr", "")
	}
	stack.Must(t, c.Get(t, once.Path()).Leads(hidden)) // none of that spent the visit
	look(c, http.MethodGet, once.Path(), "").Expect(t, http.StatusGone)

	look(c, http.MethodGet, locked.Path()+"?password=open+sesame", "").Expect(t, http.StatusOK)
	look(c, http.MethodPost, locked.Path(), "").Expect(t, http.StatusForbidden)
	look(c, http.MethodPost, locked.Path(), "password=guess").Expect(t, http.StatusForbidden)
	for contentType, body := range map[string]string{
		"application/x-www-form-urlencoded": "password=open+sesame",
		"application/json":                  `{"password": "open sesame"}`,
		"multipart/form-data; boundary=b":   "--b\r\nContent-Disposition: form-data; name=password\r\n\r\nopen sesame\r\n--b--\r\n",
	} {
		if got := c.With("Content-Type", contentType).Post(t, locked.Path(), body).Expect(t, http.StatusSeeOther).Header.Get("Location"); got != hidden {
			t.Errorf("the password leads to %q", got)
		}
	}
	owner.AwaitClicks(t, locked, 3)
}

func theFirstMatchingRuleWins(t *testing.T, s *stack.Stack, owner stack.Client) {
	l := owner.Shorten(t, `{"url": "example.com/else", "rules": [
		{"countries": ["DE"], "systems": ["iOS"], "url": "example.com/both"},
		{"devices": ["mobile"], "url": "example.com/mobile"},
		{"languages": ["de"], "url": "example.com/german"}]}`)
	c := s.Client().With("X-Forwarded-For", inAmerica)
	for _, visit := range []struct {
		visitor stack.Client
		want    string
	}{
		{c.With("User-Agent", iPhone).With("X-Forwarded-For", inGermany), "both"},
		{c.With("User-Agent", iPhone).With("X-Forwarded-For", inGermany+", "+inAmerica), "mobile"},
		{c.With("Accept-Language", "de-AT,en;q=0.5"), "german"},
		{c.With("Accept-Language", "en-US,de;q=0.5"), "else"},
	} {
		stack.Must(t, visit.visitor.Get(t, l.Path()).Leads("https://example.com/"+visit.want))
	}
	owner.AwaitClicks(t, l, 4)
	got := stack.Decode[stats](t, owner.Get(t, l.API()+"/stats"))
	if fmt.Sprint(got.Countries) != "[{US 3} {DE 1}]" || !strings.Contains(fmt.Sprint(got.Rules), "{1 1} {2 1} {3 1}") {
		t.Errorf("statistics %+v", got)
	}
}

func aVisitorStaysOnOneVariant(t *testing.T, s *stack.Stack, owner stack.Client) {
	l := owner.Shorten(t, `{"url": "example.com", "variants": [{"url": "example.com/a", "weight": 1}, {"url": "example.com/b", "weight": 1}]}`)
	seen := map[string]int{}
	for i := range 40 {
		visitor := s.Client().With("X-Forwarded-For", fmt.Sprint("192.0.2.", i))
		first := visitor.Get(t, l.Path()).Header.Get("Location")
		stack.Must(t, visitor.At(s.Edges[len(s.Edges)-1]).Get(t, l.Path()).Leads(first))
		seen[first] += 2
	}
	owner.AwaitClicks(t, l, 80)
	got := fmt.Sprint(stack.Decode[stats](t, owner.Get(t, l.API()+"/stats")).Variants)
	if len(seen) != 2 || !strings.Contains(got, fmt.Sprintf("{1 %d}", seen["https://example.com/a"])) {
		t.Errorf("visitors went to %v, and the statistics say %s", seen, got)
	}
}

func eachStateHasItsAnswer(t *testing.T, s *stack.Stack, owner stack.Client) {
	c := s.Client()
	const fallback = "https://example.org/over"
	later := owner.Shorten(t, `{"url": "example.com", "starts_at": "`+time.Now().Add(time.Hour).Format(time.RFC3339)+`"}`)
	off := owner.Shorten(t, `{"url": "example.com", "disabled": true, "fallback_url": "`+fallback+`"}`)
	for _, suffix := range []string{"", "+"} {
		c.Get(t, later.Path()+suffix).Expect(t, http.StatusNotFound)
		c.Get(t, off.Path()+suffix).Expect(t, http.StatusGone)
	}

	usedUp := owner.Shorten(t, `{"url": "example.com", "max_visits": 1, "fallback_url": "`+fallback+`"}`)
	stack.Must(t, c.Get(t, usedUp.Path()).Leads(usedUp.URL))
	stack.Must(t, c.Get(t, usedUp.Path()).Leads(fallback))

	brief := owner.Shorten(t, `{"url": "example.com", "expires_in": "1s", "fallback_url": "`+fallback+`"}`)
	stack.Eventually(t, func() error { return c.Get(t, brief.Path()).Leads(fallback) })
	owner.Do(t, http.MethodPatch, brief.API(), `{"expires_at": null}`).Expect(t, http.StatusOK)
	for _, edge := range s.Edges {
		stack.Eventually(t, func() error { return edge.Client().Get(t, brief.Path()).Leads(brief.URL) })
	}

	query := owner.Shorten(t, `{"url": "https://example.com/p?a=1#x", "forward_query": true}`)
	stack.Must(t, c.Get(t, query.Path()+"?b.c=2&d").Leads("https://example.com/p?a=1&b.c=2&d#x"))
	if page := c.Get(t, query.Path()+"+").Expect(t, http.StatusOK).Body; !strings.Contains(page, query.URL) {
		t.Errorf("the preview does not show the destination:\n%s", page)
	}
	owner.AwaitClicks(t, query, 1)
}

func aDomainHasItsOwnKeys(t *testing.T, s *stack.Stack, admin stack.Client) {
	workspace := stack.Decode[struct{ Workspaces []struct{ ID string } }](t, admin.Get(t, "/api/v1/me")).Workspaces[0].ID
	admin.Post(t, "/api/v1/domains", `{"host": "go.example", "workspace": "`+workspace+`"}`).Expect(t, http.StatusCreated)
	admin.Shorten(t, `{"url": "example.com/default", "alias": "twin"}`)
	admin.Shorten(t, `{"url": "example.com/custom", "alias": "twin", "domain": "go.example"}`)
	custom := s.Client().With("Host", "GO.example:8080")
	stack.Eventually(t, func() error { return custom.Get(t, "/twin").Leads("https://example.com/custom") })
	stack.Must(t, s.Client().With("Host", "other.example").Get(t, "/twin").Leads("https://example.com/default"))
	custom.Get(t, "/missing").Expect(t, http.StatusNotFound)

	admin.Do(t, http.MethodPatch, "/api/v1/domains/go.example", `{"not_found_url": "go.example/"}`).Expect(t, http.StatusOK)
	stack.Eventually(t, func() error { return custom.Get(t, "/missing").Leads("https://go.example/") })
	custom.Get(t, "/").Expect(t, http.StatusNotFound) // and not a redirect to itself

	admin.Do(t, http.MethodPatch, "/api/v1/domains/go.example", `{"root_url": "example.com/home", "not_found_url": "example.com/lost"}`).Expect(t, http.StatusOK)
	stack.Eventually(t, func() error { return custom.Get(t, "/").Leads("https://example.com/home") })
	stack.Must(t, custom.Get(t, "/missing").Leads("https://example.com/lost"))
}

func aBlockedHostStopsLinks(t *testing.T, s *stack.Stack, admin stack.Client) {
	links := []stack.Link{
		admin.Shorten(t, `{"url": "www.bad.example"}`),
		admin.Shorten(t, `{"url": "example.com", "fallback_url": "bad.example"}`),
		admin.Shorten(t, `{"url": "example.com", "variants": [{"url": "bad.example"}]}`),
		admin.Shorten(t, `{"url": "example.com", "rules": [{"countries": ["DE"], "url": "bad.example"}]}`),
	}
	expect := func(status int) {
		for _, l := range links {
			stack.Eventually(t, func() error { return s.Client().Get(t, l.Path()).Is(status) })
		}
	}
	expect(http.StatusFound)
	admin.Post(t, "/api/v1/admin/blocked-hosts", `{"host": "bad.example"}`).Expect(t, http.StatusCreated)
	expect(http.StatusGone)
	admin.Do(t, http.MethodDelete, "/api/v1/admin/blocked-hosts/bad.example", "").Expect(t, http.StatusNoContent)
	expect(http.StatusFound)
}

func TestAStrangersForwardedForIsIgnoredAndGuessesAreLimited(t *testing.T) {
	stack.Each(t, stack.Options{}, func(t *testing.T, s *stack.Stack) {
		owner := s.SignUp(t, "owner@example.com")
		l := owner.Shorten(t, `{"url": "example.com", "rules": [{"countries": ["DE"], "url": "example.de"}]}`)
		stack.Must(t, s.Client().With("X-Forwarded-For", inGermany).Get(t, l.Path()).Leads(l.URL))
		if log := s.Edges[0].Output(); !strings.Contains(log, "--trusted-proxies") {
			t.Errorf("no warning names the setting:\n%s", log)
		}

		locked, guess := owner.Shorten(t, `{"url": "example.com", "password": "open sesame"}`), 0
		stack.Eventually(t, func() error {
			guess++
			return s.Client().With("X-Forwarded-For", fmt.Sprint("192.0.2.", guess)).Post(t, locked.Path(), "password=guess").Is(http.StatusTooManyRequests)
		})
	})
}
