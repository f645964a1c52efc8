package workspaces_test

import (
	"testing"

	"waypost/control/internal/access"
	"waypost/control/internal/app/apptest"
	"waypost/control/internal/workspaces"
	"waypost/shared/account"
	"waypost/shared/fault"
)

func TestAWorkspaceAlwaysKeepsAnOwner(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	owner, user := s.Team(), s.User()
	editor, viewer, coOwner := s.Member(owner, account.Editor), s.Member(owner, account.Viewer), s.Member(user, account.Owner)
	remove := func(actor, member access.Actor) error { return s.Workspaces.RemoveMember(ctx, actor, member.User.ID) }
	setRole := func(actor, member access.Actor, role account.Role) error {
		return s.Workspaces.SetRole(ctx, actor, member.User.ID, role)
	}

	s.Expect("the only owner leaves", remove(owner, owner), fault.Conflict)
	s.Expect("the only owner steps down", setRole(owner, owner, account.Editor), fault.Conflict)
	s.Expect("an editor removes a viewer", remove(editor, viewer), fault.Forbidden)
	s.Expect("an editor promotes themselves", setRole(editor, editor, account.Owner), fault.Forbidden)
	s.Expect("an unknown role", setRole(owner, editor, "boss"), fault.InvalidRequest)
	s.Expect("a viewer leaves", remove(viewer, viewer), "")
	s.Expect("an editor is promoted", setRole(owner, editor, account.Owner), "")
	s.Expect("one of two owners leaves", remove(owner, owner), "")
	s.Expect("a user is removed from their own workspace", remove(coOwner, user), fault.Conflict)
	s.Expect("a user's own workspace is deleted", s.Workspaces.Delete(ctx, user, user.Workspace), fault.Conflict)
}

func TestAnInvitationAdmitsOneNewMember(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	owner, guest := s.Team(), s.User()
	s.Expect("an editor invites", apptest.Err(s.Workspaces.Invite(ctx, s.Member(owner, account.Editor), account.Viewer, "")), fault.Forbidden)
	issued, err := s.Workspaces.Invite(ctx, owner, account.Editor, "")
	s.Must(err)
	for _, c := range []struct {
		name  string
		actor access.Actor
		want  fault.Code
	}{
		{"an anonymous caller", access.Actor{}, fault.Unauthorized},
		{"a member", owner, fault.Conflict},
		{"the guest", guest, ""},
		{"a second guest", s.User(), fault.NotFound},
	} {
		s.Expect(c.name, apptest.Err(s.Workspaces.AcceptInvitation(ctx, c.actor, issued.Token)), c.want)
	}
	if role := s.In(guest, owner.Workspace).Role; role != account.Editor {
		t.Errorf("the guest is %s, want editor", role)
	}
}

func TestANewAPIKeyIsChecked(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	viewer, read := s.Member(s.Team(), account.Viewer), []account.Scope{account.Read}
	for name, c := range map[string]struct {
		in   workspaces.APIKeyInput
		want fault.Code
	}{
		"a read key":           {workspaces.APIKeyInput{Name: "k", Scopes: read}, ""},
		"a viewer's write key": {workspaces.APIKeyInput{Name: "k", Scopes: []account.Scope{account.Write}}, fault.Forbidden},
		"no name":              {workspaces.APIKeyInput{Name: " ", Scopes: read}, fault.InvalidRequest},
		"no scope":             {workspaces.APIKeyInput{Name: "k"}, fault.InvalidRequest},
		"an unknown scope":     {workspaces.APIKeyInput{Name: "k", Scopes: []account.Scope{"admin"}}, fault.InvalidRequest},
		"a past expiry":        {workspaces.APIKeyInput{Name: "k", Scopes: read, ExpiresAt: s.Now()}, fault.InvalidRequest},
	} {
		_, _, err := s.Workspaces.CreateAPIKey(ctx, viewer, c.in)
		s.Expect(name, err, c.want)
	}
}

func TestAPIKeysBelongToTheirCreatorsAndTheOwners(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	owner := s.Team()
	editor := s.Member(owner, account.Editor)
	create := func(actor access.Actor) string {
		key, _, err := s.Workspaces.CreateAPIKey(ctx, actor, workspaces.APIKeyInput{Name: "k", Scopes: []account.Scope{account.Read}})
		s.Must(err)
		return key.ID
	}
	expectKeys := func(actor access.Actor, want int) {
		t.Helper()
		if keys, err := s.Workspaces.APIKeys(ctx, actor); len(keys) != want || err != nil {
			t.Errorf("the %s sees %d keys, %v; want %d", actor.Role, len(keys), err, want)
		}
	}
	owners, first, second, _ := create(owner), create(editor), create(editor), create(editor)
	expectKeys(owner, 4)
	expectKeys(editor, 3)
	s.Expect("an editor revokes an owner's", s.Workspaces.DeleteAPIKey(ctx, editor, owners), fault.Forbidden)
	s.Expect("an editor revokes their own", s.Workspaces.DeleteAPIKey(ctx, editor, first), "")
	s.Expect("an owner revokes an editor's", s.Workspaces.DeleteAPIKey(ctx, owner, second), "")
	s.Must(s.Workspaces.RemoveMember(ctx, owner, editor.User.ID))
	expectKeys(owner, 1)
}
