package ballotbox

import (
	"context"
	"errors"
	"testing"
	"time"

	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

func TestTheArchivedCopy(t *testing.T) {
	storetest.BothSetups(t, func(t *testing.T, s store.Stores) {
		ctx, box := t.Context(), New(s)
		p := poll.Poll{ID: poll.NewID(), Options: []string{"a", "b"}, CreatedAt: time.Now()}
		step := func(what string, err error, wantBallots int64) {
			t.Helper()
			if got, readErr := box.Read(ctx, p.ID); err != nil || readErr != nil || got.Ballots != wantBallots {
				t.Fatalf("%s: %d ballots, want %d; %v, %v", what, got.Ballots, wantBallots, err, readErr)
			}
		}
		copyOf := func(epoch, votes int64) poll.Tally {
			return poll.Tally{Poll: p.ID, Stamp: poll.Stamp{Epoch: epoch, Version: votes}, Ballots: votes, Counts: map[poll.Mark]int64{"0": votes}}
		}
		step("a new poll", s.Polls.Create(ctx, p), 0)
		step("the first copy", box.save(ctx, copyOf(1, 5)), 5)
		step("an older copy does not replace it", box.save(ctx, copyOf(1, 4)), 5)

		unreachable, cancel := context.WithCancel(ctx)
		cancel()
		if box.Resume(unreachable, p.ID) == nil {
			t.Fatal("a tally was resumed without reading the catalog")
		}
		step("resuming", box.Resume(ctx, p.ID), 5)
		batches := []store.Batch{{Gate: p.Gate(), Votes: []*store.Vote{{Marks: "1"}}}}
		s.Tallies.Cast(ctx, batches)
		step("archiving a vote, then a wipe", errors.Join(batches[0].Err, box.Archive(ctx), s.Tallies.Delete(ctx, p.ID)), 6)
		step("a late copy from before the resumption does not replace it", box.save(ctx, copyOf(1, 9)), 6)

		step("deleting the poll", errors.Join(s.Polls.Remove(ctx, p), box.Forget(ctx, p.ID)), 0)
		step("a late copy does not bring it back", box.save(ctx, copyOf(2, 7)), 0)
		if err := box.Resume(ctx, p.ID); !fault.Is(err, fault.PollNotFound) {
			t.Errorf("resuming a deleted poll: got %v", err)
		}
	})
}
