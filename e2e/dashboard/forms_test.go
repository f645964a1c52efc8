package dashboard

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

func TestEveryFormActsOnce(t *testing.T) { inBothSetups(t, stack.Options{}, everyFormActsOnce) }

func everyFormActsOnce(t *testing.T, s *stack.Stack, chromium *browser.Browser) {
	// One set-up is used with JavaScript and the other without.
	p := newPerson(t, chromium, s, browser.Profile{NoScript: s.Setup == stack.Cluster})
	tapTwice := func(form string, pairs ...string) {
		t.Helper()
		p.fill(form, pairs...)
		p.got(http.StatusOK, p.DoubleTap(form+" button.primary"))
	}
	p.open("/")
	p.Click("#shorten summary")
	tapTwice("#shorten", "url", "example.com", "alias", "once")
	p.Expect("#private", "Your private link")

	p.open("/app/signup")
	tapTwice("#credentials", "email", "owner@example.com", "password", stack.Password)
	tapTwice("#shorten", "url", "example.com/twice")
	p.expectCount("#links > li", 1)

	p.section("polls")
	p.press(`a[href$="/polls/new"]`)
	tapTwice("#new-poll", "title", "Lunch?", "options", "Yes\nNo")
	p.section("polls")
	p.expectCount("#polls > li", 1)

	p.section("import")
	file := filepath.Join(t.TempDir(), "links.csv")
	stack.Must(t, os.WriteFile(file, []byte("url,alias\nhttps://example.com/,imported\n"), 0o600))
	p.Do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{file}))
	tapTwice("#import")
	p.Expect("#created", "1")

	p.Show(browser.Phone, browser.Light)
	for _, c := range []struct {
		section, form, made string
		pairs               []string
	}{
		{"keys", "#new-key", "#keys > li", []string{"name", "scripts"}},
		{"members", "#invite", `form[action$="/revoke"]`, nil},
	} {
		p.section(c.section)
		p.submit(c.form, c.pairs...)
		p.ExpectInView("#secret input")
		p.got(http.StatusOK, p.Reload())
		p.expectCount(c.made, 1)
		p.expectCount("#secret", 0)
	}

	p.open("/once+")
	p.Fill("#reason", "Spam")
	p.got(http.StatusOK, p.DoubleTap("main form button"))
	type reports struct{ Items []struct{ ID string } }
	if got := stack.Decode[reports](t, s.Admin(t).Get(t, "/api/v1/admin/reports").Expect(t, http.StatusOK)); len(got.Items) != 1 {
		t.Errorf("one report became %d", len(got.Items))
	}
}

func TestTheLinkForm(t *testing.T) { inBothSetups(t, stack.Options{}, theLinkForm) }

func theLinkForm(t *testing.T, s *stack.Stack, chromium *browser.Browser) {
	api := s.SignUp(t, "owner@example.com")
	api.Shorten(t, `{"url": "example.com", "alias": "taken", "tags": ["sale", "New York"]}`)
	run := func(name string, test func(p person, api stack.Client, links string)) {
		t.Run(name, func(t *testing.T) {
			p := newPerson(t, chromium, s, browser.Profile{})
			p.open("/app/login")
			p.submit("#credentials", "email", "owner@example.com", "password", stack.Password)
			test(p, api, p.URL())
		})
	}
	run("keeps what another tab saved", twoTabsEditOneLink)
	run("keeps the password through refusals and opens at each error", refusalsKeepThePassword)
	run("keeps UTM fields that came first and says where visitors go", utmFieldsComeFirst)
}

