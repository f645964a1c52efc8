package api_test

import (
	"testing"
	"time"

	"waypost/shared/fault"
)

func TestAKeyNeverGrantsMoreThanItsMakerHas(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		owner := w.admin(t)
		maker := w.member(t, owner, owner.Workspace, "editor")
		membership := "/api/v1/members/" + maker.ID
		key := apiKey(t, maker, owner.Workspace, "write")
		made := shorten(t, key, aliased(""))
		equal(t, "the workspace of the key's link", made.Workspace, owner.Workspace)

		refused(t, key.Get(t, shorten(t, maker.Client, aliased("")).api()), fault.NotFound, "")
		refused(t, key.Get(t, "/api/v1/links?workspace="+maker.Workspace), fault.NotFound, "")
		equal(t, "the workspaces that the key sees", len(read[list](t, key, "/api/v1/workspaces").Items), 1)
		refused(t, apiKey(t, owner, owner.Workspace, "write").Get(t, "/api/v1/admin/users"), fault.Forbidden, "")

		owner.Do(t, "PATCH", membership, `{"role":"viewer"}`).Expect(t, 204)
		refused(t, key.Do(t, "DELETE", made.api(), ""), fault.Forbidden, "")
		key.Get(t, made.api()).Expect(t, 200)
		owner.Do(t, "DELETE", membership, "").Expect(t, 204)
		refused(t, key.Get(t, made.api()), fault.Unauthorized, "")

		brief := owner.As(create(t, owner.Client, "/api/v1/keys", `{"name":"brief","scopes":["read"],"expires_at":"`+time.Now().Add(day).Format(time.RFC3339)+`"}`).Key)
		brief.Get(t, made.api()).Expect(t, 200)
		w.pass(2 * day)
		refused(t, brief.Get(t, made.api()), fault.Unauthorized, "")

		refused(t, owner.Post(t, "/api/v1/keys", `{"name":"x","scopes":["admin"]}`), fault.InvalidRequest, "scopes")
		for _, listed := range read[list](t, owner.Client, "/api/v1/keys").Items {
			equal(t, "a listed key's token", listed.Key, "")
		}
	})
}

func TestAWorkspaceKeepsAnOwner(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		founder := w.signUp(t, "")
		team := create(t, founder.Client, "/api/v1/workspaces", `{"name":"Team"}`).ID
		membership := func(p person) string { return "/api/v1/members/" + p.ID + "?workspace=" + team }
		refused(t, founder.Do(t, "DELETE", membership(founder), ""), fault.Conflict, "")
		refused(t, founder.Do(t, "PATCH", membership(founder), `{"role":"editor"}`), fault.Conflict, "")

		second, viewer := w.member(t, founder, team, "owner"), w.member(t, founder, team, "viewer")
		pending := create(t, founder.Client, "/api/v1/invitations?workspace="+team, `{"role":"owner"}`).Ticket
		second.Do(t, "DELETE", membership(founder), "").Expect(t, 204)
		refused(t, founder.Post(t, "/api/v1/invitations/accept", `{"ticket":"`+pending+`"}`), fault.NotFound, "ticket")
		viewer.Do(t, "DELETE", membership(viewer), "").Expect(t, 204)
		equal(t, "members left", len(read[list](t, second.Client, "/api/v1/members?workspace="+team).Items), 1)

		guest := w.member(t, founder, founder.Workspace, "owner")
		refused(t, guest.Do(t, "DELETE", "/api/v1/members/"+founder.ID+"?workspace="+founder.Workspace, ""), fault.Conflict, "")
	})
}

func TestADisabledOwnerDoesNotCountAsOne(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		admin, founder := w.admin(t), w.signUp(t, "")
		team := create(t, founder.Client, "/api/v1/workspaces", `{"name":"Team"}`).ID
		second, membership := w.member(t, founder, team, "owner"), "/api/v1/members/"+founder.ID+"?workspace="+team
		patch(t, admin.Client, second.account(), `{"disabled":true}`)
		contains(t, refused(t, founder.deleteAccount(t), fault.Conflict, ""), "not disabled")
		refused(t, founder.Do(t, "DELETE", membership, ""), fault.Conflict, "")
		refused(t, founder.Do(t, "PATCH", membership, `{"role":"editor"}`), fault.Conflict, "")
		patch(t, admin.Client, second.account(), `{"disabled":false}`)
		founder.deleteAccount(t).Expect(t, 204)
	})
}
