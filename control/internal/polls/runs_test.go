package polls_test

import (
	"fmt"
	"testing"

	"waypost/control/internal/access"
	"waypost/control/internal/app/apptest"
	"waypost/control/internal/input"
	"waypost/control/internal/paging"
	"waypost/control/internal/polls"
	"waypost/shared/ballotbox"
	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/store"
)

// cast votes for the first option as an edge would that has this revision of the poll.
func cast(t *testing.T, s *apptest.Site, p *poll.Poll, voter string) store.Outcome {
	t.Helper()
	vote := &store.Vote{Marks: "0", Voter: voter}
	batches := []store.Batch{{Gate: p.Gate(), Votes: []*store.Vote{vote}}}
	s.Must(ballotbox.New(s.Stores).Resume(t.Context(), p.TallyID()))
	s.Stores.Tallies.Cast(t.Context(), batches)
	s.Must(batches[0].Err)
	return vote.Outcome
}

func TestAResetKeepsTheRunBeforeAndItsOptions(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	user := s.User()
	first, err := s.Polls.Create(ctx, user, lunch())
	s.Must(err)
	cast(t, s, &first.Poll, "ann")
	s.Must(apptest.Err(s.Polls.Close(ctx, user, first.ID)))
	s.Pass(8 * apptest.Day)
	for range 2 { // the second finds no votes, and adds no run
		p, err := s.Polls.Reset(ctx, user, first.ID)
		s.Must(err)
		if p.Resets != 1 || p.Voters != 0 || p.Status != polls.Open || !p.ReopenedAt.IsZero() || !p.ExpiresAt.Equal(s.Now().Add(7*apptest.Day)) {
			t.Fatalf("after a reset the poll is %+v", p)
		}
	}
	second, err := s.Polls.Edit(ctx, user, first.ID, polls.Input{Options: input.Set([]string{"Pie", "Tea"})})
	s.Must(err)
	if late, again := cast(t, s, &first.Poll, "bob"), cast(t, s, &second.Poll, "ann"); late != store.Closed || again != store.Counted {
		t.Errorf("a vote in the ended run is %c, and the same voter's in the new one %c", late, again)
	}
	runs, err := s.Polls.Export(ctx, user, first.ID)
	s.Must(err)
	if got := fmt.Sprint(len(runs), runs[0].Results.Votes, runs[1].Results.Votes); got != "2 [{Soup 1} {Salad 0}] [{Pie 1} {Tea 0}]" {
		t.Errorf("the runs are %s", got)
	}
	s.Expect("a stranger's export", apptest.Err(s.Polls.Export(ctx, s.User(), first.ID)), fault.NotFound)

	s.Must(s.Polls.Delete(ctx, user, first.ID, ""))
	left, err := s.Stores.PollRuns.All(ctx, store.Where{})
	s.Must(err)
	copies, err := s.Stores.TallyCopies.All(ctx, store.Where{})
	s.Must(err)
	if _, err := s.Stores.Tallies.Summary(ctx, first.TallyID()); len(left)+len(copies) > 0 || err == nil {
		t.Errorf("the deleted poll left the runs %v, the copies %v, or a live tally", left, copies)
	}
}

func TestADuplicateHasTheRulesAndNothingThatHappened(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	in := lunch()
	in.Alias, in.Correct, in.Settings = input.Set("lunch"), input.Set([]int{1}), func(s *poll.Settings) { s.TimeLimit = 30 }
	original, err := s.Polls.Create(ctx, access.Actor{}, in)
	s.Must(err)
	s.Pass(apptest.Day)
	holder := access.WithManageToken(original.ManageToken)
	made, err := s.Polls.Duplicate(ctx, holder, original.ID)
	s.Must(err)
	if made.ID == original.ID || made.Alias != "" || made.Correct[0] != 1 || made.Status != polls.Waiting || !made.ExpiresAt.Equal(s.Now().Add(7*apptest.Day)) {
		t.Errorf("the duplicate is %+v", made)
	}
	s.Expect("the original's token", apptest.Err(s.Polls.Get(ctx, holder, made.ID)), fault.NotFound)
	s.Expect("its own token", apptest.Err(s.Polls.Get(ctx, access.WithManageToken(made.ManageToken), made.ID)), "")

	s.Must(s.Polls.Block(ctx, s.Admin(), original.ID, true))
	s.Expect("duplicating a blocked poll", apptest.Err(s.Polls.Duplicate(ctx, holder, original.ID)), fault.Conflict)
	s.Expect("resetting it", apptest.Err(s.Polls.Reset(ctx, holder, original.ID)), fault.Conflict)
}

func TestARoomsQuestionsAreNotListedOrRunByThemselves(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	user := s.User()
	var last poll.Poll
	for _, room := range []string{"", "", "12345678", "12345678", "12345678"} {
		s.Pass(apptest.Day)
		draft, err := s.Polls.Draft(access.Owner{Workspace: user.Workspace}, lunch())
		s.Must(err)
		draft.Room = room
		last, err = s.Polls.Insert(ctx, user, draft)
		s.Must(err)
	}
	for request, pages := (paging.Request{Limit: 1}), 1; ; pages++ {
		page, err := s.Polls.List(ctx, user, request)
		if err != nil || len(page.Items) != 1 || page.Items[0].Room != "" || (page.NextCursor == "") != (pages == 2) {
			t.Fatalf("page %d is %+v, %v", pages, page, err)
		}
		if request.Cursor = page.NextCursor; pages == 2 {
			break
		}
	}
	for name, err := range map[string]error{
		"closing":   apptest.Err(s.Polls.Close(ctx, user, last.ID)),
		"reopening": apptest.Err(s.Polls.Reopen(ctx, user, last.ID)),
		"resetting": apptest.Err(s.Polls.Reset(ctx, user, last.ID)),
		"an alias":  apptest.Err(s.Polls.Edit(ctx, user, last.ID, polls.Input{Alias: input.Set("mine")})),
		"deleting":  s.Polls.Delete(ctx, user, last.ID, ""),
	} {
		s.Expect(name, err, fault.Conflict)
	}
}
