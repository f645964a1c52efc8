package ballotbox

import (
	"context"
	"errors"

	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/store"
)

// Moderate applies the owner's ruling to the live tally, where every reader of results finds it.
// It then archives the tally, so that a wiped live store does not bring back what was removed.
func (b Box) Moderate(ctx context.Context, p *poll.Poll, ruling poll.Ruling) error {
	if err := b.Announce(ctx, p); err != nil { // it resumes a missing tally
		return err
	}
	tally, err := b.Read(ctx, p.TallyID())
	if err != nil {
		return err
	}
	counters, err := p.Counters(tally, ruling)
	if err != nil {
		return err
	}
	if err = b.live.SetCounters(ctx, p.TallyID(), counters); errors.Is(err, store.ErrNotFound) {
		return fault.New(fault.Conflict, "This poll has expired. Give it a later expiry first.")
	}
	if err != nil {
		return err
	}
	return b.ArchiveOne(ctx, p.TallyID())
}
