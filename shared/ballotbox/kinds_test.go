package ballotbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"waypost/deploy/local/enginetest"
	"waypost/shared/poll"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

func storedPoll(t *testing.T, s store.Stores, p poll.Poll) *poll.Poll {
	t.Helper()
	p.ID, p.Title, p.CreatedAt = poll.NewID(), "A title", time.Now()
	enginetest.Check(t, errors.Join(p.Clean(poll.DefaultMaxOptions), New(s).StartClock(t.Context(), &poll.Poll{}, &p)))
	enginetest.Check(t, errors.Join(s.Polls.Create(t.Context(), p), New(s).Resume(t.Context(), p.ID)))
	return &p
}

func castAll(t *testing.T, s store.Stores, p *poll.Poll, votes ...*store.Vote) {
	t.Helper()
	batches := []store.Batch{{Gate: p.Gate(), Votes: votes}}
	s.Tallies.Cast(t.Context(), batches)
	enginetest.Check(t, batches[0].Err)
}

func answer(t *testing.T, p *poll.Poll, voter string, a poll.Answer) *store.Vote {
	t.Helper()
	marks, err := p.Encode(a)
	enginetest.Check(t, err)
	return &store.Vote{Voter: voter, Marks: marks}
}

// expectResults checks the results as they are, from the archived copy, after a wipe, and after a backup is restored.
func expectResults(t *testing.T, s store.Stores, p *poll.Poll, show func(poll.Results) string, want string) {
	t.Helper()
	ctx, box := t.Context(), New(s)
	check := func(when string, err error) {
		t.Helper()
		results, readErr := box.Results(ctx, p)
		if err = errors.Join(err, readErr); err != nil || show(results) != want {
			t.Fatalf("%s: got %s, %v; want %s", when, show(results), err, want)
		}
	}
	check("live", nil)
	check("wiped", s.Tallies.Delete(ctx, p.ID))
	check("resumed", box.Resume(ctx, p.ID))
	var restored store.TallyCopy
	exported, err := box.Export(ctx, p.ID, func(store.TallyPiece) error { return errors.New("a small tally has a piece") })
	text, encodeErr := json.Marshal(exported)
	enginetest.Check(t, errors.Join(err, encodeErr, json.Unmarshal(text, &restored), box.Forget(ctx, p.ID)))
	check("restored", box.Restore(ctx, p.Gate(), restored))
}

func TestTextAndRulingsOutliveTheLiveStore(t *testing.T) {
	storetest.BothSetups(t, func(t *testing.T, s store.Stores) {
		ctx, box := t.Context(), New(s)
		cloud := storedPoll(t, s, poll.Poll{Settings: poll.Settings{Kind: poll.Words}})
		castAll(t, s, cloud, answer(t, cloud, "ann", poll.Answer{Words: []string{"速い", "rude"}}), answer(t, cloud, "bob", poll.Answer{Words: []string{"速 い"}}))
		enginetest.Check(t, box.Moderate(ctx, cloud, poll.Ruling{Word: "R U D E"}))
		expectResults(t, s, cloud, func(r poll.Results) string { return fmt.Sprint(r.Words, r.Voters) }, "[{速 い 2}] 2")

		asking := storedPoll(t, s, poll.Poll{Settings: poll.Settings{Kind: poll.Questions, Moderated: true}})
		var ids []string
		for _, text := range []string{"kept", "waiting", "removed"} {
			entry, marks, err := asking.NewEntry(text, "key", time.Now())
			enginetest.Check(t, err)
			castAll(t, s, asking, &store.Vote{Marks: marks})
			ids = append(ids, entry.ID)
		}
		enginetest.Check(t, box.Moderate(ctx, asking, poll.Ruling{Entry: ids[0], Approved: new(true), Answered: new(true)}))
		marks, needs, err := asking.Upvote(ids[0])
		upvote := &store.Vote{Marks: marks, Needs: needs, Voter: "ann"}
		castAll(t, s, asking, upvote)
		enginetest.Check(t, errors.Join(err, box.Moderate(ctx, asking, poll.Ruling{Entry: ids[2], Remove: true})))
		expectResults(t, s, asking, func(r poll.Results) (text string) {
			for _, e := range r.Entries {
				text += fmt.Sprintln(e.Text, e.Upvotes, e.Answered)
			}
			return text
		}, "kept 1 true\n")
		castAll(t, s, asking, upvote)
		if tally, err := box.Read(ctx, asking.ID); err != nil || len(tally.Entries()) != 2 || upvote.Outcome != store.Refused {
			t.Errorf("got %+v, %v, and %c for a second upvote", tally.Entries(), err, upvote.Outcome)
		}
	})
}

