package api_test

import (
	"net/url"
	"testing"

	"waypost/e2e/stack"
	"waypost/shared/fault"
)

func TestEachBlockHasItsOwnCause(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		admin, owner := w.admin(t), w.signUp(t, "")
		bad, good, poll := shorten(t, owner.Client, aliased("bad")), shorten(t, owner.Client, aliased("good")), create(t, owner.Client, "/api/v1/polls", newPoll)
		expect := func(when, want string) {
			t.Helper()
			status := func(path string) string { return read[thing](t, owner.Client, path).Status }
			equal(t, "the statuses "+when, status(bad.api())+" "+status(good.api())+" "+status("/api/v1/polls/"+poll.ID), want)
		}
		block := func(kind, id, on string) {
			admin.Do(t, "PATCH", "/api/v1/admin/"+kind+"/"+id, `{"blocked":`+on+`}`).Expect(t, 204)
		}
		block("links", bad.ID, "true")
		block("polls", poll.ID, "true")
		patch(t, admin.Client, owner.account(), `{"content_blocked":true}`)
		block("links", good.ID, "false")
		patch(t, owner.Client, good.api(), `{"title":"Sent back as it was read","blocked":true}`)
		expect("under the account's block", "blocked blocked blocked")

		answer := admin.Do(t, "PATCH", owner.account(), `{"content_blocked":false}`).Expect(t, 200)
		expect("after it", "blocked active blocked")
		contains(t, answer.Body, `"still_blocked":2`)
		patch(t, admin.Client, owner.account(), `{"content_blocked":false,"lift_direct_blocks":true}`)
		expect("without any block", "active active open")
	})
}

func TestAnAccountsBlockListsTheSharedWorkspacesThatItLeft(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		admin, spammer := w.admin(t), w.signUp(t, "")
		team := create(t, spammer.Client, "/api/v1/workspaces", `{"name":"Team"}`).ID
		accomplice, colleague := w.member(t, spammer, spammer.Workspace, "owner"), w.member(t, spammer, team, "owner")
		own, shared := shorten(t, spammer.Client, aliased("own")), create(t, spammer.Client, "/api/v1/links?workspace="+team, aliased("shared"))
		statuses := func() string {
			return read[thing](t, accomplice.Client, own.api()).Status + " " + read[thing](t, colleague.Client, shared.api()).Status
		}

		answer := admin.Do(t, "PATCH", spammer.account(), `{"content_blocked":true}`).Expect(t, 200)
		equal(t, "the statuses", statuses(), "blocked active")
		contains(t, answer.Body, `"workspaces_left":[{"id":"`+team+`"`)
		contains(t, answer.Body, colleague.Email)

		refused(t, admin.Do(t, "PATCH", spammer.account(), `{"content_blocked":true,"block_workspaces":["`+admin.Workspace+`"]}`), fault.InvalidRequest, "block_workspaces")
		patch(t, admin.Client, spammer.account(), `{"content_blocked":true,"block_workspaces":["`+team+`"]}`)
		equal(t, "the statuses with the team blocked", statuses(), "blocked blocked")

		colleague.Do(t, "DELETE", "/api/v1/members/"+spammer.ID+"?workspace="+team, "").Expect(t, 204)
		patch(t, admin.Client, spammer.account(), `{"content_blocked":false}`)
		equal(t, "the statuses after the unblock", statuses(), "active active")
	})
}

func TestALookUpFindsOnlyThisServersLinks(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		admin := w.admin(t)
		lookUp := func(address string) stack.Response {
			return admin.Get(t, "/api/v1/admin/lookup?url="+url.QueryEscape(address))
		}
		ours := shorten(t, admin.Client, aliased("x"))
		for _, address := range []string{"bit.ly/x", "https://go.example.net:8443/x"} {
			contains(t, refused(t, lookUp(address), fault.NotFound, ""), "not one of this server's domains")
		}
		refused(t, w.stranger.Post(t, "/api/v1/reports", `{"domain":"bit.ly","key":"x","reason":"Spam"}`), fault.NotFound, "")
		create(t, admin.Client, "/api/v1/admin/blocked-hosts", `{"host":"example.com"}`)
		for _, address := range []string{ours.ShortURL, "go.example.net/x+"} {
			found := lookUp(address).Expect(t, 200)
			contains(t, found.Body, ours.ID)
			contains(t, found.Body, `"blocked_hosts":["example.com"]`)
		}
	})
}

func TestADomainThatTheFirstReleaseRemovedIsFoundByItsLinks(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		admin := w.admin(t)
		create(t, admin.Client, "/api/v1/domains", `{"host":"old.example"}`)
		shorten(t, admin.Client, `{"url":"example.com","alias":"menu","domain":"old.example"}`)
		stack.Must(t, w.stores.Domains.Delete(t.Context(), "old.example"))
		w.runJob(t, "find_former_domains")
		record, err := w.stores.Domains.Get(t.Context(), "old.example")
		stack.Must(t, err)
		equal(t, "its workspace", record.Workspace, "")
	})
}

func TestAnAdministratorsEditOfALinkKeepsItsAccountsBlock(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		admin, owner := w.admin(t), w.signUp(t, "")
		invitation := create(t, owner.Client, "/api/v1/invitations", `{"role":"editor"}`).Ticket
		admin.Post(t, "/api/v1/invitations/accept", `{"ticket":"`+invitation+`"}`).Expect(t, 200)
		l := shorten(t, owner.Client, aliased(""))
		patch(t, admin.Client, owner.account(), `{"content_blocked":true}`)
		equal(t, "the status", patch(t, admin.Client, l.api(), `{"title":"x","blocked":false}`).Status, "blocked")
	})
}
