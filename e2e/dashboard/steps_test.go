package dashboard

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

// markup is typed wherever a user can type. A page that took it for HTML would hold an element "planted",
// and its script would breach the policy, which fails the test.
const markup = `"><planted><script>alert(1)</script>`

const firefox = "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:130.0) Gecko/20100101 Firefox/130.0"

var rawTime = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d\S*`)

// person is a tab on one installation.
type person struct {
	*browser.Tab
	t *testing.T
	s *stack.Stack
}

// behindProxy lets a test say where a visitor comes from.
func behindProxy() stack.Options {
	return stack.Options{Flags: []string{"--trusted-proxies=127.0.0.0/8"}}
}

// inBothSetups runs a test on a new stack of each set-up, with one browser.
func inBothSetups(t *testing.T, o stack.Options, test func(*testing.T, *stack.Stack, *browser.Browser)) {
	t.Helper()
	t.Parallel()
	chromium := browser.Start(t)
	stack.Each(t, o, func(t *testing.T, s *stack.Stack) { test(t, s, chromium) })
}

func newPerson(t *testing.T, chromium *browser.Browser, s *stack.Stack, profile browser.Profile) person {
	t.Helper()
	return person{chromium.Open(t, profile), t, s}
}

func (p person) open(path string) {
	p.t.Helper()
	p.got(http.StatusOK, p.Visit(p.s.URL+path))
}

func (p person) got(want, status int) {
	p.t.Helper()
	if status != want {
		p.t.Fatalf("%s answered %d, want %d:\n%s", p.URL(), status, want, p.Text("body"))
	}
}

func (p person) expectCount(selector string, want int) {
	p.t.Helper()
	if got := p.Count(selector); got != want {
		p.t.Errorf("%s has %d of %s, want %d", p.URL(), got, selector, want)
	}
}

func (p person) expectValue(selector, want string) {
	p.t.Helper()
	if got := p.Value(selector); got != want {
		p.t.Errorf("%s holds %q, want %q", selector, got, want)
	}
}

// press follows a link or a button to a page that must load well.
func (p person) press(selector string) {
	p.t.Helper()
	p.got(http.StatusOK, p.Follow(selector))
}

// section goes to a page of the dashboard's menu by the end of its path.
func (p person) section(name string) {
	p.t.Helper()
	p.press(`.sidebar nav a[href$="/` + name + `"]`)
}

// fill types values into the fields of a form, given as pairs of name and value.
func (p person) fill(form string, pairs ...string) {
	p.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		p.Fill(form+` [name="`+pairs[i]+`"]`, pairs[i+1])
	}
}

// send fills a form, presses its submit button, and returns the status of the answer.
func (p person) send(form string, pairs ...string) int {
	p.t.Helper()
	p.fill(form, pairs...)
	return p.Follow(form + ` button:not([type="button"])`)
}

func (p person) submit(form string, pairs ...string) {
	p.t.Helper()
	p.got(http.StatusOK, p.send(form, pairs...))
}

// confirm presses the button that asks before posting to a path with this ending, and agrees.
func (p person) confirm(ending string) {
	p.t.Helper()
	p.Click(`button[popovertarget$="` + ending + `"]`)
	p.press(`form[action$="` + ending + `"] button.danger`)
}

func (p person) signUp(email string) {
	p.t.Helper()
	p.open("/app/signup")
	p.submit("#credentials", "email", email, "password", stack.Password)
}

func (p person) logOut() {
	p.t.Helper()
	p.Click(".switcher summary")
	p.press(`form[action="/app/logout"] button`)
}

// reloadUntil reloads the page until an element appears, which is how a person waits for a click to be counted.
func (p person) reloadUntil(selector string) {
	p.t.Helper()
	stack.Eventually(p.t, func() error {
		if p.Visit(p.URL()); p.Count(selector) == 0 {
			return fmt.Errorf("%s has no %s", p.URL(), selector)
		}
		return nil
	})
}

// check holds the page to the standards of every page.
func (p person) check(name string) {
	p.t.Helper()
	if p.Count("planted") > 0 {
		p.t.Errorf("%s: users' text became markup", name)
	}
	if raw := rawTime.FindString(p.Text("body")); raw != "" {
		p.t.Errorf("%s shows the time %s", name, raw)
	}
	if p.s.Setup == stack.Standalone { // an audit is slow, and a cluster's pages are the same
		p.Audit(name)
	}
}

func setupLink(s *stack.Stack) string {
	return regexp.MustCompile(`/app/setup/[\w-]+`).FindString(s.Control.Output())
}

// visitFromGermany opens a short link as Firefox would from an address in Germany.
func visitFromGermany(t *testing.T, s *stack.Stack, path string) stack.Response {
	t.Helper()
	return s.Client().With("X-Forwarded-For", "129.187.0.1").With("User-Agent", firefox).
		With("Accept-Language", "de-DE").With("Referer", "https://news.example/item").Get(t, path)
}