func TestAQuizIsRevealedOnlyWhenTheStoreTakesNoMoreVotes(t *testing.T) {
	storetest.BothSetups(t, func(t *testing.T, s store.Stores) {
		ctx, box := t.Context(), New(s)
		open := storedPoll(t, s, poll.Poll{Options: []string{"a", "b"}, Correct: []int{1}})
		castAll(t, s, open, answer(t, open, "1", poll.Answer{Options: poll.Ballot{1}, Nickname: "Otter"}), answer(t, open, "2", poll.Answer{Options: poll.Ballot{0}, Nickname: "rude"}))
		enginetest.Check(t, box.Moderate(ctx, open, poll.Ruling{Nickname: "Rude"}))
		show := func(r poll.Results) string { return fmt.Sprint(r.Correct, r.Leaderboard) }
		expectResults(t, s, open, show, "[] []")

		// The store has not heard of the close, as when control dies in it.
		closed := *open
		closed.ClosedAt, closed.Revision = time.Now(), 1
		enginetest.Check(t, s.Polls.Replace(ctx, *open, closed))
		expectResults(t, s, &closed, show, "[1] [{1 Otter 1000 1} {2  0 0}]")
		late := answer(t, open, "3", poll.Answer{Options: poll.Ballot{1}})
		if castAll(t, s, open, late); late.Outcome != store.Closed {
			t.Errorf("a vote after the right answer was shown: got %c", late.Outcome)
		}

		reopened := *open
		reopened.Revision = 2
		enginetest.Check(t, box.Announce(ctx, &reopened))
		if results, err := box.Results(ctx, &closed); err != nil || show(results) != "[] []" {
			t.Errorf("an edge that has missed the reopening shows %s, %v", show(results), err)
		}
	})
}

func TestALargeQuizScoresEveryPlayer(t *testing.T) {
	storetest.BothSetups(t, func(t *testing.T, s store.Stores) {
		ctx, box := t.Context(), New(s)
		p := storedPoll(t, s, poll.Poll{Options: []string{"a", "b"}, Correct: []int{1}, ClosedAt: time.Now()})
		tally := poll.Tally{Poll: p.ID, Stamp: poll.Stamp{Epoch: 1}, Ballots: store.ArchivedVoters + 1, Voters: map[string]poll.Marks{"best": "1"}}
		for i := range store.ArchivedVoters {
			tally.Voters[strconv.Itoa(i)] = "0"
		}
		enginetest.Check(t, errors.Join(s.Tallies.Delete(ctx, p.ID), s.Tallies.Resume(ctx, p.Gate(), tally)))
		standings, err := box.Standings(ctx, p)
		if best, _ := standings.Of("best"); err != nil || standings.Len() != len(tally.Voters) || best.Place != 1 {
			t.Errorf("got %d players, of whom the best is %+v; %v", standings.Len(), best, err)
		}
	})
}

func TestLongBallotsAreArchivedInPieces(t *testing.T) {
	s := storetest.Standalone(t)
	ctx, box, p := t.Context(), New(s), storedPoll(t, s, poll.Poll{Settings: poll.Settings{Kind: poll.Words}})
	tally, ballot := poll.Tally{Poll: p.ID, Stamp: poll.Stamp{Epoch: 1}, Ballots: 1000, Voters: map[string]poll.Marks{}}, poll.Marks("'"+strings.Repeat("a", 5000))
	for i := range 1000 {
		tally.Voters[strconv.Itoa(i)] = ballot
	}
	enginetest.Check(t, box.save(ctx, tally))
	saved, err := box.head(ctx, p.ID)
	voters, votersErr := box.archivedVoters(ctx, p.ID)
	if err := errors.Join(err, votersErr); err != nil || len(saved.Voters) > 0 || len(voters) != 1000 || voters["999"] != ballot {
		t.Errorf("%d voters are in the copy itself, and %d in all; %v", len(saved.Voters), len(voters), err)
	}
}
