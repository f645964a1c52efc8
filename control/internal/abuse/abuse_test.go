package abuse_test

import (
	"strings"
	"testing"

	"waypost/control/internal/access"
	"waypost/control/internal/accounts"
	"waypost/control/internal/app/apptest"
	"waypost/control/internal/input"
	"waypost/control/internal/links"
	"waypost/control/internal/paging"
	"waypost/shared/account"
	"waypost/shared/fault"
)

func TestTheQueueKeepsAFewReportsOfEachLink(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	user, admin := s.User(), s.Admin()
	l := s.Link(user, "spam")
	report := func(key, reason string) error {
		return s.Abuse.Report(ctx, access.Actor{}, "short.example", key, reason)
	}
	s.Expect("an unknown key", report("unknown", "Spam"), fault.NotFound)
	s.Expect("no reason", report("spam", " "), fault.InvalidRequest)
	for range 7 {
		s.Must(report("spam", "Spam"))
	}
	s.Must(apptest.Err(s.Links.Edit(ctx, user, l.ID, links.Input{Alias: "renamed"})))

	s.Expect("a user reads the queue", apptest.Err(s.Abuse.Reports(ctx, user, paging.Request{})), fault.Forbidden)
	queue, err := s.Abuse.Reports(ctx, admin, paging.Request{})
	if err != nil || len(queue.Items) != 5 || queue.Items[0].Subject.ShortURL != "https://short.example/renamed" {
		t.Errorf("got %+v, %v; want 5 reports that follow the renamed link", queue.Items, err)
	}
}

func TestABlockedHostCoversItsSubdomains(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	admin := s.Admin()
	s.Must(apptest.Err(s.Abuse.BlockHost(ctx, admin, "*.Bad.Example", "")))
	s.Expect("blocking it again", apptest.Err(s.Abuse.BlockHost(ctx, admin, "bad.example", "")), fault.Conflict)
	for host, want := range map[string]bool{"bad.example": true, "a.b.BAD.example": true, "notbad.example": false, "example": false} {
		if got, err := s.Abuse.HostBlocked(ctx, admin, host); got != want || err != nil {
			t.Errorf("%s is blocked: %v, %v; want %v", host, got, err, want)
		}
	}
	s.Expect("unblocking a subdomain", s.Abuse.UnblockHost(ctx, admin, "a.bad.example"), fault.NotFound)
	s.Expect("unblocking it", s.Abuse.UnblockHost(ctx, admin, "BAD.example"), "")
}

func TestAnAccountsBlockCoversWhatItAloneOwns(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	admin, alone, team := s.Admin(), s.Team(), s.Team()
	s.Must(s.Workspaces.Join(ctx, account.Ticket{Workspace: team.Workspace, Role: account.Owner}, alone.User.ID))
	own, direct := s.Link(s.In(alone, alone.User.Workspace), "own"), s.Link(alone, "direct")
	all := []links.Link{own, direct, s.Link(alone, "alone"), s.Link(team, "shared")}
	s.Must(s.Links.Block(ctx, admin, direct.ID, true))

	on, off := input.Set(true), input.Set(false)
	for _, step := range []struct {
		in      accounts.Input
		blocked string
		left    int
		still   int64
	}{
		{accounts.Input{ContentBlocked: on}, "own direct alone", 1, 0},
		{accounts.Input{ContentBlocked: on, BlockWorkspaces: []string{team.Workspace}}, "own direct alone shared", 0, 0},
		{accounts.Input{ContentBlocked: off}, "direct", 0, 1},
		{accounts.Input{ContentBlocked: off, LiftDirectBlocks: true}, "", 0, 0},
	} {
		edited, err := s.Accounts.Edit(ctx, admin, alone.User.ID, step.in)
		s.Must(err)
		var blocked []string
		for _, l := range all {
			subject, err := s.Abuse.Subject(ctx, admin, l.ID)
			s.Must(err)
			if subject.Blocked {
				blocked = append(blocked, l.Key)
			}
		}
		if got := strings.Join(blocked, " "); got != step.blocked || len(edited.Left) != step.left || edited.StillBlocked != step.still {
			t.Errorf("%+v: blocked %q, with %d workspaces left and %d links still blocked", step, got, len(edited.Left), edited.StillBlocked)
		}
	}
}
