package redis

import (
	"errors"
	"strings"
	"testing"

	"waypost/deploy/local/enginetest"
	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/store"
)

// votesOnNewPolls returns a batch of one vote for each of n polls, none of which is listed yet.
func votesOnNewPolls(t *testing.T, n int) (*tallies, []store.Batch) {
	s, batches := newTallies(openClient(t, enginetest.RedisURL(t))), make([]store.Batch, n)
	enginetest.Check(t, s.cast.Load(t.Context(), s.rdb).Err())
	for i := range batches {
		batches[i] = store.Batch{Gate: poll.Gate{Poll: poll.NewID(), Shape: "s"}, Votes: []*store.Vote{{Marks: "0"}}}
		enginetest.Check(t, s.Resume(t.Context(), batches[i].Gate, poll.Tally{}))
	}
	return s, batches
}

func expectBallots(t *testing.T, s *tallies, b store.Batch, want int64) {
	t.Helper()
	got, err := s.Read(t.Context(), b.Gate.Poll, poll.Stamp{Version: -1})
	if err := errors.Join(b.Err, err); err != nil || got.Ballots != want || got.Counts["0"] != want {
		t.Errorf("got %+v, %v; want %d ballots", got, err, want)
	}
}

func TestADamagedTallyFailsOnlyItsOwnVotes(t *testing.T) {
	s, batches := votesOnNewPolls(t, 3)
	enginetest.Check(t, s.rdb.Set(t.Context(), s.stem(batches[1].Gate.Poll)+"votes", "not a hash", 0).Err())
	s.Cast(t.Context(), batches)
	if err := batches[1].Err; !fault.Is(err, fault.Unavailable) || !strings.Contains(err.Error(), "WRONGTYPE") {
		t.Errorf("the damaged poll: got %v", err)
	}
	expectBallots(t, s, batches[0], 1)
	expectBallots(t, s, batches[2], 1)
}

func TestCopiesOfACallCountOnceInAnyOrder(t *testing.T) {
	ctx, from := t.Context(), &sender{id: "test"}
	s, batches := votesOnNewPolls(t, 2)
	s.Cast(ctx, batches[:1]) // lists the first poll
	first := s.newCalls([]*store.Batch{&batches[0], &batches[1]}, from, 0)
	second := s.attempt(ctx, first, from)
	if len(first) != 1 || len(second) != 1 || len(second[0].batches) != 1 {
		t.Fatalf("want one call for both polls and then one for the unlisted poll, got %v and %v", first, second)
	}
	s.Cast(ctx, batches[1:]) // another sender lists the second poll, so a late copy of the first call could count on it
	for _, call := range []castCall{first[0], second[0], second[0]} {
		enginetest.Check(t, s.rdb.Do(ctx, call.command...).Err())
	}
	if err := s.rdb.Do(ctx, first[0].command...).Err(); err == nil {
		t.Error("a call older than its sender's last was accepted")
	}
	expectBallots(t, s, batches[0], 2)
	expectBallots(t, s, batches[1], 2)
}
