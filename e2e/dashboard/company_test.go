package dashboard

import (
	"fmt"
	"net/http"
	"testing"

	"waypost/deploy/local/enginetest"
	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

func TestAColleagueJoinsByMailAndLeavesTheirWorkBehind(t *testing.T) {
	t.Parallel()
	chromium, inbox := browser.Start(t), enginetest.StartInbox(t)
	s := stack.Start(t, stack.Options{ControlFlags: []string{"--smtp-url=" + inbox.URL, "--mail-from=waypost@example.com"}})
	mailed := func(address, subject string) string {
		stack.Eventually(t, func() error {
			if len(inbox.Find(address, subject)) == 0 {
				return fmt.Errorf("%s has no mail about %q", address, subject)
			}
			return nil
		})
		return inbox.One(address, subject).Link()
	}
	admin, colleague := newPerson(t, chromium, s, browser.Profile{}), newPerson(t, chromium, s, browser.Profile{})
	admin.open(setupLink(s))
	admin.got(http.StatusBadRequest, admin.send("#credentials", "email", "admin@example.com", "password", "Waypost2026"))
	admin.Expect("#credentials", "easy to guess")
	admin.submit("#credentials", "password", stack.Password)
	admin.Visit(mailed("admin@example.com", "Confirm"))
	admin.submit("#confirm")
	admin.Expect("[role=status]", "confirmed")

	admin.open("/app/admin/mail")
	inbox.Refuse(554)
	admin.got(http.StatusServiceUnavailable, admin.send("#test-mail"))
	admin.Expect("#test-mail", "554")
	admin.check("admin-mail")
	inbox.Refuse(0)
	admin.open("/app/admin/users")
	admin.submit("#invite", "email", "colleague@example.com")
	admin.Expect("#secret", "on its way")

	colleague.Visit(mailed("colleague@example.com", "invited"))
	colleague.submit("#credentials", "password", stack.Password)
	colleague.logOut()
	colleague.press(`a[href="/app/forgot"]`)
	colleague.submit("#forgot", "email", "colleague@example.com")
	colleague.Visit(mailed("colleague@example.com", "Reset"))
	colleague.submit("#credentials", "password", "another "+stack.Password)

	workspace := browser.Eval[string](colleague.Tab, `location.pathname.split("/")[3]`)
	colleague.open("/app/w/" + workspace + "/keys")
	colleague.submit("#new-key", "name", "Deploy", "owner", "workspace", "scopes", "read write")
	key := s.Client().As(colleague.Value("#secret input"))
	l := key.Shorten(t, `{"url": "https://example.com/first", "title": "<b>Handbook</b>"}`)
	key.Do(t, "PATCH", l.API(), `{"url": "https://example.com/second", "password": "open sesame"}`).Expect(t, 200)
	key.Do(t, "PATCH", l.API(), `{"password": null}`).Expect(t, 200)

	admin.open("/app/admin/users?email=colleague@example.com")
	admin.Click("#users summary")
	admin.press(`a[href$="/handover"]`)
	admin.check("admin-handover")
	admin.submit("#handover", "email", "admin@example.com")
	admin.open("/app/admin/audit")
	admin.Expect("#entries", "Workspace handed over")
	admin.open("/app/w/" + workspace + "/links/" + l.ID + "/history")
	admin.Expect("#maker", "Deploy")
	admin.Expect("#entries", "<b>Handbook</b>")
	admin.check("link-history")
	admin.press(`#entries button`)
	stack.Eventually(t, func() error { return s.Client().Get(t, l.Path()).Leads("https://example.com/first") })
	admin.section("audit")
	admin.check("audit")
}
