package backup

import (
	"bytes"
	"testing"

	"waypost/shared/ballotbox"
	"waypost/shared/poll"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

func TestEveryRunOfAPollIsRestored(t *testing.T) {
	ctx, from, to := t.Context(), storetest.Standalone(t), storetest.Standalone(t)
	p := poll.Poll{ID: "Poll123", Resets: 1}
	earlier, present := storetest.LargeTally(poll.TallyID(p.ID, 0), 10, 30_000), storetest.LargeTally(p.TallyID(), 3, 5)
	must(t, from.Polls.Create(ctx, p), from.PollRuns.Insert(ctx, poll.Run{Poll: poll.Poll{ID: p.ID}}))
	must(t, ballotbox.New(from).Import(ctx, store.TallyCopy{Tally: earlier}), from.Tallies.Resume(ctx, p.Gate(), present))

	must(t, Restore(ctx, to, bytes.NewReader(archiveOf(t, from)), nil))
	storetest.WantTally(t, to, present)
	_, err := to.PollRuns.Get(ctx, earlier.Poll)
	must(t, err, ballotbox.New(to).Resume(ctx, earlier.Poll)) // which needs all its pieces
	restored, err := to.Tallies.Export(ctx, earlier.Poll)
	must(t, err)
	if restored.Ballots != earlier.Ballots || len(restored.Voters) != len(earlier.Voters) {
		t.Errorf("the earlier run has %d ballots and %d voters", restored.Ballots, len(restored.Voters))
	}
}
