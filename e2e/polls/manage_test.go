package polls

import (
	"net/http"
	"strings"
	"testing"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
	"waypost/shared/fault"
)

func pollsReopen(t *testing.T, s *stack.Stack) {
	p := create(t, s.Client(), "")
	p.vote(t, s.Client(), "0").Expect(t, http.StatusOK)
	p.owner.Post(t, p.api+"/reopen", "").Expect(t, http.StatusOK)
	if p.results(t).Poll.ReopenedAt != nil {
		t.Error("a poll that was never closed is called reopened")
	}
	p.owner.Post(t, p.api+"/close", "").Expect(t, http.StatusOK)
	p.edit(t, `"closes_at": `+inSeconds(3600)).Expect(t, http.StatusOK)
	refused(t, p.vote(t, lastEdge(s), "1"), fault.PollClosed)
	refused(t, p.stranger.Post(t, p.api+"/reopen", ""), fault.Unauthorized)
	p.owner.Post(t, p.api+"/reopen", "").Expect(t, http.StatusOK)
	p.vote(t, lastEdge(s), "1").Expect(t, http.StatusOK)
	p.expectVotes(t, 1, 1, 0)
	watching := p.watch(t, s.Client())
	for r, ok := watching.next(t); r.Poll.ReopenedAt == nil || r.Poll.Closed || r.Poll.ClosesAt == nil; r, ok = watching.next(t) {
		if !ok {
			t.Fatal("the results never said that the poll was reopened, with its deadline")
		}
	}
}

func staleEditsAreRefused(t *testing.T, s *stack.Stack) {
	p := create(t, s.Client(), "")
	first := p.owner.With("If-Match", p.owner.Get(t, p.api).Header.Get("ETag"))
	p.vote(t, s.Client(), "0").Expect(t, http.StatusOK)
	edited := first.Do(t, http.MethodPatch, p.api, `{"title": "First"}`).Expect(t, http.StatusOK)
	refused(t, first.Do(t, http.MethodPatch, p.api, `{"title": "Second"}`), fault.ChangedMeanwhile)
	refused(t, first.Do(t, http.MethodDelete, p.api, ""), fault.ChangedMeanwhile)
	if now := p.owner.Get(t, p.api); !strings.Contains(now.Body, `"First"`) || now.Header.Get("ETag") != edited.Header.Get("ETag") {
		t.Errorf("the poll is %s with the ETag %s", now.Body, now.Header.Get("ETag"))
	}
	p.owner.With("If-Match", edited.Header.Get("ETag")).Do(t, http.MethodDelete, p.api, "").Expect(t, http.StatusNoContent)
}

func flagsAreCharacters(t *testing.T, s *stack.Stack) {
	flags := strings.Repeat("🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F", 15)
	if got := create(t, s.Client(), `"options": ["`+flags+`", "None"]`).results(t).Poll.Options[0]; got != flags {
		t.Errorf("the option became %q", got)
	}
}

// manage opens the poll's private page.
func (p ballotBox) manage(t *testing.T, b *browser.Browser, s *stack.Stack) *browser.Tab {
	t.Helper()
	tab := b.Open(t, browser.Profile{})
	tab.Visit(s.URL + "/_/manage/polls/" + p.ID + "?token=" + p.ManageToken)
	return tab
}

func logIn(tab *browser.Tab, s *stack.Stack, email string) {
	tab.Visit(s.URL + "/app/login")
	tab.Fill("[name=email]", email)
	tab.Fill("[name=password]", stack.Password)
	tab.Follow("#credentials button")
}

