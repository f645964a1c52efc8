package webhooks

import (
	"net/http"
	"testing"

	"waypost/e2e/browser"
	"waypost/e2e/receiver"
	"waypost/e2e/stack"
)

func TestAnOwnerManagesWebhooksAndMovesALinkOnThePages(t *testing.T) {
	t.Parallel()
	s := stack.Start(t, stack.Options{ControlFlags: flags})
	owner := s.SignUp(t, "owner@example.com")
	l := owner.Shorten(t, `{"url":"https://example.com/"}`)
	tab := browser.Start(t).Open(t, browser.Profile{})
	press := func(selector string, want int) {
		t.Helper()
		if status := tab.Follow(selector); status != want {
			t.Fatalf("%s gave %d, want %d", selector, status, want)
		}
	}
	tab.Visit(s.URL + "/app/login")
	tab.Fill("#email", "owner@example.com")
	tab.Fill("#password", stack.Password)
	press("main form button.primary", http.StatusOK)
	root := s.URL + "/app/w/" + stack.Decode[struct{ Workspace string }](t, owner.Get(t, l.API())).Workspace

	r := receiver.Subscribe(t, owner, "link.deleted", "poll.closed")
	tab.Visit(root + "/webhooks")
	tab.Fill("#url", r.URL)
	press("#new-webhook button", http.StatusBadRequest)
	tab.Expect("#new-webhook", "Choose at least one event")
	tab.Click(`[name="poll.created"]`)
	press("#new-webhook button", http.StatusOK)
	tab.Expect("#secret", "shown only once")
	tab.Audit("webhooks")

	press("#webhooks li:first-child a", http.StatusOK)
	press("#test button", http.StatusOK)
	tab.Expect("[role=status]", "took the test event")
	r.Answer(http.StatusBadGateway)
	press("#test button", http.StatusOK)
	tab.Expect("[role=alert]", "502 Bad Gateway")
	tab.Audit("webhook")
	tab.Click("#disabled")
	press("#webhook-form button", http.StatusOK)
	tab.Expect(".heading .badge", "Disabled")
	tab.Click("button[popovertarget].danger")
	press("[popover] button.danger", http.StatusOK)
	owner.Get(t, r.API).Expect(t, http.StatusNotFound)

	team := stack.Decode[struct{ ID string }](t, owner.Post(t, "/api/v1/workspaces", `{"name":"Team"}`))
	tab.Visit(root + "/links/" + l.ID + "/edit")
	tab.Audit("link-move")
	press("#move button", http.StatusOK)
	if got, want := tab.URL(), s.URL+"/app/w/"+team.ID+"/links/"+l.ID; got != want {
		t.Errorf("the move led to %s, want %s", got, want)
	}
}
