package storetest

import (
	"errors"
	"fmt"
	"maps"
	"strconv"
	"sync"
	"testing"
	"time"

	"waypost/shared/poll"
	"waypost/shared/store"
)

// Tallies holds a store's tallies to their contract.
func Tallies(t *testing.T, s store.Tallies) {
	for name, test := range map[string]func(*testing.T, tallyOf){
		"nothing starts from zero by itself":      tallyNeedsResume,
		"resume keeps the first state":            tallyResumesOnce,
		"the newest gate decides":                 tallyFollowsNewestGate,
		"a hold freezes a poll without votes":     tallyHolds,
		"a changed tally is archived until saved": tallyIsArchived,
		"one voter at once on many edges is one":  tallyCountsRacersOnce,
		"a full batch and many polls are counted": tallyTakesFullBatches,
		"polls cast together are decided apart":   tallyDecidesPollsApart,
		"random votes agree with a plain recount": tallyMatchesModel,
		"texts are counted up to their limit":     tallyLimitsTexts,
		"the owner's counters rule the votes":     tallySetsCounters,
		"a quiz's ballots get the store's time":   tallyTimesAQuiz,
	} {
		t.Run(name, func(t *testing.T) { test(t, newTallyOf(s)) })
	}
}

// tallyOf is one new poll in a store.
type tallyOf struct {
	store.Tallies
	gate poll.Gate
}

func newTallyOf(s store.Tallies) tallyOf {
	return tallyOf{s, poll.Gate{Poll: poll.NewID(), Shape: "first", DropAt: time.Now().Add(time.Hour).UnixMilli()}}
}

func (s tallyOf) start(t *testing.T) tallyOf {
	t.Helper()
	must(t, s.Resume(t.Context(), s.gate, poll.Tally{Stamp: poll.Stamp{Epoch: 1}}))
	return s
}

// cast returns the letters of the outcomes.
func (s tallyOf) cast(t *testing.T, votes ...store.Vote) (outcomes string, err error) {
	batches := []store.Batch{{Gate: s.gate}}
	for i := range votes {
		batches[0].Votes = append(batches[0].Votes, &votes[i])
	}
	s.Cast(t.Context(), batches)
	for _, v := range votes {
		outcomes += string(v.Outcome)
	}
	return outcomes, batches[0].Err
}

func (s tallyOf) expect(t *testing.T, want store.Outcome, v store.Vote) {
	t.Helper()
	if got, err := s.cast(t, v); err != nil || got != string(want) {
		t.Fatalf("vote %+v at gate %+v: got %q, %v; want %q", v, s.gate, got, err, want)
	}
}

func tallyNeedsResume(t *testing.T, s tallyOf) {
	for _, when := range []string{"before Resume", "after Delete"} {
		_, castErr := s.cast(t, store.Vote{Marks: "0"})
		_, readErr := s.Read(t.Context(), s.gate.Poll, poll.Stamp{})
		_, exportErr := s.Export(t.Context(), s.gate.Poll)
		_, ballotErr := s.Ballot(t.Context(), s.gate.Poll, "ann")
		_, holdErr := s.Hold(t.Context(), s.gate)
		for i, err := range []error{castErr, readErr, exportErr, ballotErr, holdErr} {
			if !errors.Is(err, store.ErrNotFound) {
				t.Errorf("call %d %s: got %v, want ErrNotFound", i, when, err)
			}
		}
		s.start(t).expect(t, store.Counted, store.Vote{Marks: "0", Voter: "ann", Key: "k"})
		must(t, s.Delete(t.Context(), s.gate.Poll))
	}
}

