package dashboard

import (
	"net/http"
	"strings"
	"testing"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

func TestANewUserShortensSeesTheClickAndInvitesAViewer(t *testing.T) {
	t.Parallel()
	chromium := browser.Start(t)
	stack.Each(t, behindProxy(), func(t *testing.T, s *stack.Stack) {
		// One set-up is used with JavaScript and the other without.
		profile := browser.Profile{NoScript: s.Setup == stack.Standalone}
		owner := newPerson(t, chromium, s, profile)
		owner.signUp("owner@example.com")
		owner.submit("#shorten", "url", "example.com/spring", "alias", "sale")
		owner.Expect("#links", "/sale")

		stack.Must(t, visitFromGermany(t, s, "/sale").Leads("https://example.com/spring"))
		owner.press("#links a.name")
		owner.reloadUntil("#by-browser")
		owner.Expect("#by-browser", "Firefox")
		owner.Expect("#by-country", "Germany")
		owner.press("#by-country .bar a")
		owner.Expect("#filters", "Country: Germany")
		owner.Expect("#clicks", "1")
		filtered := owner.URL()
		if !strings.HasSuffix(filtered, "?country=DE") {
			t.Errorf("the filter is not in %s", filtered)
		}

		owner.section("members")
		owner.submit("#invite", "role", "viewer")
		viewer := newPerson(t, chromium, s, profile)
		viewer.Visit(owner.Value("#secret input"))
		viewer.submit("#credentials", "email", "viewer@example.com", "password", stack.Password)
		viewer.Expect("#links", "/sale")
		if viewer.Count(`#shorten, a[href$="/edit"]`) > 0 {
			t.Error("a viewer is offered to change links")
		}
		viewer.got(http.StatusForbidden, viewer.Visit(strings.TrimSuffix(filtered, "?country=DE")+"/edit"))
		viewer.Expect("main", "You are a viewer")

		owner.logOut()
		owner.Visit(filtered)
		owner.got(http.StatusUnauthorized, owner.send("#credentials", "email", "owner@example.com", "password", "not the password"))
		owner.submit("#credentials", "password", stack.Password)
		if owner.URL() != filtered {
			t.Errorf("the login led to %s, want %s", owner.URL(), filtered)
		}
	})
}
