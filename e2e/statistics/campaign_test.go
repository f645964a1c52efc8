package statistics

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

// followCampaign compares tags, reads the chart by keyboard, watches a click arrive, shares a tag, and ends a split test.
func followCampaign(t *testing.T, s *stack.Stack, owner stack.Client, chromium *browser.Browser, tab *browser.Tab) {
	audit := func(tab *browser.Tab, name string) {
		if s.Setup == stack.Standalone { // an audit is slow, and a cluster's pages are the same
			tab.Audit(name)
		}
	}
	split := owner.Shorten(t, `{"url": "https://example.com/", "tags": ["<b>spring"], "track_conversions": true,
		"variants": [{"url": "https://example.com/a", "weight": 1}, {"url": "https://example.com/b", "weight": 1}]}`)
	visit := func(nth int64) {
		s.Client().With("User-Agent", firefox).Get(t, split.Path()).Expect(t, http.StatusFound)
		owner.AwaitClicks(t, split, nth)
	}
	visit(1)

	tab.Follow(`.sidebar nav a[href$="/overview"]`)
	tab.Follow(`.groupings a[href$="group=tag"]`)
	tab.Expect("#groups", "<b>spring")
	audit(tab, "overview-groups")
	tab.Follow("#groups tbody a")
	tab.Expect("#filters", "Tag: <b>spring")
	tab.Expect("#clicks", "1")

	browser.Eval[bool](tab, `document.querySelector("#live").focus(); true`)
	tab.Do(chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.ArrowLeft))
	const readings = `[...document.querySelectorAll(".readings")].filter(r => r.checkVisibility()).map(r => r.innerText).join()`
	tab.Until(readings + `.match(/so far\s+Clicks\s+1\b/) !== null`)

	tab.Click(`[for="tab-browser"]`)
	visit(2)
	browser.Eval[bool](tab, `document.dispatchEvent(new Event("visibilitychange"))`)
	tab.Expect("#clicks", "2")
	tab.Until(`document.querySelector("#by-browser").checkVisibility() && document.activeElement.id === "tab-browser"`)

	tab.Follow("#share-report")
	tab.Follow("#new-share button")
	address := tab.Value("#secret input")
	audit(tab, "shares")
	guest := chromium.Open(t, browser.Profile{NoScript: s.Setup != stack.Standalone})
	guest.Visit(address)
	guest.Expect("#clicks", "2")
	audit(guest, "shared-statistics")
	guest.Click(`[for="tab-browser"]`)
	guest.Follow("#by-browser .bar a")
	guest.Expect("#filters", "Browser: Firefox")
	tab.Click(`button[popovertarget$="/revoke"]`)
	tab.Follow(`form[action$="/revoke"] button.danger`)
	if s.Setup == stack.Standalone {
		browser.Eval[bool](guest, `document.dispatchEvent(new Event("visibilitychange"))`)
		guest.Expect("#live", "Ended")
	}
	if status := guest.Reload(); status != http.StatusNotFound {
		t.Errorf("a revoked page answers %d", status)
	}

	tab.Visit(tab.Href(`.sidebar nav a[href$="/links"]`) + "/" + split.ID)
	tab.Expect("#split-test", "Too early to tell")
	audit(tab, "split-test")
	tab.Click(`#split-test li > div > [popovertarget="keep-2"]`)
	tab.Follow("#keep-2 button.primary")
	tab.Expect(`[role="status"]`, "The split test has ended")
	if to := s.Client().Get(t, split.Path()).Header.Get("Location"); !strings.HasPrefix(to, "https://example.com/b") || tab.Count("#split-test") > 0 {
		t.Errorf("after keeping variant 2 the link leads to %s", to)
	}
}