func tallyResumesOnce(t *testing.T, s tallyOf) {
	from := poll.Tally{Stamp: poll.Stamp{Epoch: time.Now().UnixMilli(), Version: 6000}, Ballots: 5000,
		Counts: map[poll.Mark]int64{"0": 5000, "1/1": 5000}, Voters: map[string]poll.Marks{}}
	for i := range 5000 {
		from.Voters[strconv.Itoa(i)] = "0 1/1"
	}
	must(t, s.Resume(t.Context(), s.gate, from))
	s.start(t).expect(t, store.Refused, store.Vote{Marks: "1", Voter: "4999"})
	got, err := s.Export(t.Context(), s.gate.Poll)
	if err != nil || got.Stamp != from.Stamp || got.Ballots != 5000 || !maps.Equal(got.Counts, from.Counts) || !maps.Equal(got.Voters, from.Voters) {
		t.Errorf("exported %+v with counts %v and %d voters, %v", got.Stamp, got.Counts, len(got.Voters), err)
	}
	if got, err := s.Read(t.Context(), s.gate.Poll, from.Stamp); err != nil || got.Stamp != from.Stamp || len(got.Counts)+len(got.Voters) > 0 {
		t.Errorf("reading a known state: got %+v, %v", got, err)
	}
}

func tallyFollowsNewestGate(t *testing.T, old tallyOf) {
	old.start(t).expect(t, store.Counted, store.Vote{Marks: "0", Key: "early"})
	next := old
	next.gate.Revision, next.gate.Deadline = 1, time.Now().Add(-time.Minute).UnixMilli()
	_, err := next.cast(t)
	must(t, err)
	old.expect(t, store.Closed, store.Vote{Marks: "0"})
	old.expect(t, store.Closed, store.Vote{Marks: "0", Barred: true})
	old.expect(t, store.Repeated, store.Vote{Marks: "0", Key: "early"})

	reopened := next
	reopened.gate.Revision, reopened.gate.Deadline, reopened.gate.DropAt = 2, time.Now().Add(time.Hour).UnixMilli(), 0
	reopened.expect(t, store.Counted, store.Vote{Marks: "0"})
	next.expect(t, store.Counted, store.Vote{Marks: "0"})
}

func tallyHolds(t *testing.T, old tallyOf) {
	if empty, err := old.start(t).Hold(t.Context(), old.gate); err != nil || !empty {
		t.Fatalf("holding a new poll: got %v, %v", empty, err)
	}
	old.expect(t, store.Changing, store.Vote{Marks: "0"})
	next := old
	next.gate.Revision, next.gate.Shape = 1, "second"
	next.expect(t, store.Counted, store.Vote{Marks: "0"})
	old.expect(t, store.Changing, store.Vote{Marks: "0"})
	if empty, err := next.Hold(t.Context(), next.gate); err != nil || empty {
		t.Fatalf("holding a poll with a vote: got %v, %v", empty, err)
	}
	next.expect(t, store.Counted, store.Vote{Marks: "0"})
}

func tallyIsArchived(t *testing.T, s tallyOf) {
	errRefused := errors.New("the catalog is away")
	pass := func(want string, save func() error) {
		t.Helper()
		got, saveErr := "", error(nil)
		err := s.Archive(t.Context(), func(tally poll.Tally) error {
			if tally.Poll != s.gate.Poll {
				return nil
			}
			got, saveErr = fmt.Sprint(tally.Ballots, tally.Counts, tally.Voters), save()
			return saveErr
		})
		if got != want || !errors.Is(err, saveErr) {
			t.Fatalf("archived %q, %v; want %q, %v", got, err, want, saveErr)
		}
	}
	saved := func() error { return nil }
	s.start(t)
	pass("", saved)
	s.expect(t, store.Counted, store.Vote{Marks: "1", Voter: "ann"})
	pass("1 map[1:1] map[ann:1]", func() error { return errRefused })
	pass("1 map[1:1] map[ann:1]", func() error {
		s.expect(t, store.Counted, store.Vote{Marks: "1"})
		return nil
	})
	pass("2 map[1:2] map[ann:1]", saved)
	pass("", saved)
}

