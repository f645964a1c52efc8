package storetest

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"waypost/shared/poll"
	"waypost/shared/store"
)

func (s tallyOf) counts(t *testing.T) map[poll.Mark]int64 {
	t.Helper()
	tally, err := s.Read(t.Context(), s.gate.Poll, poll.Stamp{Version: -1})
	must(t, err)
	return tally.Counts
}

// tallyLimitsTexts recounts random ballots of text, in batches and with changes, against a plain map of the voters.
func tallyLimitsTexts(t *testing.T, s tallyOf) {
	s.gate.MaxTexts, s.gate.AllowChange = 5, true
	s.start(t)
	dice, ballots := rand.New(rand.NewPCG(1, 2)), map[string]poll.Marks{}
	recount := func() map[poll.Mark]int64 {
		counts := map[poll.Mark]int64{}
		for _, marks := range ballots {
			for mark := range marks.All() {
				if counts[mark]++; counts[mark] == 1 {
					counts[poll.TextsMark]++
					counts[poll.TextBytesMark] += int64(len(mark))
				}
			}
		}
		return counts
	}
	var all string
	for range 40 {
		votes, want := make([]store.Vote, 1+dice.IntN(6)), ""
		for i := range votes {
			voter, marks := strconv.Itoa(dice.IntN(4)), poll.Marks(fmt.Sprintf("'a%d 'word%d", dice.IntN(4), dice.IntN(4)))
			votes[i] = store.Vote{Voter: voter, Marks: marks}
			before := maps.Clone(ballots)
			switch ballots[voter] = marks; {
			case recount()[poll.TextsMark] > s.gate.MaxTexts:
				ballots, want = before, want+string(store.NoRoom)
			case before[voter] != "":
				want += string(store.Replaced)
			default:
				want += string(store.Counted)
			}
		}
		got, err := s.cast(t, votes...)
		if counts := s.counts(t); err != nil || got != want || !maps.Equal(counts, recount()) {
			t.Fatalf("got %s, %v, %v; want %s, %v", got, counts, err, want, recount())
		}
		all += got
	}
	if !strings.Contains(all, string(store.NoRoom)) {
		t.Error("the limit was never reached")
	}
}

func tallySetsCounters(t *testing.T, s tallyOf) {
	s.gate.MaxTexts = 10
	if err := s.SetCounters(t.Context(), s.gate.Poll, map[poll.Mark]int64{"s1": 1}); !errors.Is(err, store.ErrNotFound) {
		t.Fatalf("without a tally: got %v", err)
	}
	// The tally is large, so it logs its changes.
	first := poll.Stamp{Epoch: 1, Version: 7}
	must(t, s.Resume(t.Context(), s.gate, poll.Tally{Stamp: first, Ballots: store.ArchivedVoters + 1}))
	long, upvote := poll.Mark("'"+strings.Repeat("a", poll.MaxTextBytes-1)), store.Vote{Marks: "u1", Needs: "s1", Voter: "ann.u1"}
	s.expect(t, store.Counted, store.Vote{Marks: poll.Marks(long)})
	s.expect(t, store.NoRoom, store.Vote{Marks: "'b"})
	s.expect(t, store.Missing, upvote)
	must(t, s.SetCounters(t.Context(), s.gate.Poll, map[poll.Mark]int64{"s1": 1}))
	s.expect(t, store.Counted, upvote)
	s.expect(t, store.Refused, upvote)
	for range 2 {
		must(t, s.SetCounters(t.Context(), s.gate.Poll, map[poll.Mark]int64{long: 0, "s1": 0, "u1": 0, "a1": 0}))
	}
	s.expect(t, store.Missing, store.Vote{Marks: "u1", Needs: "s1"})
	s.expect(t, store.Counted, store.Vote{Marks: "'b"})
	if got, want := s.counts(t), (map[poll.Mark]int64{"'b": 1, poll.TextsMark: 1, poll.TextBytesMark: 2}); !maps.Equal(got, want) {
		t.Errorf("got %.80v, want %v", got, want)
	}
	last, err := s.Summary(t.Context(), s.gate.Poll)
	must(t, err)
	var logged poll.VoterList
	must(t, s.EachChange(t.Context(), s.gate.Poll, first, last.Stamp, func(list poll.VoterList) error {
		logged += list
		return nil
	}))
	if last.Ballots != store.ArchivedVoters+4 || last.Version != first.Version+6 || logged != "ann.u1\nu1\n" {
		t.Errorf("got %+v and the log %q", last, logged)
	}
}

func tallyTimesAQuiz(t *testing.T, s tallyOf) {
	s.gate.Quiz, s.gate.AllowChange, s.gate.Revision = true, true, 3
	before, err := s.Clock(t.Context(), s.gate.Poll)
	must(t, errors.Join(err, s.Resume(t.Context(), s.gate, poll.Tally{Ballots: poll.MaxPlayers - 1})))
	s.expect(t, store.Counted, store.Vote{Marks: "0 ~QW5u", Voter: "ann", Unseen: true})
	s.expect(t, store.NoRoom, store.Vote{Marks: "0", Voter: "bob", Unseen: true})
	s.expect(t, store.Replaced, store.Vote{Marks: "1 2 ~QW5u", Voter: "ann", Key: "k"})
	repeat := []store.Vote{{Marks: "0", Key: "k"}}
	if outcome, err := s.cast(t, repeat...); err != nil || outcome != "r" || repeat[0].FirstLen != 2 {
		t.Errorf("a repeat: got %+v, %v", repeat, err)
	}
	after, err := s.Clock(t.Context(), s.gate.Poll)
	must(t, err)
	stored, err := s.Ballot(t.Context(), s.gate.Poll, "ann")
	must(t, err)
	at, err := strconv.ParseInt(strings.TrimPrefix(string(stored), "1 2 ~QW5u @"), 10, 64)
	if err != nil || !slices.IsSortedFunc([]time.Time{before.Now, time.UnixMilli(at), after.Now}, time.Time.Compare) || before.Revision != -1 || after.Revision != 3 {
		t.Errorf("the ballot %q was counted between %+v and %+v", stored, before, after)
	}
	if got := s.counts(t); !maps.Equal(got, map[poll.Mark]int64{"1": 1, "2": 1}) {
		t.Errorf("got the counts %v", got)
	}
}