func doubleTapsMakeOnePoll(t *testing.T, b *browser.Browser, s *stack.Stack) {
	tapper := s.SignUp(t, "tapper@example.com")
	member := b.Open(t, browser.Profile{NoScript: true})
	logIn(member, s, "tapper@example.com")
	member.Visit(s.URL + "/create")
	member.Fill("[name=title]", "Lunch?")
	member.Fill("[name=options]", "Soup\nPie")
	member.DoubleTap("#new-poll .primary")
	member.Expect("main", "Your poll is ready")

	member = b.Open(t, browser.Profile{})
	logIn(member, s, "tapper@example.com")
	member.Visit(s.URL + "/create")
	member.Fill("[name=title]", "Dinner?")
	member.Fill(".option-row:first-child input", "Soup")
	member.Fill(".option-row:nth-child(2) input", "Pie")
	member.DoubleTap("#new-poll .primary")
	member.Expect("h1", "Dinner?")
	if list := tapper.Get(t, "/api/v1/polls").Expect(t, http.StatusOK).Body; strings.Count(list, `"poll_id"`) != 2 {
		t.Errorf("two double taps made %s", list)
	}
}

func reloadsInviteNobody(t *testing.T, b *browser.Browser, s *stack.Stack) {
	p := create(t, s.Client(), `"one_vote_per": "invite"`)
	tab := p.manage(t, b, s)
	tab.Fill("[name=count]", "3")
	tab.Follow("#invites .inline button")
	tab.ExpectInView("#invites textarea")
	links := strings.Fields(tab.Value("#invites textarea"))
	tab.Reload()
	if made := stack.Decode[struct{ Invites int }](t, p.owner.Get(t, p.api)).Invites; made != 3 || len(links) != 3 {
		t.Errorf("%d invitations were made, and %d shown", made, len(links))
	}

	p.owner.Post(t, p.api+"/close", "").Expect(t, http.StatusOK)
	tab.Fill("[name=count]", "3")
	tab.Follow("#invites .inline button")
	tab.Expect("[role=alert]", "an invitation would be of no use")
}

func save(tab *browser.Tab, field, value string) int {
	browser.Eval[bool](tab, `document.querySelector("#edit").open = true`)
	tab.Fill("#edit [name="+field+"]", value)
	return tab.Follow("#edit .primary")
}

func editsAreMerged(t *testing.T, b *browser.Browser, s *stack.Stack) {
	p := create(t, s.Client(), "")
	first := p.manage(t, b, s)
	second := first.OpenAnother()
	second.Visit(first.URL())
	save(first, "show_results", "owner")
	save(second, "title", "Worst language?")
	if status := save(first, "title", "Oldest language?"); status != http.StatusConflict {
		t.Errorf("a second title got %d", status)
	}
	if got := p.owner.Get(t, p.api).Body; !strings.Contains(got, `"show_results":"owner"`) || !strings.Contains(got, "Worst") {
		t.Errorf("the poll is %s", got)
	}
}

func buttonReopens(t *testing.T, b *browser.Browser, s *stack.Stack) {
	p := create(t, s.Client(), "")
	p.owner.Post(t, p.api+"/close", "").Expect(t, http.StatusOK)
	tab := p.manage(t, b, s)
	save(tab, "title", "Still closed?")
	tab.Expect("main", "stays closed until you reopen it")
	tab.Click(`button[popovertarget$="/reopen"]`)
	tab.Follow(`form[action$="/reopen"] button.danger`)
	tab.Expect("#results", "was reopened")
	p.vote(t, s.Client(), "0").Expect(t, http.StatusOK)
}

func viewersGetNoForm(t *testing.T, b *browser.Browser, s *stack.Stack) {
	owner := s.SignUp(t, "host@example.com")
	p := create(t, owner, "")
	workspace := stack.Decode[struct{ Workspace string }](t, owner.Get(t, p.api)).Workspace
	invitation := owner.Post(t, "/api/v1/invitations", `{"role": "viewer"}`).Expect(t, http.StatusCreated)
	tab := b.Open(t, browser.Profile{})
	tab.Visit(stack.Decode[struct{ URL string }](t, invitation).URL)
	tab.Fill("[name=email]", "viewer@example.com")
	tab.Fill("[name=password]", stack.Password)
	tab.Follow("#credentials button")
	for path, want := range map[string]int{"new": http.StatusForbidden, p.ID: http.StatusOK} {
		if status := tab.Visit(s.URL + "/app/w/" + workspace + "/polls/" + path); status != want || tab.Count("main form") > 0 {
			t.Errorf("a viewer gets %d and %d forms at %s", status, tab.Count("main form"), tab.URL())
		}
	}
}
