package polls_test

import (
	"fmt"
	"testing"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/app/apptest"
	"waypost/control/internal/input"
	"waypost/control/internal/polls"
	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/store"
)

func lunch() polls.Input {
	return polls.Input{Title: input.Set("Lunch?"), Options: input.Set([]string{"Soup", "Salad"})}
}

func TestAPollExpiresAWeekAfterItsDeadline(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	user, days := s.User(), func(n int) time.Time { return s.Now().AddDate(0, 0, n) }
	for _, c := range []struct {
		name           string
		actor          access.Actor
		deadline, want time.Time
	}{
		{"without a deadline", user, time.Time{}, days(7)},
		{"with one", user, days(360), days(367)},
		{"at most a link's lifetime without an account", access.Actor{}, days(360), days(365)},
	} {
		in := lunch()
		in.ClosesAt = input.Set(c.deadline)
		if p, err := s.Polls.Create(ctx, c.actor, in); !p.ExpiresAt.Equal(c.want) || err != nil {
			t.Errorf("%s: got %v, %v; want %v", c.name, p.ExpiresAt, err, c.want)
		}
	}
}

func TestAPollsStatusFollowsItsOwnerTheClockAndABlock(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	user := s.User()
	p, err := s.Polls.Create(ctx, user, lunch())
	s.Must(err)
	for _, step := range []struct {
		change func()
		want   polls.Status
	}{
		{func() { s.Must(apptest.Err(s.Polls.Close(ctx, user, p.ID))) }, polls.Closed},
		{func() { s.Must(apptest.Err(s.Polls.Reopen(ctx, user, p.ID))) }, polls.Open},
		{func() { s.Pass(7 * apptest.Day) }, polls.Expired},
		{func() { s.Must(s.Polls.Block(ctx, s.Admin(), p.ID, true)) }, polls.Blocked},
	} {
		step.change()
		if got, err := s.Polls.Get(ctx, user, p.ID); got.Status != step.want || err != nil {
			t.Errorf("the poll is %s, %v; want %s", got.Status, err, step.want)
		}
	}
}

func TestInvitesAreForOpenPollsThatUseThemAndEndWithThePoll(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	user := s.User()
	p, err := s.Polls.Create(ctx, user, lunch())
	s.Must(err)
	invite := func(count int) error { return apptest.Err(s.Polls.CreateInvites(ctx, user, p.ID, count)) }
	s.Expect("a poll without invites", invite(1), fault.Conflict)
	s.Must(apptest.Err(s.Polls.Edit(ctx, user, p.ID, polls.Input{Settings: func(s *poll.Settings) { s.OneVotePer = poll.PerInvite }})))
	for count, want := range map[int]fault.Code{0: fault.InvalidRequest, 3: "", poll.MaxInvitesAtOnce + 1: fault.InvalidRequest} {
		s.Expect(fmt.Sprint(count, " invites"), invite(count), want)
	}
	s.Must(apptest.Err(s.Polls.Close(ctx, user, p.ID)))
	s.Expect("a closed poll", invite(1), fault.PollClosed)
	s.Must(s.Polls.Delete(ctx, user, p.ID, ""))
	if left, err := s.Stores.PollInvites.All(ctx, store.Where{}); len(left) != 0 || err != nil {
		t.Errorf("the deleted poll left the invites %v, %v", left, err)
	}
}

func TestAClaimMovesAPollAndEndsItsToken(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	user := s.User()
	p, err := s.Polls.Create(ctx, access.Actor{}, lunch())
	s.Must(err)
	for _, c := range []struct {
		name, token string
		want        fault.Code
	}{{"no token", "", fault.InvalidRequest}, {"another token", "wpm_x", fault.NotFound}, {"its token", p.ManageToken, ""}, {"its token again", p.ManageToken, fault.NotFound}} {
		s.Expect(c.name, apptest.Err(s.Polls.Claim(ctx, user, p.ID, c.token)), c.want)
	}
	s.Expect("reading it as the user", apptest.Err(s.Polls.Get(ctx, user, p.ID)), "")
}