func tallyCountsRacersOnce(t *testing.T, s tallyOf) {
	s.start(t)
	var edges sync.WaitGroup
	for range 12 {
		edges.Go(func() {
			if _, err := s.cast(t, store.Vote{Marks: "0", Voter: "ann"}, store.Vote{Marks: "1", Key: "k"}, store.Vote{Marks: "2"}); err != nil {
				t.Error(err)
			}
		})
	}
	edges.Wait()
	got, err := s.Read(t.Context(), s.gate.Poll, poll.Stamp{})
	if want := (map[poll.Mark]int64{"0": 1, "1": 1, "2": 12}); err != nil || !maps.Equal(got.Counts, want) {
		t.Errorf("got %v, %v; want %v", got.Counts, err, want)
	}
}

func tallyTakesFullBatches(t *testing.T, s tallyOf) {
	unseen, keyed, absent := s.start(t), newTallyOf(s.Tallies).start(t), newTallyOf(s.Tallies)
	batches := []store.Batch{{Gate: unseen.gate}, {Gate: absent.gate, Votes: []*store.Vote{{Marks: "0"}}}, {Gate: keyed.gate}}
	for i := range store.MaxVotes {
		name := strconv.Itoa(i)
		batches[0].Votes = append(batches[0].Votes, &store.Vote{Marks: "0", Voter: name, Unseen: true})
		batches[2].Votes = append(batches[2].Votes, &store.Vote{Marks: "0", Voter: name, Key: name})
	}
	if s.Cast(t.Context(), batches); !errors.Is(batches[1].Err, store.ErrNotFound) {
		t.Errorf("the poll without a tally: got %v", batches[1].Err)
	}
	for _, b := range []store.Batch{batches[0], batches[2]} {
		got, err := s.Export(t.Context(), b.Gate.Poll)
		if b.Err != nil || err != nil || got.Ballots != store.MaxVotes || got.Counts["0"] != store.MaxVotes || len(got.Voters) != store.MaxVotes {
			t.Errorf("got %d ballots, counts %v and %d voters; %v, %v", got.Ballots, got.Counts, len(got.Voters), b.Err, err)
		}
	}
}

func tallyDecidesPollsApart(t *testing.T, s tallyOf) {
	another := func() tallyOf { return newTallyOf(s.Tallies) }
	closed, full, missing, voted, changeable := another(), another(), another(), another().start(t), another()
	closed.gate.Deadline, changeable.gate.AllowChange = 1, true
	must(t, s.Resume(t.Context(), full.gate, LargeTally(full.gate.Poll, poll.MaxCounters, 1)))
	voted.expect(t, store.Counted, store.Vote{Marks: "0", Voter: "ann"})
	changeable.start(t).expect(t, store.Counted, store.Vote{Marks: "0", Voter: "ann", Key: "k"})
	changeable.expect(t, store.Replaced, store.Vote{Marks: "2", Voter: "ann"})

	// Each poll gets the same voters and the same key.
	var batches []store.Batch
	for _, of := range []tallyOf{closed.start(t), s.start(t), full, missing, voted, changeable} {
		batches = append(batches, store.Batch{Gate: of.gate, Votes: []*store.Vote{
			{Marks: "1", Voter: "ann"}, {Marks: "1", Voter: "new", Unseen: true}, {Marks: "2", Key: "k"},
		}})
	}
	s.Cast(t.Context(), batches)
	for i, want := range []string{"ccc map[]", "kkk map[1:2 2:1]", "fff", "not found", "vkk map[0:1 1:1 2:1]", "pkr map[1:2]"} {
		got := "not found"
		if b := batches[i]; !errors.Is(b.Err, store.ErrNotFound) {
			tally, err := s.Read(t.Context(), b.Gate.Poll, poll.Stamp{})
			must(t, errors.Join(b.Err, err))
			if got = fmt.Sprintf("%c%c%c", b.Votes[0].Outcome, b.Votes[1].Outcome, b.Votes[2].Outcome); len(tally.Counts) < poll.MaxCounters {
				got += fmt.Sprint(" ", tally.Counts)
			}
		}
		if got != want {
			t.Errorf("poll %d: got %s, want %s", i, got, want)
		}
	}
}
