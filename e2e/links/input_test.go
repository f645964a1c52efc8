package links

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"waypost/e2e/stack"
)

func TestOrdinaryInput(t *testing.T) {
	stack.Each(t, stack.Options{Flags: unlimited, Edges: 2}, func(t *testing.T, s *stack.Stack) {
		owner := s.Admin(t)
		for name, test := range map[string]func(*testing.T, *stack.Stack, stack.Client){
			"stray characters after a key are ignored":       strayCharactersAreIgnored,
			"a chosen key is found in any case":              chosenKeysIgnoreCase,
			"every edge follows a key in another case":       edgesFollowAnotherCase,
			"a search folds its text, and takes a short URL": searchesFold,
			"a host is read as a browser reads it":           hostsAreReadAsInBrowsers,
		} {
			t.Run(name, func(t *testing.T) { t.Parallel(); test(t, s, owner) })
		}
	})
}

func strayCharactersAreIgnored(t *testing.T, s *stack.Stack, owner stack.Client) {
	alias, generated := owner.Shorten(t, "url=example.com/sale&alias=sale"), owner.Shorten(t, "url=example.com/generated")
	for _, stray := range []string{" ", "\u00a0", "\u200b", "\u200e", "*", "）", "**.", "」、", "\r\n", "~", "\ufeff"} {
		for _, l := range []stack.Link{alias, generated} {
			if err := s.Client().Get(t, l.Path()+url.PathEscape(stray)).Leads(l.URL); err != nil {
				t.Errorf("%q: %v", stray, err)
			}
		}
	}
}

func chosenKeysIgnoreCase(t *testing.T, s *stack.Stack, owner stack.Client) {
	visitor := s.Client()
	for _, alias := range []string{"Spring", "aB3xYz", "Twin", "TWIN"} {
		owner.Shorten(t, "url=example.com/"+alias+"&alias="+alias)
	}
	owner.With("Content-Type", "text/csv").Post(t, "/api/v1/imports", "key,url\nDocs/Intro.html,https://example.com/docs\neF5xYz,https://example.com/eF5xYz\n").Expect(t, http.StatusOK)
	renamed := owner.Shorten(t, "url=example.com/cD4xYz")
	owner.Do(t, http.MethodPatch, renamed.API(), `{"alias": "cD4xYz"}`).Expect(t, http.StatusOK)
	for path, want := range map[string]string{
		"/spring": "Spring", "/SPRING": "Spring", "/sPrInG).": "Spring", "/ab3xyz": "aB3xYz", "/Twin": "Twin", "/TWIN": "TWIN",
		"/docs/intro.HTML": "docs", "/ef5xyz": "eF5xYz", "/cd4xyz": "cD4xYz",
	} {
		if err := visitor.Get(t, path).Leads("https://example.com/" + want); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	visitor.Get(t, "/twin").Expect(t, http.StatusNotFound)
	visitor.Get(t, strings.ToLower(owner.Shorten(t, "url=example.com").Path())).Expect(t, http.StatusNotFound)

	visitor.Post(t, "/api/v1/reports", `{"key": "spring", "reason": "Looks odd"}`).Expect(t, http.StatusNoContent)
	if preview := visitor.Get(t, "/spring+").Expect(t, http.StatusOK); !strings.Contains(preview.Body, s.URL+"/Spring") {
		t.Errorf("the preview does not name the key:\n%s", preview.Body)
	}
}

func edgesFollowAnotherCase(t *testing.T, s *stack.Stack, owner stack.Client) {
	leads := func(url string) {
		t.Helper()
		for _, edge := range s.Edges {
			stack.Eventually(t, func() error { return edge.Client().Do(t, http.MethodHead, "/autumn", "").Leads(url) })
		}
	}
	l := owner.Shorten(t, "url=example.com/first&alias=Autumn")
	leads(l.URL)
	stack.Must(t, s.Client().Get(t, "/autumn").Leads(l.URL))
	owner.AwaitClicks(t, l, 1)
	owner.Do(t, http.MethodPatch, l.API(), `{"url": "https://example.com/edited"}`).Expect(t, http.StatusOK)
	leads("https://example.com/edited")

	exact := owner.Shorten(t, "url=example.com/exact&alias=autumn")
	leads(exact.URL)
	owner.Do(t, http.MethodDelete, exact.API(), "").Expect(t, http.StatusNoContent)
	leads("https://example.com/edited")
}

func searchesFold(t *testing.T, s *stack.Stack, owner stack.Client) {
	titled := owner.Shorten(t, `{"url": "example.com", "alias": "Straße", "title": "Über 東京タワー案内"}`)
	encoded := owner.Shorten(t, `{"url": "https://bücher.example/München"}`)
	foreign := s.Client().Shorten(t, "url=example.com")
	for search, want := range map[string][]stack.Link{
		"uber": {titled}, "タワー": {titled}, "strasse": {titled}, "München": {encoded}, "bucher munchen": {encoded}, "大阪": nil,
		titled.ShortURL: {titled}, s.URL + "/straße.": {titled}, encoded.ShortURL + "+": {encoded}, foreign.ShortURL: nil,
		strings.TrimPrefix(encoded.ShortURL, "http://") + "?utm_source=mail": {encoded}, "https://elsewhere.example" + encoded.Path(): nil,
	} {
		got := stack.Decode[struct{ Items []stack.Link }](t, owner.Get(t, "/api/v1/links?q="+url.QueryEscape(search)).Expect(t, http.StatusOK)).Items
		if !slices.Equal(got, want) {
			t.Errorf("%q finds %v, want %v", search, got, want)
		}
	}
}

func hostsAreReadAsInBrowsers(t *testing.T, s *stack.Stack, owner stack.Client) {
	for _, typed := range []string{"http://192.168.0.257/", "http://1.2.3.4.5/"} {
		refused(t, owner.Post(t, "/api/v1/links", "url="+typed), http.StatusBadRequest, "invalid_url")
	}
	l := owner.Shorten(t, `{"url": "https://ex%61mple.org/a%20b"}`)
	stack.Must(t, s.Client().Get(t, l.Path()).Leads("https://example.org/a%20b"))
}
