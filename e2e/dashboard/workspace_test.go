package dashboard

import (
	"net/http"
	"strings"
	"testing"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

func TestAWorkspaceAndAnAccountAreLookedAfter(t *testing.T) {
	inBothSetups(t, stack.Options{}, lookAfterWorkspace)
}

func lookAfterWorkspace(t *testing.T, s *stack.Stack, chromium *browser.Browser) {
	p := newPerson(t, chromium, s, browser.Profile{})
	p.signUp("owner@example.com")
	p.open("/app/workspaces/new")
	p.Click(".switcher summary")
	p.check("workspace-new")
	p.open("/app/workspaces/new")
	p.submit("#new-workspace", "name", markup)

	p.section("polls")
	p.check("polls-empty")
	p.press(`a[href$="/polls/new"]`)
	p.submit("#new-poll", "title", markup, "options", "Yes\nNo", "kind", "ranked")
	p.check("poll")
	p.section("polls")
	p.Expect("#polls", "Ranked")
	p.check("polls")

	p.section("keys")
	p.submit("#new-key", "name", markup)
	program := s.Client().As(p.Value("#secret input"))
	program.Get(t, "/api/v1/links").Expect(t, http.StatusOK)
	program.Post(t, "/api/v1/links", "url=example.com").Expect(t, http.StatusForbidden)
	p.check("keys")
	p.confirm("/delete")
	program.Get(t, "/api/v1/links").Expect(t, http.StatusUnauthorized)

	p.section("members")
	p.submit("#invite")
	colleague := newPerson(t, chromium, s, browser.Profile{})
	colleague.signUp("colleague@example.com")
	colleague.Visit(p.Value("#secret input"))
	colleague.check("invitation")
	colleague.submit("#accept")
	p.submit("#invite", "role", "owner")
	revoked := p.Value("#secret input")
	p.check("members")
	p.press(`form[action$="/revoke"] button`)
	if status := s.Client().Get(t, strings.TrimPrefix(revoked, s.URL)).Status; status == http.StatusOK {
		t.Error("a revoked invitation still opens")
	}
	p.submit(`form[action$="/role"]`, "role", "editor")
	colleague.reloadUntil("#shorten")
	p.submit("#workspace form", "name", "Marketing")
	p.Expect(".switcher", "Marketing")
	p.confirm("/delete")
	colleague.got(http.StatusNotFound, colleague.Visit(colleague.URL()))

	p.open("/app/account")
	p.submit("#zone", "time_zone", "Asia/Kolkata")
	p.fill("#change-password", "current_password", "wrong", "new_password", "another password")
	p.Follow("#change-password button")
	p.Expect("#current_password-note", "password")
	p.Click("#deletion summary")
	p.check("account")
	p.submit("#change-password", "current_password", stack.Password, "new_password", "another password")
	p.Click("#deletion summary")
	p.submit("#deletion form", "password", "another password")
	p.got(http.StatusUnauthorized, p.send("#credentials", "email", "owner@example.com", "password", "another password"))
}

func TestAnAdministratorModeratesAndGivesDomains(t *testing.T) {
	inBothSetups(t, stack.Options{}, moderate)
}

func moderate(t *testing.T, s *stack.Stack, chromium *browser.Browser) {
	admin := newPerson(t, chromium, s, browser.Profile{})
	admin.open(setupLink(s))
	admin.check("setup")
	admin.submit("#credentials", "email", "admin@example.com", "password", stack.Password)

	admin.open("/app/admin/domains")
	admin.submit("#add-domain", "host", "go.example.com")
	s.SignUp(t, "guest@example.com")
	admin.open("/app/admin/domains")
	admin.submit("#share-domain", "workspace", admin.Value("#share-workspace option:last-child"))
	admin.Expect("#domains", "is shared with")
	admin.check("admin-domains")
	admin.section("domains")
	admin.Click("main form summary")
	admin.submit("main form", "root_url", "example.com/home", "assetlinks_json", "[]")
	admin.expectValue("[name=assetlinks_json]", "[]")
	admin.check("domains")
	for _, key := range []string{"menu", "2019/" + strings.Repeat("annual-report", 5) + ".pdf"} {
		s.Client().Get(t, "/"+key).Expect(t, http.StatusNotFound)
	}
	stack.Eventually(t, func() error {
		return s.Client().With("Host", "go.example.com").Get(t, "/").Leads("https://example.com/home")
	})

	user := s.SignUp(t, "user@example.com")
	reported, other := user.Shorten(t, "url=phish.example/login"), user.Shorten(t, "url=www.spam.example")
	visitor := newPerson(t, chromium, s, browser.Profile{})
	visitor.open(reported.Path() + "+")
	visitor.check("preview")
	visitor.got(http.StatusBadRequest, visitor.send("main form", "reason", strings.Repeat("long ", 300)))
	visitor.check("report-refused")
	visitor.submit("main form", "reason", "It asks for a password.\n"+markup)
	visitor.Expect("h1", "Thank you")

	admin.section("admin")
	admin.submit("#look-up", "url", other.ShortURL)
	admin.Expect("#found", "spam.example")
	admin.Expect("#reports", markup)
	admin.check("admin-reports")
	admin.press("#reports button.danger")
	admin.press(`form[action$="/dismiss"] button`)
	admin.Expect(".empty", "No open reports")
	admin.open("/app/admin/missed")
	admin.reloadUntil("#misses li + li")
	admin.check("missed-keys")
	admin.press(`#misses a[href*="alias=menu"]`)
	admin.submit("#link-form", "url", "example.com/menu")
	stack.Eventually(t, func() error { return s.Client().Get(t, "/menu").Leads("https://example.com/menu") })
	admin.open("/app/admin/hosts")
	admin.submit("#block-host", "host", "spam.example", "reason", markup)
	admin.check("admin-hosts")
	for _, l := range []stack.Link{reported, other} {
		stack.Eventually(t, func() error { return s.Client().Get(t, l.Path()).Is(http.StatusGone) })
	}

	admin.open("/app/admin/users?email=user@example.com")
	admin.Click("#users summary")
	admin.press(`button[name="reset"]`)
	admin.Expect("#secret h2", "user@example.com")
	visitor.Visit(admin.Value("#secret input"))
	visitor.check("reset")
	visitor.submit("#credentials", "password", "another password")
	visitor.got(http.StatusForbidden, visitor.Visit(s.URL+"/app/admin"))
	admin.open("/app/admin/users?email=user@example.com")
	admin.Click("#users summary")
	admin.check("admin-users")
	admin.press(`button[formaction$="/disable"]`)
	visitor.open("/app")
	visitor.Expect("h1", "Log in")
}
