package polls

import (
	"net/http"
	"strings"
	"testing"

	"waypost/e2e/stack"
)

func streamsEndWithTheRight(t *testing.T, s *stack.Stack) {
	member := s.SignUp(t, "watcher@example.com")
	claimed := create(t, s.Client(), `"show_results": "owner"`)
	for _, step := range []struct {
		poll ballotBox
		end  func()
	}{
		{claimed, func() {
			member.Post(t, claimed.api+"/claim", `{"manage_token": "`+claimed.ManageToken+`"}`).Expect(t, http.StatusOK)
		}},
		{create(t, member, `"show_results": "owner"`), func() {
			member.Post(t, "/api/v1/auth/logout", "").Expect(t, http.StatusNoContent)
		}},
	} {
		p := step.poll
		watching := p.watch(t, p.owner)
		watching.until(t, 0)
		step.end()
		stack.Eventually(t, func() error { return p.owner.Get(t, p.api+"/results").Is(http.StatusForbidden) })
		p.vote(t, s.Client(), "0").Expect(t, http.StatusOK)
		if r, open := watching.next(t); open {
			t.Errorf("after the right had ended, the stream gave %+v", r)
		}
	}
}

func ownersBrowserSees(t *testing.T, s *stack.Stack) {
	c := s.Client()
	p := create(t, c, `"show_results": "after_close"`)
	browser := c
	for _, line := range c.Get(t, "/_/manage/polls/"+p.ID+"?token="+p.ManageToken).Header.Values("Set-Cookie") {
		if cookie, err := http.ParseSetCookie(line); err == nil && cookie.Path == "/"+p.ID {
			browser = c.With("Cookie", cookie.Name+"="+cookie.Value)
		}
	}
	browser.Get(t, "/"+p.ID+"/results").Expect(t, http.StatusOK)
	browser.Get(t, "/"+create(t, c, `"show_results": "owner"`).ID+"/results").Expect(t, http.StatusForbidden)

	stream := "/" + p.ID + "/live?projected=1"
	if page := browser.Get(t, "/"+p.ID+"/present").Expect(t, http.StatusForbidden).Body; !strings.Contains(page, stream) {
		t.Errorf("the projector does not follow %s:\n%s", stream, page)
	}
	browser.Do(t, http.MethodHead, stream, "").Expect(t, http.StatusForbidden)
}

func formChangesBack(t *testing.T, s *stack.Stack) {
	p := create(t, s.Client(), `"allow_change": true`)
	voter := withCookies(s.Client(), s.Client().Get(t, "/"+p.ID))
	for _, option := range []string{"0", "1", "0", "0"} {
		voter.Post(t, "/"+p.ID, "nonce=same&option="+option).Expect(t, http.StatusSeeOther)
	}
	p.expectVotes(t, 1, 0, 0)
}
