package links_test

import (
	"slices"
	"testing"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/app/apptest"
	"waypost/control/internal/input"
	"waypost/control/internal/links"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
)

func aliased(alias string) links.Input {
	return links.Input{URL: input.Set("https://example.com/"), Alias: alias}
}

func TestWhoMayReuseAKey(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	owner, other, admin := s.User(), s.User(), s.Admin()
	s.Link(owner, "live")
	s.Must(s.Links.Delete(ctx, owner, s.Link(owner, "deleted").ID, ""))
	s.Must(apptest.Err(s.Links.Edit(ctx, owner, s.Link(owner, "renamed").ID, links.Input{Alias: "new"})))
	blocked, anonymous := s.Link(owner, "blocked"), s.Link(access.Actor{}, "anonymous")
	s.Must(s.Links.Block(ctx, admin, blocked.ID, true))
	s.Must(s.Links.Delete(ctx, owner, blocked.ID, ""))
	s.Must(s.Links.Delete(ctx, access.WithManageToken(anonymous.ManageToken), anonymous.ID, ""))

	for _, c := range []struct {
		alias            string
		byOther, byOwner fault.Code
	}{
		{"live", fault.AliasTaken, fault.AliasTaken},
		{"LIVE", fault.AliasTaken, ""},
		{"deleted", fault.AliasTaken, ""},
		{"renamed", fault.AliasTaken, ""},
		{"blocked", fault.AliasTaken, fault.AliasTaken},
		{"anonymous", "", fault.AliasTaken},
	} {
		s.Expect(c.alias+" by another workspace", apptest.Err(s.Links.Create(ctx, other, aliased(c.alias))), c.byOther)
		s.Expect(c.alias+" by the owner", apptest.Err(s.Links.Create(ctx, owner, aliased(c.alias))), c.byOwner)
	}
}

func TestOnlyAWorkspacesLinkMayOutlastTheDefaultLifetime(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	user := s.User()
	for name, c := range map[string]struct {
		expiry          input.Expiry
		anonymous, user fault.Code
	}{
		"the default":       {input.Expiry{}, "", ""},
		"the lifetime":      {input.Expiry{In: "365d"}, "", ""},
		"a day longer":      {input.Expiry{In: "366d"}, fault.Forbidden, ""},
		"never":             {input.Expiry{At: input.Set(time.Time{})}, fault.Forbidden, ""},
		"now":               {input.Expiry{At: input.Set(s.Now())}, fault.InvalidRequest, fault.InvalidRequest},
		"a time and a span": {input.Expiry{At: input.Set(time.Time{}), In: "1d"}, fault.InvalidRequest, fault.InvalidRequest},
	} {
		in := aliased("")
		in.Expiry = c.expiry
		s.Expect(name+" without an account", apptest.Err(s.Links.Create(ctx, access.Actor{}, in)), c.anonymous)
		s.Expect(name+" with one", apptest.Err(s.Links.Create(ctx, user, in)), c.user)
	}
}

func TestAClaimMovesALinkAndEndsItsToken(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	user, l := s.User(), s.Link(access.Actor{}, "")
	s.Expect("with another link's token", apptest.Err(s.Links.Claim(ctx, user, l.ID, s.Link(access.Actor{}, "").ManageToken)), fault.NotFound)
	s.Expect("by a viewer", apptest.Err(s.Links.Claim(ctx, s.Member(user, account.Viewer), l.ID, l.ManageToken)), fault.Forbidden)
	s.Must(apptest.Err(s.Links.Claim(ctx, user, l.ID, l.ManageToken)))
	s.Expect("reading it as the user", apptest.Err(s.Links.Get(ctx, user, l.ID)), "")
	s.Expect("reading it with the token", apptest.Err(s.Links.Get(ctx, access.WithManageToken(l.ManageToken), l.ID)), fault.NotFound)
	s.Expect("claiming it again", apptest.Err(s.Links.Claim(ctx, s.User(), l.ID, l.ManageToken)), fault.NotFound)
}

func TestAConditionalChangeNeedsTheCurrentRevision(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	user := s.User()
	l := s.Link(user, "")
	in := links.Input{Title: input.Set("New"), IfMatch: input.IfMatch(input.ETag(l.Revision))}
	edited, err := s.Links.Edit(ctx, user, l.ID, in)
	s.Must(err)
	s.Expect("a second edit", apptest.Err(s.Links.Edit(ctx, user, l.ID, in)), fault.ChangedMeanwhile)
	s.Expect("a deletion of the old revision", s.Links.Delete(ctx, user, l.ID, in.IfMatch), fault.ChangedMeanwhile)
	s.Expect("a deletion of the new one", s.Links.Delete(ctx, user, l.ID, input.IfMatch("W/"+input.ETag(edited.Revision))), "")
}

func TestABlockOutranksALinksOtherStatuses(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	user, admin := s.User(), s.Admin()
	l := s.Link(user, "")
	for _, step := range []struct {
		change func()
		want   links.Status
	}{
		{func() {}, links.Active},
		{func() { s.Pass(365 * apptest.Day) }, links.Expired},
		{func() { s.Must(s.Links.Block(ctx, admin, l.ID, true)) }, links.Blocked},
		{func() { s.Must(s.Links.Block(ctx, admin, l.ID, false)) }, links.Expired},
		{func() { s.Must(apptest.Err(s.Abuse.BlockHost(ctx, admin, "example.com", ""))) }, links.Blocked},
	} {
		step.change()
		if got, err := s.Links.Get(ctx, user, l.ID); got.Status != step.want || err != nil {
			t.Errorf("the link is %s, %v; want %s", got.Status, err, step.want)
		}
	}
}

func TestTypedTagsTakeTheWorkspacesSpelling(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	user, in := s.User(), aliased("")
	in.Tags = input.Set([]string{"Spring Sale", "news"})
	s.Must(apptest.Err(s.Links.Create(ctx, user, in)))
	got, err := s.Links.SpellTags(ctx, user, &link.Link{}, []string{"spring sale", "NEWS", "News", "Other"})
	if want := []string{"Spring Sale", "news", "Other"}; !slices.Equal(got, want) || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
