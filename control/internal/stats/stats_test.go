package stats_test

import (
	"net/url"
	"testing"

	"waypost/control/internal/access"
	"waypost/control/internal/app/apptest"
	"waypost/shared/account"
	"waypost/shared/fault"
)

func TestStatisticsAreForTheMembersOfALinksWorkspace(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	owner := s.User()
	l, anonymous := s.Link(owner, ""), s.Link(access.Actor{}, "")
	for _, c := range []struct {
		name  string
		actor access.Actor
		link  string
		want  fault.Code
	}{
		{"a viewer", s.Member(owner, account.Viewer), l.ID, ""},
		{"another user", s.User(), l.ID, fault.NotFound},
		{"an anonymous caller", access.Actor{}, "", fault.Unauthorized},
		{"a manage token", access.WithManageToken(anonymous.ManageToken), anonymous.ID, fault.Forbidden},
	} {
		s.Expect(c.name, apptest.Err(s.Stats.Get(ctx, c.actor, c.link, nil)), c.want)
	}
}

func TestTheUsersTimeZoneIsTheDefault(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	user := s.User()
	s.Must(apptest.Err(s.Accounts.SetTimeZone(ctx, user, "Asia/Kolkata")))
	for asked, want := range map[string]string{"": "Asia/Kolkata", "Europe/Berlin": "Europe/Berlin"} {
		got, err := s.Stats.Get(ctx, s.In(user, user.Workspace), "", url.Values{"tz": {asked}})
		if s.Must(err); got.Query.Zone.String() != want {
			t.Errorf("asked for %q, got %s, want %s", asked, got.Query.Zone, want)
		}
	}
}

func TestAFilterRevealsNoLinkOfAnotherWorkspace(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	user := s.User()
	for id, want := range map[string]string{s.Link(user, "mine").ID: "https://short.example/mine", s.Link(s.User(), "theirs").ID: ""} {
		got, err := s.Stats.Get(ctx, user, "", url.Values{"link": {id}})
		if got.ShortURLs[id] != want || err != nil {
			t.Errorf("got %v, %v; want %q", got.ShortURLs, err, want)
		}
	}
}
