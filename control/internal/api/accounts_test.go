package api_test

import (
	"fmt"
	"net/http"
	"testing"

	"waypost/control/internal/config"
	"waypost/e2e/stack"
	"waypost/shared/fault"
	"waypost/shared/store"
)

func signupBody(email, ticket string) string {
	return fmt.Sprintf(`{"email":%q,"password":%q,"ticket":%q}`, email, password, ticket)
}

func TestSessionsStartAndEnd(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		first := w.personOf(t, w.stranger.Post(t, "/api/v1/auth/signup", signupBody(" Someone@Example.org ", "")).Expect(t, 201))
		equal(t, "the address", first.Email, "someone@example.org")
		refused(t, w.stranger.Post(t, "/api/v1/auth/signup", signupBody("SOMEONE@example.org", "")), fault.Conflict, "email")
		refused(t, w.stranger.Post(t, "/api/v1/auth/signup", signupBody("A <a@example.org>", "")), fault.InvalidRequest, "email")
		refused(t, w.stranger.Post(t, "/api/v1/auth/signup", `{"email":"b@example.org","password":"short"}`), fault.InvalidRequest, "password")
		workspaces, err := w.stores.Workspaces.All(t.Context(), store.Where{})
		stack.Must(t, err)
		equal(t, "workspaces after refused sign-ups", len(workspaces), 1)

		login := w.logIn(t, "someone@EXAMPLE.org", password).Expect(t, 200)
		second := w.personOf(t, login)
		cookie, err := http.ParseSetCookie(login.Header.Get("Set-Cookie"))
		stack.Must(t, err)
		if !cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteLaxMode || cookie.Value != second.Client.Token {
			t.Errorf("the cookie is %v", cookie)
		}

		second.Post(t, "/api/v1/me/password", `{"current_password":"`+password+`","new_password":"battery staple"}`).Expect(t, 204)
		refused(t, first.Get(t, "/api/v1/me"), fault.Unauthorized, "")
		refused(t, w.logIn(t, first.Email, password), fault.Unauthorized, "")
		w.logIn(t, first.Email, "battery staple").Expect(t, 200)
		contains(t, second.Post(t, "/api/v1/auth/logout", "").Expect(t, 204).Header.Get("Set-Cookie"), "Max-Age=0")
		refused(t, second.Get(t, "/api/v1/me"), fault.Unauthorized, "")
	})
}

func TestAnotherSiteCannotUseTheCookie(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		owner := w.signUp(t, "")
		browser := w.stranger.With("Cookie", "waypost_session="+owner.Client.Token)
		equal(t, "the workspace", shorten(t, browser.With("Sec-Fetch-Site", "same-origin"), aliased("ours")).Workspace, owner.Workspace)
		for _, h := range [][2]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "https://other.example"}} {
			foreign := browser.With(h[0], h[1])
			refused(t, foreign.Post(t, "/createURL", "url=example.com"), fault.Forbidden, "")
			refused(t, foreign.Do(t, "DELETE", "/ours", ""), fault.Forbidden, "")
			refused(t, w.stranger.With(h[0], h[1]).Post(t, "/api/v1/auth/login", `{"email":"a@example.org","password":"x"}`), fault.Forbidden, "")
			equal(t, "a poll made from another site is a stranger's", create(t, foreign, "/api/v1/polls", newPoll).ManageToken != "", true)
			shorten(t, foreign.As(owner.Client.Token), aliased(""))
		}
		owner.Post(t, "/api/v1/auth/logout", "").Expect(t, 204)
		equal(t, "the workspace of a link made with a dead cookie", shorten(t, browser, aliased("")).Workspace, "")
		refused(t, owner.Post(t, "/createURL", aliased("")), fault.Unauthorized, "")
	})
}

