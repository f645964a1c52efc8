package links

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"waypost/e2e/stack"
)

func expectSpent(t *testing.T, owner stack.Client, l stack.Link, want int) {
	t.Helper()
	got := stack.Decode[struct {
		Spent int `json:"visits_spent"`
	}](t, owner.Get(t, l.API()).Expect(t, http.StatusOK)).Spent
	if got != want {
		t.Errorf("%d visits are spent, want %d", got, want)
	}
}

// gateForm opens a link's gate, and returns what its form would post without a password.
func gateForm(t *testing.T, c stack.Client, l stack.Link) string {
	t.Helper()
	page := c.Get(t, l.Path()).Expect(t, http.StatusOK).Body
	nonce := regexp.MustCompile(`name="nonce" value="(\w+)"`).FindStringSubmatch(page)
	if nonce == nil {
		t.Fatalf("the gate has no nonce:\n%s", page)
	}
	return "nonce=" + nonce[1]
}

func onlyPeopleAndToolsSpendAVisit(t *testing.T, s *stack.Stack, owner stack.Client) {
	spenders := []string{iPhone, instagram, "curl/8.5.0", "okhttp/4.12", "node", ""}
	l := owner.Shorten(t, `{"url": "`+hidden+`", "max_visits": 6}`)
	for _, agent := range []string{"GPTBot/1.2", "Scrapy/2.12", "Viber", "Discourse Forum Onebox v3.4.0", "NeverSeenBefore/1.0", iPhone + " (+https://new.example)"} {
		s.Client().With("User-Agent", agent).Get(t, l.Path()).Expect(t, http.StatusOK)
	}
	for _, header := range []string{"Sec-Purpose: prefetch", "Sec-Purpose: prefetch;prerender", "Purpose: prefetch", "X-Moz: prefetch", "X-Purpose: Preview"} {
		name, value, _ := strings.Cut(header, ": ")
		refused(t, s.Client().With("User-Agent", iPhone).With(name, value).Get(t, l.Path()), http.StatusForbidden, "forbidden")
	}
	expectSpent(t, owner, l, 0)
	for _, agent := range spenders {
		stack.Must(t, s.Client().With("User-Agent", agent).Get(t, l.Path()).Leads(hidden))
	}
	expectSpent(t, owner, l, len(spenders))
	owner.AwaitClicks(t, l, int64(len(spenders)))
}

func aGatePostedTwiceSpendsOneVisit(t *testing.T, s *stack.Stack, owner stack.Client) {
	for _, password := range []string{"", `, "password": "open sesame"`} {
		l := owner.Shorten(t, `{"url": "`+hidden+`", "max_visits": 1`+password+`}`)
		visitor := s.Client().With("User-Agent", chatApp).With("X-Forwarded-For", "192.0.2.1")
		form, otherPage := gateForm(t, visitor, l)+"&password=open+sesame", gateForm(t, visitor, l)+"&password=open+sesame"
		statuses := atOnce(t, 4, func(i int) (stack.Response, error) {
			return visitor.At(s.Edges[i%len(s.Edges)]).Try(t.Context(), http.MethodPost, l.Path(), form)
		})
		if got := visitor.Post(t, l.Path(), form).Header.Get("Location"); statuses[http.StatusSeeOther] != 4 || got != hidden {
			t.Errorf("the taps got %v, and one more leads to %q", statuses, got)
		}

		visitor.With("X-Forwarded-For", "192.0.2.2").Post(t, l.Path(), form).Expect(t, http.StatusGone)
		visitor.With("User-Agent", iPhone).Post(t, l.Path(), form).Expect(t, http.StatusGone)
		visitor.Post(t, l.Path(), otherPage).Expect(t, http.StatusGone)
		visitor.Post(t, l.Path(), "password=open+sesame").Expect(t, http.StatusGone)
		if password != "" {
			visitor.Post(t, l.Path(), form+"x").Expect(t, http.StatusGone)
		}
		expectSpent(t, owner, l, 1)
	}
}

func aUsedUpLinkHasNoGate(t *testing.T, s *stack.Stack, owner stack.Client) {
	c := s.Client().With("Accept", "text/html")
	l := owner.Shorten(t, `{"url": "`+hidden+`", "max_visits": 1, "password": "open sesame"}`)
	c.Post(t, l.Path(), "password=open+sesame").Expect(t, http.StatusSeeOther)
	for _, edge := range s.Edges {
		c := c.At(edge)
		c.Get(t, l.Path()).Expect(t, http.StatusGone)
		c.Get(t, l.Path()+"+").Expect(t, http.StatusGone)
		c.Do(t, http.MethodHead, l.Path(), "").Expect(t, http.StatusGone)
		c.Post(t, l.Path(), "password=guess").Expect(t, http.StatusGone)
	}

	const fallback = "https://example.org/over"
	owner.Do(t, http.MethodPatch, l.API(), `{"fallback_url": "`+fallback+`"}`).Expect(t, http.StatusOK)
	stack.Eventually(t, func() error { return c.Get(t, l.Path()).Leads(fallback) })
	owner.Do(t, http.MethodPatch, l.API(), `{"max_visits": 2}`).Expect(t, http.StatusOK)
	stack.Eventually(t, func() error { return c.Get(t, l.Path()).Is(http.StatusOK) })
}
