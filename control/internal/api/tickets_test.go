package api_test

import (
	"fmt"
	"testing"

	"waypost/e2e/stack"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/store"
)

func (p person) account() string { return "/api/v1/admin/users/" + p.ID }

func (w *world) resetWith(t *testing.T, ticket string) stack.Response {
	t.Helper()
	return w.stranger.Post(t, "/api/v1/auth/reset", `{"ticket":"`+ticket+`","password":"battery staple"}`)
}

func (p person) deleteAccount(t *testing.T) stack.Response {
	t.Helper()
	return p.Do(t, "DELETE", "/api/v1/me", `{"password":"`+password+`"}`)
}

func TestATicketEndsForGoodWithItsMakersRight(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		admin, user := w.admin(t), w.signUp(t, "")
		team := create(t, admin.Client, "/api/v1/workspaces", `{"name":"Team"}`).ID
		membership := func(p person) string { return "/api/v1/members/" + p.ID + "?workspace=" + team }
		for _, c := range []struct {
			name string
			// lose takes a right from the maker and, where that can be done, gives it back.
			lose                  func(maker person)
			endsAdmin, endsOwners bool
		}{
			{"demoted and promoted", func(maker person) {
				patch(t, admin.Client, maker.account(), `{"admin":false}`)
				patch(t, admin.Client, maker.account(), `{"admin":true}`)
			}, true, false},
			{"disabled and enabled", func(maker person) {
				patch(t, admin.Client, maker.account(), `{"disabled":true}`)
				patch(t, admin.Client, maker.account(), `{"disabled":false}`)
			}, true, true},
			{"made an editor and an owner", func(maker person) {
				admin.Do(t, "PATCH", membership(maker), `{"role":"editor"}`).Expect(t, 204)
				admin.Do(t, "PATCH", membership(maker), `{"role":"owner"}`).Expect(t, 204)
			}, false, true},
			{"removed and invited again", func(maker person) {
				admin.Do(t, "DELETE", membership(maker), "").Expect(t, 204)
				again := create(t, admin.Client, "/api/v1/invitations?workspace="+team, `{"role":"owner"}`).Ticket
				maker.Post(t, "/api/v1/invitations/accept", `{"ticket":"`+again+`"}`).Expect(t, 200)
			}, false, true},
			{"deleted", func(maker person) { maker.deleteAccount(t).Expect(t, 204) }, true, true},
			{"given the same rights again", func(maker person) {
				patch(t, admin.Client, maker.account(), `{"admin":true,"disabled":false}`)
				admin.Do(t, "PATCH", membership(maker), `{"role":"owner"}`).Expect(t, 204)
			}, false, false},
		} {
			maker := w.member(t, admin, team, "owner")
			patch(t, admin.Client, maker.account(), `{"admin":true}`)
			reset := create(t, maker.Client, user.account()+"/reset", "").Ticket
			signUp := create(t, maker.Client, "/api/v1/admin/invitations", "").Ticket
			join := create(t, maker.Client, "/api/v1/invitations?workspace="+team, `{"role":"viewer"}`).Ticket
			c.lose(maker)

			ended := func(ticket string) bool {
				email := fmt.Sprintf("invited%d@example.org", w.people.Add(1))
				return w.stranger.Post(t, "/api/v1/auth/signup", signupBody(email, ticket)).Status == 404
			}
			listed := len(read[list](t, admin.Client, "/api/v1/invitations?workspace="+team).Items)
			equal(t, c.name+": the invitation being off the list", listed == 0, c.endsOwners)
			equal(t, c.name+": the end of the invitation", ended(join), c.endsOwners)
			equal(t, c.name+": the end of the sign-up link", ended(signUp), c.endsAdmin)
			equal(t, c.name+": the end of the reset link", w.resetWith(t, reset).Status == 404, c.endsAdmin)
		}
	})
}

func TestAResetLinkOfTheFirstReleaseEndsWithAnyAdministrator(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		admin, second := w.admin(t), w.signUp(t, "")
		unattributed := func() string {
			made := create(t, admin.Client, second.account()+"/reset", "")
			_, err := w.stores.Tickets.Update(t.Context(), made.ID, func(ticket *account.Ticket) error { ticket.Maker = ""; return nil })
			stack.Must(t, err)
			return made.Ticket
		}
		w.resetWith(t, unattributed()).Expect(t, 200)
		ticket := unattributed()
		patch(t, admin.Client, second.account(), `{"admin":true}`)
		patch(t, admin.Client, second.account(), `{"admin":false}`)
		refused(t, w.resetWith(t, ticket), fault.NotFound, "ticket")
	})
}

func TestARefusedResetChangesNothing(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		admin, user := w.admin(t), w.signUp(t, "")
		ticket := create(t, admin.Client, user.account()+"/reset", "").Ticket
		patch(t, admin.Client, user.account(), `{"disabled":true}`)
		refused(t, w.resetWith(t, ticket), fault.Forbidden, "")
		patch(t, admin.Client, user.account(), `{"disabled":false}`)
		w.logIn(t, user.Email, password).Expect(t, 200)
		w.resetWith(t, ticket).Expect(t, 200)
	})
}

func TestAnInvitationToAFullWorkspaceMakesNoAccount(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		owner := w.signUp(t, "")
		ticket := create(t, owner.Client, "/api/v1/invitations", `{"role":"viewer"}`).Ticket
		for i := range 499 {
			stack.Must(t, w.stores.Members.Insert(t.Context(), account.Member{Workspace: owner.Workspace, User: fmt.Sprint(i), Role: account.Viewer}))
		}
		const email = "late@example.org"
		contains(t, refused(t, w.stranger.Post(t, "/api/v1/auth/signup", signupBody(email, ticket)), fault.Conflict, ""), "500")
		refused(t, w.logIn(t, email, password), fault.Unauthorized, "")
		workspaces, err := w.stores.Workspaces.All(t.Context(), store.Where{})
		stack.Must(t, err)
		equal(t, "the workspaces", len(workspaces), 1)

		stack.Must(t, w.stores.Members.Delete(t.Context(), account.MemberID(owner.Workspace, "0")))
		w.stranger.Post(t, "/api/v1/auth/signup", signupBody(email, ticket)).Expect(t, 201)
	})
}