func TestFloodsAreRefusedAndRevealNoAccount(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		known := w.signUp(t, "").Email
		equal(t, "the answer for an unknown address", w.logIn(t, "nobody@example.org", "wrong").Body, w.logIn(t, known, "wrong").Body)
		flooder := w.stranger.With(addressHeader, "192.0.2.1")
		for _, email := range []string{known, "nobody@example.org"} {
			guess := fmt.Sprintf(`{"email":%q,"password":"wrong"}`, email)
			if counts := atOnce(t, 100, flooder, "/api/v1/auth/login", func(int) string { return guess }); counts[401] > 11 || counts[401]+counts[429] != 100 {
				t.Errorf("the answers to a flood for %s are %v", email, counts)
			}
		}
		last := flooder.Post(t, "/api/v1/auth/login", fmt.Sprintf(`{"email":%q,"password":%q}`, known, password))
		refused(t, last, fault.RateLimited, "")
		equal(t, "an empty Retry-After", last.Header.Get("Retry-After") == "", false)
		w.logIn(t, known, password).Expect(t, 200) // the account's owner, elsewhere

		for path, body := range map[string]string{"/createURL": `{}`, "/api/v1/auth/signup": signupBody("", ""), "/api/v1/reports": `{"key":"none","reason":"x"}`} {
			if counts := atOnce(t, 150, flooder, path, func(int) string { return body }); counts[429] == 0 {
				t.Errorf("the answers to a flood of %s are %v", path, counts)
			}
		}
	}, func(s *config.Settings) { s.RateLimits = true })
}

func TestTicketsWorkOnceAndExpire(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		signUp := func(ticket string) stack.Response {
			return w.stranger.Post(t, "/api/v1/auth/signup", signupBody("late@example.org", ticket))
		}
		refused(t, signUp(""), fault.Forbidden, "")
		earlierStart := w.setupTicket(t)
		admin := w.admin(t)
		equal(t, "the first user being an administrator", admin.Admin, true)
		equal(t, "the setup link once there is an administrator", w.setupTicket(t), "")
		refused(t, signUp(earlierStart), fault.NotFound, "ticket")

		invite := func() string { return create(t, admin.Client, "/api/v1/admin/invitations", "").Ticket }
		ticket := invite()
		refused(t, w.stranger.Post(t, "/api/v1/auth/signup", signupBody(admin.Email, ticket)), fault.Conflict, "email")
		counts := atOnce(t, 5, w.stranger, "/api/v1/auth/signup", func(i int) string { return signupBody(fmt.Sprintf("racer%d@example.org", i), ticket) })
		equal(t, "the answers for one ticket", fmt.Sprint(counts), "map[201:1 404:4]")

		user := w.signUp(t, invite())
		equal(t, "an invited user being an administrator", user.Admin, false)
		toJoin := create(t, user.Client, "/api/v1/invitations", `{"role":"editor"}`).Ticket
		refused(t, signUp(toJoin), fault.Forbidden, "")
		equal(t, "the workspace joined", stack.Decode[thing](t, admin.Post(t, "/api/v1/invitations/accept", `{"ticket":"`+toJoin+`"}`).Expect(t, 200)).Workspace, user.Workspace)

		resetTicket := create(t, admin.Client, "/api/v1/admin/users/"+user.ID+"/reset", "").Ticket
		refused(t, signUp(resetTicket), fault.NotFound, "ticket")
		reset := `{"ticket":"` + resetTicket + `","password":"battery staple"}`
		equal(t, "the user reset", w.personOf(t, w.stranger.Post(t, "/api/v1/auth/reset", reset).Expect(t, 200)).ID, user.ID)
		refused(t, w.stranger.Post(t, "/api/v1/auth/reset", reset), fault.NotFound, "ticket")
		refused(t, user.Get(t, "/api/v1/me"), fault.Unauthorized, "")

		ticket = invite()
		w.pass(8 * day)
		refused(t, signUp(ticket), fault.NotFound, "ticket")
		w.runJob(t, "expire_tickets")
		left, err := w.stores.Tickets.All(t.Context(), store.Where{})
		stack.Must(t, err)
		equal(t, "tickets left", len(left), 0)
	}, func(s *config.Settings) { s.Signup = config.SignupInvite })
}

