package access_test

import (
	"fmt"
	"testing"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/app/apptest"
	"waypost/control/internal/workspaces"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/store"
)

func apiKey(t *testing.T, s *apptest.Site, creator access.Actor, scope account.Scope) access.Credentials {
	t.Helper()
	in := workspaces.APIKeyInput{Name: "key", Scopes: []account.Scope{scope}, ExpiresAt: s.Now().Add(apptest.Day)}
	_, token, err := s.Workspaces.CreateAPIKey(t.Context(), creator, in)
	s.Must(err)
	return access.Credentials{Token: token}
}

func TestEachActorHasItsRightsInAWorkspace(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	owner := s.Team()
	key := func(creator access.Actor, scope account.Scope) access.Actor {
		actor, err := s.Access.Authenticate(ctx, apiKey(t, s, creator, scope))
		s.Must(err)
		return actor
	}
	const ok, forbidden, hidden, unknown = fault.Code(""), fault.Forbidden, fault.NotFound, fault.Unauthorized
	for _, c := range []struct {
		name                   string
		actor                  access.Actor
		view, edit, own, admin fault.Code
	}{
		{"an owner", owner, ok, ok, ok, forbidden},
		{"an owner who acts in another workspace", s.In(owner, owner.User.Workspace), ok, ok, ok, forbidden},
		{"an editor", s.Member(owner, account.Editor), ok, ok, forbidden, forbidden},
		{"a viewer", s.Member(owner, account.Viewer), ok, forbidden, forbidden, forbidden},
		{"an owner's write key", key(owner, account.Write), ok, ok, forbidden, forbidden},
		{"an owner's read key", key(owner, account.Read), ok, forbidden, forbidden, forbidden},
		{"an owner's key of another workspace", key(s.In(owner, owner.User.Workspace), account.Write), hidden, hidden, hidden, forbidden},
		{"another user", s.User(), hidden, hidden, hidden, forbidden},
		{"an administrator", s.Admin(), hidden, hidden, hidden, ok},
		{"an administrator's key", key(s.Admin(), account.Write), hidden, hidden, hidden, forbidden},
		{"a manage token", access.WithManageToken("wpm_x"), hidden, hidden, hidden, unknown},
		{"an anonymous caller", access.Actor{}, unknown, unknown, unknown, unknown},
	} {
		for role, want := range map[account.Role]fault.Code{account.Viewer: c.view, account.Editor: c.edit, account.Owner: c.own} {
			s.Expect(c.name+" as "+string(role), s.Access.Authorize(ctx, c.actor, access.Owner{Workspace: owner.Workspace}, role, "link"), want)
		}
		s.Expect(c.name+" as administrator", c.actor.NeedAdmin(), c.admin)
		if c.admin == ok {
			c.own = ok
		}
		s.Expect(c.name+" as owner or administrator", s.Access.AuthorizeOwnerOrAdmin(ctx, c.actor, owner.Workspace, "domain"), c.own)
	}
}

func TestAManageTokenOpensOnlyWhatItCameWith(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	owner, token, err := s.Access.NewOwner(ctx, access.Actor{}, true)
	s.Must(err)
	other, _, err := s.Access.NewOwner(ctx, access.Actor{}, true)
	s.Must(err)
	for name, c := range map[string]struct {
		owner access.Owner
		want  fault.Code
	}{
		"its own":               {owner, ""},
		"another token's":       {other, fault.NotFound},
		"its own, once claimed": {access.Owner{Workspace: "w", ManageHash: owner.ManageHash}, fault.NotFound},
	} {
		s.Expect(name, s.Access.Authorize(ctx, access.WithManageToken(token), c.owner, account.Editor, "link"), c.want)
	}
	_, _, err = s.Access.NewOwner(ctx, access.Actor{}, false)
	s.Expect("creating where that needs an account", err, fault.Unauthorized)
}

func TestAnAPIKeyFollowsItsCreatorsRoleAndExpires(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	owner := s.Team()
	editor := s.Member(owner, account.Editor)
	key := apiKey(t, s, editor, account.Write)
	s.Must(s.Workspaces.SetRole(ctx, owner, editor.User.ID, account.Viewer))
	actor, err := s.Access.Authenticate(ctx, key)
	s.Must(err)
	s.Expect("writing after the creator's demotion", actor.Need(account.Editor), fault.Forbidden)
	s.Expect("making keys with a key", actor.NeedLogin(), fault.Forbidden)
	s.Pass(apptest.Day)
	s.Expect("an expired key", apptest.Err(s.Access.Authenticate(ctx, key)), fault.Unauthorized)
}

func TestASessionEndsWithItsLogout(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	login, err := s.Access.StartSession(ctx, access.Actor{}, *s.User().User, account.ByPassword, func() error { return nil })
	s.Must(err)
	actor, err := s.Access.Authenticate(ctx, access.Credentials{Token: login.Token})
	s.Must(err)
	s.Must(s.Access.LogOut(ctx, actor))
	for _, token := range []string{login.Token, "wps_unknown", "wpk_unknown", "no prefix"} {
		s.Expect(token, apptest.Err(s.Access.Authenticate(ctx, access.Credentials{Token: token})), fault.Unauthorized)
	}
}

func TestRateLimitsCountEachSubjectApart(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	once := store.Rate{Count: 1, Per: time.Hour}
	for i, c := range []struct {
		on      bool
		subject string
		want    fault.Code
	}{{true, "a", ""}, {true, "a", fault.RateLimited}, {true, "b", ""}, {false, "a", ""}} {
		s.RateLimits = c.on
		s.Expect(fmt.Sprint("event ", i), s.Access.Limit(ctx, "test", c.subject, once), c.want)
	}
}
