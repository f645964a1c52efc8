package dashboard

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/cdproto/network"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

func TestVisitorsInABrowser(t *testing.T) {
	t.Parallel()
	chromium, elsewhere := browser.Start(t), anotherSite(t)
	stack.Each(t, behindProxy(), func(t *testing.T, s *stack.Stack) {
		owner := s.SignUp(t, "owner@example.com")

		t.Run("a double tap on the gate spends one visit", func(t *testing.T) {
			for _, noScript := range []bool{false, true} {
				l := owner.Shorten(t, `{"url": "`+elsewhere+`", "max_visits": 1, "password": "open sesame"}`)
				visitor := newPerson(t, chromium, s, browser.Profile{NoScript: noScript, UserAgent: firefox})
				visitor.open(l.Path())
				visitor.fill("main form", "password", "open sesame")
				visitor.got(http.StatusOK, visitor.DoubleTap("main form button"))
				visitor.Expect("h1", "Another site")

				visitor.got(http.StatusGone, visitor.Visit(s.URL+l.Path()))
				if visitor.Count("input") > 0 {
					t.Error("a used-up link asks for its password")
				}
			}
		})

		t.Run("a prefetch leaves the visit for the click", func(t *testing.T) {
			l := owner.Shorten(t, `{"url": "`+elsewhere+`", "max_visits": 1}`)
			article := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				_, _ = fmt.Fprintf(w, `<!doctype html><link rel="prefetch" href="%[1]s" onload="fetched = true" onerror="fetched = true">
					<a href="%[1]s">Open</a>`, s.URL+l.Path())
			}))
			defer article.Close()
			visitor := newPerson(t, chromium, s, browser.Profile{UserAgent: firefox})
			visitor.Visit(article.URL)
			visitor.Until("window.fetched === true")
			visitor.press("a")
			visitor.Expect("h1", "Another site")
		})

		t.Run("a country rule from the form leads that country's visitors", func(t *testing.T) {
			p := newPerson(t, chromium, s, browser.Profile{UserAgent: firefox})
			p.signUp("marketer@example.com")
			p.press(`a[href$="/links/new"]`)
			p.Click("#rules summary")
			p.submit("#link-form", "url", elsewhere+"/world", "alias", "shop", "rules[0].countries", "de", "rules[0].url", elsewhere+"/germany")
			// These addresses are only text in a header, for the built-in countries to place.
			for address, want := range map[string]string{"129.187.0.1": "/germany", "8.8.8.8": "/world"} {
				p.Do(browser.Command(network.SetExtraHTTPHeaders, network.SetExtraHTTPHeadersParams{Headers: network.Headers{"X-Forwarded-For": address}}))
				if p.open("/shop"); p.URL() != elsewhere+want {
					t.Errorf("a visitor from %s arrives at %s, want %s", address, p.URL(), want)
				}
			}
		})
	})
}