func TestDeletingAnAccountDeletesItsData(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		leaver := w.signUp(t, "")
		own, poll, key := shorten(t, leaver.Client, aliased("own")), create(t, leaver.Client, "/api/v1/polls", newPoll), apiKey(t, leaver, leaver.Workspace, "read")
		addClicks(t, w, own, "DE")
		team := create(t, leaver.Client, "/api/v1/workspaces", `{"name":"Team"}`).ID
		shared := create(t, leaver.Client, "/api/v1/links?workspace="+team, aliased("shared"))
		heir := w.member(t, leaver, team, "editor")

		confirm := `{"password":"` + password + `"}`
		contains(t, refused(t, leaver.Do(t, "DELETE", "/api/v1/me", confirm), fault.Conflict, ""), "Team")
		leaver.Get(t, own.api()).Expect(t, 200)
		leaver.Do(t, "PATCH", "/api/v1/members/"+heir.ID+"?workspace="+team, `{"role":"owner"}`).Expect(t, 204)
		leaver.Do(t, "DELETE", "/api/v1/me", confirm).Expect(t, 204)

		for _, dead := range []stack.Response{leaver.Get(t, "/api/v1/me"), key.Get(t, "/api/v1/me"), w.logIn(t, leaver.Email, password)} {
			refused(t, dead, fault.Unauthorized, "")
		}
		_, linkErr := w.stores.Links.Get(t.Context(), own.ID)
		_, pollErr := w.stores.Polls.Get(t.Context(), poll.ID)
		_, workspaceErr := w.stores.Workspaces.Get(t.Context(), leaver.Workspace)
		equal(t, "the lookups", [3]error{linkErr, pollErr, workspaceErr}, [3]error{store.ErrNotFound, store.ErrNotFound, store.ErrNotFound})
		totals, err := w.stores.Analytics.Totals(t.Context(), []string{own.ID})
		stack.Must(t, err)
		equal(t, "the clicks left", totals[0], 0)
		refused(t, heir.Post(t, "/createURL", aliased("own")), fault.AliasTaken, "alias")

		heir.Get(t, shared.api()).Expect(t, 200)
		heir.Do(t, "DELETE", "/api/v1/workspaces/"+team, "").Expect(t, 204)
		equal(t, "the heir's workspaces", len(read[list](t, heir.Client, "/api/v1/workspaces").Items), 1)
	})
}

func TestADeletedAccountsAddressNamesNoWorkspace(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		leaver := w.signUp(t, "")
		heir := w.member(t, leaver, leaver.Workspace, "owner")
		leaver.Do(t, "DELETE", "/api/v1/me", `{"password":"`+password+`"}`).Expect(t, 204)
		contains(t, heir.Get(t, "/api/v1/workspaces").Body, `"id":"`+leaver.Workspace+`","name":"Workspace"`)
	})
}

func TestTheOnlyAdministratorCannotDeleteTheirAccount(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		admin, heir := w.admin(t), w.signUp(t, "")
		patch(t, admin.Client, heir.account(), `{"admin":true,"disabled":true}`)
		contains(t, refused(t, admin.deleteAccount(t), fault.Conflict, ""), "only administrator")
		patch(t, admin.Client, heir.account(), `{"disabled":false}`)
		admin.deleteAccount(t).Expect(t, 204)
	})
}

func TestOnlyWrongPasswordsCountAgainstTheLoginLimit(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		user := w.signUp(t, "")
		for range 11 {
			w.logIn(t, user.Email, password).Expect(t, 200)
		}
		// The allowance grows back meanwhile, so a slow machine takes more than ten.
		var wrong int
		for ; wrong < 30 && w.logIn(t, user.Email, "wrong").Status == 401; wrong++ {
			if wrong < 9 {
				w.logIn(t, user.Email, password).Expect(t, 200)
			}
		}
		if wrong < 10 || wrong == 30 {
			t.Errorf("%d wrong passwords were checked, want 10", wrong)
		}
	}, func(s *config.Settings) { s.RateLimits = true })
}

func TestAProfilesTimeZoneIsTypedInAnyCase(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		user := w.signUp(t, "")
		contains(t, user.Do(t, "PATCH", "/api/v1/me", `{"time_zone":"asia/tokyo"}`).Expect(t, 200).Body, `"time_zone":"Asia/Tokyo"`)
		for _, zone := range []string{"Local", "Asia/Nowhere"} {
			refused(t, user.Do(t, "PATCH", "/api/v1/me", `{"time_zone":"`+zone+`"}`), fault.InvalidRequest, "time_zone")
		}
	})
}