func twoTabsEditOneLink(p person, api stack.Client, links string) {
	l := api.Shorten(p.t, "url=example.com/?utm_source=old")
	other := person{p.OpenAnother(), p.t, p.s}
	p.Visit(links + "/" + l.ID + "/edit")
	other.Visit(p.URL())
	other.Click("#limits summary")
	other.Click("#disabled")
	other.submit("#link-form", "utm_source", "new")
	p.submit("#link-form", "title", "Mine")
	p.Expect(".badge", "Disabled")
	p.expectValue("#url", "https://example.com/?utm_source=new")

	other.got(http.StatusConflict, other.send("#link-form", "title", "Theirs"))
	other.Expect("#title-note", "changed to “Mine”")
	other.check("link-conflict")
	other.submit("#link-form")
	other.expectValue("#title", "Theirs")
}

func refusalsKeepThePassword(p person, _ stack.Client, links string) {
	p.Show(browser.Phone, browser.Light)
	p.Visit(links + "/new")
	p.Click("#limits summary")
	p.Click("#rules summary")
	p.Expect("#rules", "An iPad may pass for a Mac")
	p.got(http.StatusBadRequest, p.send("#link-form", "url", anotherSite(p.t), "alias", "taken", "password", "open sesame", "rules[0].url", "example.de"))
	p.ExpectInView("#rules .error")
	p.got(http.StatusBadRequest, p.send("#link-form", "rules[0].url", "", "rules[0].countries", "de"))
	p.Expect("#rules .error", "Give the address that visitors are sent to")
	p.got(http.StatusConflict, p.send("#link-form", "rules[0].countries", "", "tz", "asia/tokyo", "tags", "Sale, new york, Fresh, fresh"))
	p.ExpectInView("#alias-note")
	p.check("link-password-kept")
	if strings.Contains(browser.Eval[string](p.Tab, "document.documentElement.outerHTML"), "sesame") {
		p.t.Error("the page holds the password")
	}
	p.Fill("#alias", "guarded")
	p.got(http.StatusOK, p.Load(chromedp.KeyEvent("\r")))
	p.press(`[aria-label="Edit guarded"]`)
	p.expectValue("#tags", "sale, New York, Fresh")
	p.passGate("/guarded", "open sesame")
}

func utmFieldsComeFirst(p person, _ stack.Client, links string) {
	p.Visit(links + "/new")
	for _, fold := range []string{"#campaign", "#rules", "#variants"} {
		p.Click(fold + " summary")
	}
	p.fill("#link-form", "utm_source", "news")
	p.Do(chromedp.SendKeys(chromedp.CSS("#url"), "example.com/nobody?a=1"))
	p.expectValue("#utm_source", "news")
	p.submit("#link-form", "alias", "split", "rules[0].languages", "de", "rules[0].url", "example.de/", "variants[0].url", "example.com/b")
	stack.Must(p.t, p.s.Client().Get(p.t, "/split").Leads("https://example.com/b?utm_source=news"))
	stack.Must(p.t, visitFromGermany(p.t, p.s, "/split").Leads("https://example.de/?utm_source=news"))

	p.Expect("#links", "example.com/b")
	p.press(`[aria-label="QR code of split"]`)
	p.Expect("#sharing", "example.com/b")
	if strings.Contains(p.Text("main"), "nobody") {
		p.t.Errorf("the page names an address that nobody reaches:\n%s", p.Text("main"))
	}
	p.check("link-share-variants")
}

func TestARefusalIsInViewAndInThePagesWords(t *testing.T) {
	t.Parallel()
	s := stack.Start(t, stack.Options{Flags: []string{"--anonymous=all"}})
	l := s.Client().Shorten(t, "url=example.com")
	p := newPerson(t, browser.Start(t), s, browser.Profile{})
	p.Show(browser.Phone, browser.Light)
	p.open("/_/manage/links/" + l.ID + "?token=" + url.QueryEscape(l.ManageToken))
	p.got(http.StatusForbidden, p.send("#link-form", "expires_at", "2999-01-01T00:00"))
	p.ExpectInView("#expires_at-note")
	if text := p.Text("#expires_at-note"); !regexp.MustCompile(`until \d+ \w+ \d{4}, \d\d:\d\d UTC`).MatchString(text) {
		t.Errorf("the refusal is %q", text)
	}
}
