package dashboard

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

func TestALinksOptionsAreSetInTheFormAndShowInItsStatistics(t *testing.T) {
	inBothSetups(t, behindProxy(), setLinkOptions)
}

func setLinkOptions(t *testing.T, s *stack.Stack, chromium *browser.Browser) {
	const campaign = "?utm_source=news+letter"
	elsewhere := anotherSite(t)
	p := newPerson(t, chromium, s, browser.Profile{TimeZone: "Europe/Berlin"})
	p.signUp("owner@example.com")
	p.check("links-empty")
	p.section("overview")
	p.check("overview-empty")
	p.section("links")

	p.press(`a[href$="/links/new"]`)
	for _, fold := range []string{"#campaign", "#limits", "#rules", "#variants"} {
		p.Click(fold + " summary")
	}
	p.fill("#link-form", "url", "https://example.com/a%20b?x#top", "utm_source", "news letter")
	if got, want := p.Value("#url"), "https://example.com/a%20b?x&utm_source=news%20letter#top"; got != want {
		t.Errorf("the UTM builder wrote %s, want %s", got, want)
	}
	p.Click("#rules [data-add]")
	p.got(http.StatusBadRequest, p.send("#link-form", "alias", "sale", "title", markup, "tags", "spring, "+markup, "max_visits", "50",
		"rules[1].countries", "Germany", "rules[1].url", "example.de", "variants[0].url", elsewhere, "variants[0].weight", "3"))
	p.Expect("#rules .error", "Germany")
	p.check("link-form-refused")
	p.submit("#link-form", "rules[0].countries", "de")
	p.submit("#shorten", "url", "example.org/other")
	p.check("links")
	p.submit(".search", "q", "sale")
	p.press(`#links a[href$="tag=spring"]`)
	if n := p.Count("#links > li"); n != 1 {
		t.Errorf("the search found %d links, want 1", n)
	}

	stack.Must(t, visitFromGermany(t, s, "/sale").Leads("https://example.de"+campaign))
	stack.Must(t, s.Client().Get(t, "/sale").Leads(elsewhere+campaign))
	p.press("#links a.name")
	p.reloadUntil("#by-variant")
	p.Expect("#by-rule", "example.de")
	p.Expect(".credits", "Europe/Berlin")
	p.check("link-statistics")
	if csv := p.fetch(p.Href("a[download]")); !strings.Contains(csv, "Firefox") {
		t.Errorf("the CSV file holds:\n%s", csv)
	}
	p.Click(".period summary")
	p.got(http.StatusBadRequest, p.send("#period", "tz", "Mars/Olympus"))
	p.Expect("#tz-note", "time zone")
	p.check("link-statistics-refused")

	p.press(`.tabs a[href$="/share"]`)
	p.check("link-share")
	if svg := p.fetch(p.Href(`a[href*="qr.svg"]`)); !strings.HasPrefix(svg, "<svg") {
		t.Errorf("the QR code is %.80q", svg)
	}
	p.section("overview")
	p.Expect("#by-link", "/sale")
	p.check("overview")

	p.section("links")
	p.press(`[aria-label="Edit sale"]`)
	p.got(http.StatusBadRequest, p.send("#link-form", "password", "open sesame", "max_visits", "0"))
	p.Expect("#password-note", "is kept")
	p.submit("#link-form", "max_visits", "")
	p.submit("#link-form", "title", "Spring sale")
	p.check("link-edit")
	form := p.URL()
	p.passGate("/sale", "open sesame")
	p.Visit(form)
	p.Click("#no_password")
	p.Click("#rules [data-remove]")
	p.submit("#link-form")
	stack.Eventually(t, func() error { return visitFromGermany(t, s, "/sale").Leads(elsewhere + campaign) })
	p.confirm("/delete")
	stack.Eventually(t, func() error { return s.Client().Get(t, "/sale").Is(http.StatusNotFound) })
}

// anotherSite returns the address of a page on another origin.
func anotherSite(t *testing.T) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<h1>Another site</h1>")
	}))
	t.Cleanup(server.Close)
	return server.URL + "/page"
}

// passGate opens a protected link to anotherSite. Only a browser holds the redirect to the policy of the form's page.
func (p person) passGate(path, password string) {
	p.t.Helper()
	p.open(path)
	p.got(http.StatusForbidden, p.send("main form", "password", "a guess"))
	p.Expect("#password-note", "not the password")
	p.check("gate-refused")
	p.submit("main form", "password", password)
	p.Expect("h1", "Another site")
}

// fetch returns the file that a download link would save.
func (p person) fetch(address string) string {
	p.t.Helper()
	return browser.Eval[string](p.Tab, "fetch("+strconv.Quote(address)+").then(answer => answer.text())")
}

func TestAFileIsTriedThenImportedAndExported(t *testing.T) {
	inBothSetups(t, stack.Options{}, importAndExport)
}

func importAndExport(t *testing.T, s *stack.Stack, chromium *browser.Browser) {
	p := newPerson(t, chromium, s, browser.Profile{})
	p.signUp("owner@example.com")
	p.section("import")

	rows := "url,alias\njavascript:" + markup[1:] + ",bad\n"
	for i := range 60 {
		rows += fmt.Sprintf("https://example.com/%d,key%d\n", i, i)
	}
	file := filepath.Join(t.TempDir(), "links.csv")
	stack.Must(t, os.WriteFile(file, []byte(rows), 0o600))
	upload := func(button string) {
		p.Do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{file}))
		p.press(button)
		p.Expect("#created", "60")
		p.Expect("#failed td", "2")
	}
	upload("#dry-run")
	p.check("import")
	s.Client().Get(t, "/key7").Expect(t, http.StatusNotFound)
	upload("#import .primary")
	if export := p.fetch(p.Href(`a[href$="format=csv"]`)); strings.Count(export, "https://example.com/") != 60 {
		t.Errorf("the export holds:\n%s", export)
	}

	p.section("links")
	p.press(`a[rel="next"]`)
	if n := p.Count("#links > li"); n != 10 {
		t.Errorf("the second page has %d links, want 10", n)
	}
}
