package storetest

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"waypost/shared/poll"
	"waypost/shared/store"
)

// RankedPoll stores a new poll with as many ranked options as there may be.
func RankedPoll(t testing.TB, s store.Stores) *poll.Poll {
	t.Helper()
	p := poll.Poll{ID: poll.NewID(), Title: "Rank them all", CreatedAt: time.Now()}
	p.Kind, p.MinChoices, p.OneVotePer = poll.Ranked, 1, poll.PerBrowser
	for i := range poll.MaxRankedOptions {
		p.Options = append(p.Options, strconv.Itoa(i))
	}
	must(t, s.Polls.Create(t.Context(), p))
	return &p
}

// Voter names the voter with a number, at about the length of a real one's hash.
func Voter(number int) string { return fmt.Sprintf("voter-%016d", number) }

// LargeTally makes up a tally of a size. All its counters are of option 0, and do not add up to its ballots.
func LargeTally(pollID string, counters, voters int) poll.Tally {
	t := poll.Tally{
		Poll: pollID, Stamp: poll.Stamp{Epoch: 1, Version: int64(voters)}, Ballots: int64(voters),
		Counts: make(map[poll.Mark]int64, counters), Voters: make(map[string]poll.Marks, voters),
	}
	for i := range counters {
		t.Counts[poll.Mark(fmt.Sprintf("0/%x", 2*i+2))] = 1
	}
	for i := range voters {
		t.Voters[Voter(i)] = poll.Marks(strconv.Itoa(i % 3))
	}
	return t
}

// Cast sends votes in batches, and returns how many had each outcome.
func Cast(t testing.TB, s store.Stores, p *poll.Poll, votes []store.Vote) map[store.Outcome]int {
	t.Helper()
	const batchSize = 500
	outcomes := map[store.Outcome]int{}
	for some := range slices.Chunk(votes, batchSize) {
		batches := []store.Batch{{Gate: p.Gate()}}
		for i := range some {
			batches[0].Votes = append(batches[0].Votes, &some[i])
		}
		s.Tallies.Cast(t.Context(), batches)
		must(t, batches[0].Err)
		for _, v := range some {
			outcomes[v.Outcome]++
		}
	}
	return outcomes
}

// WantTally fails the test unless the live store has the ballots, counts and voters of want.
func WantTally(t testing.TB, s store.Stores, want poll.Tally) {
	t.Helper()
	got, err := s.Tallies.Export(t.Context(), want.Poll)
	must(t, err)
	sameCounts, sameVoters := maps.Equal(got.Counts, want.Counts), maps.Equal(got.Voters, want.Voters)
	if got.Ballots != want.Ballots || !sameCounts || !sameVoters {
		t.Fatalf("got %d ballots, want %d; %d counters, want %d (equal: %t); %d voters, want %d (equal: %t)",
			got.Ballots, want.Ballots, len(got.Counts), len(want.Counts), sameCounts, len(got.Voters), len(want.Voters), sameVoters)
	}
}
