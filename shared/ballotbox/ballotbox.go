// Package ballotbox joins a poll's live tally to its archived copy in the catalog, in the
// one way that both planes must follow: the copy only moves forwards, and a live store
// that has lost a tally goes on from the copy.
package ballotbox

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/singleflight"

	"waypost/shared/poll"
	"waypost/shared/store"
)

// Box is the tallies of all polls.
type Box struct {
	live   store.Tallies
	polls  store.Polls
	copies store.Table[poll.Tally]
	// resuming lets the votes of a whole hall share one visit to the catalog.
	resuming *singleflight.Group
}

// New returns the box in these stores.
func New(stores store.Stores) Box {
	return Box{live: stores.Tallies, polls: stores.Polls, copies: stores.TallyCopies, resuming: new(singleflight.Group)}
}

// Resume gives the live store the poll's archived tally, unless it has one. It reads the poll
// anew, so that a caller's old copy cannot reopen a closed poll or bring back a deleted one.
func (b Box) Resume(ctx context.Context, pollID string) error {
	_, err, _ := b.resuming.Do(pollID, func() (any, error) { return nil, b.resume(ctx, pollID) })
	return err
}

func (b Box) resume(ctx context.Context, pollID string) error {
	tally, err := b.archived(ctx, pollID)
	if err != nil {
		return err
	}
	p, err := b.polls.Get(ctx, pollID)
	if errors.Is(err, store.ErrNotFound) {
		return poll.NotFound()
	}
	if err != nil {
		return err
	}
	tally.Epoch = max(tally.Epoch+1, time.Now().UnixMilli())
	return b.live.Resume(ctx, p.Gate(), tally)
}

// Read returns the live tally, or the archived one of a poll that has none.
func (b Box) Read(ctx context.Context, pollID string) (poll.Tally, error) {
	tally, err := b.live.Read(ctx, pollID, poll.Stamp{})
	if errors.Is(err, store.ErrNotFound) {
		return b.archived(ctx, pollID)
	}
	return tally, err
}

// Announce makes the live store decide votes by this revision of the poll, whatever the edges have cached.
func (b Box) Announce(ctx context.Context, p *poll.Poll) error {
	batches := []store.Batch{{Gate: p.Gate()}}
	if b.live.Cast(ctx, batches); errors.Is(batches[0].Err, store.ErrNotFound) {
		// An edge that read the older revision may be resuming the tally this moment, so be sure.
		if err := b.Resume(ctx, p.ID); err != nil {
			return err
		}
		if b.live.Cast(ctx, batches); errors.Is(batches[0].Err, store.ErrNotFound) {
			return nil // so long expired that the live store keeps nothing of it
		}
	}
	return batches[0].Err
}

// Hold reports whether the poll has no votes, and if so keeps it that way until the next Announce.
func (b Box) Hold(ctx context.Context, p *poll.Poll) (empty bool, err error) {
	if err := b.Announce(ctx, p); err != nil {
		return false, err
	}
	if empty, err = b.live.Hold(ctx, p.Gate()); !errors.Is(err, store.ErrNotFound) {
		return empty, err
	}
	tally, err := b.archived(ctx, p.ID)
	return tally.Ballots == 0, err
}

// Archive copies every tally that changed to the catalog.
func (b Box) Archive(ctx context.Context) error {
	return b.live.Archive(ctx, func(t poll.Tally) error { return b.save(ctx, t) })
}

// ArchiveOne copies one poll's tally to the catalog now.
func (b Box) ArchiveOne(ctx context.Context, pollID string) error {
	tally, err := b.live.Read(ctx, pollID, poll.Stamp{})
	if err == nil && tally.Ballots <= store.ArchivedVoters {
		tally, err = b.live.Export(ctx, pollID)
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	return b.save(ctx, tally)
}

// Forget removes both tallies of a poll that is no longer in the catalog.
func (b Box) Forget(ctx context.Context, pollID string) error {
	err := b.copies.Delete(ctx, pollID)
	if errors.Is(err, store.ErrNotFound) {
		err = nil
	}
	return errors.Join(err, b.live.Delete(ctx, pollID))
}

// archived returns the copy in the catalog. A poll that has none has had no vote archived.
func (b Box) archived(ctx context.Context, pollID string) (poll.Tally, error) {
	tally, err := b.copies.Get(ctx, pollID)
	if errors.Is(err, store.ErrNotFound) {
		return poll.Tally{Poll: pollID}, nil
	}
	return tally, err
}

var errNotNewer = errors.New("the archived copy is as new")

func (b Box) save(ctx context.Context, t poll.Tally) error {
	_, err := b.copies.Update(ctx, t.Poll, func(saved *poll.Tally) error {
		if !t.After(saved.Stamp) {
			return errNotNewer
		}
		*saved = t
		return nil
	})
	if errors.Is(err, store.ErrNotFound) {
		err = b.saveFirst(ctx, t)
	}
	if err != nil && !errors.Is(err, errNotNewer) {
		return fmt.Errorf("archiving the tally of poll %s: %w", t.Poll, err)
	}
	return nil
}

func (b Box) saveFirst(ctx context.Context, t poll.Tally) error {
	err := b.copies.Insert(ctx, t)
	if errors.Is(err, store.ErrExists) {
		return b.save(ctx, t)
	}
	if err != nil {
		return err
	}
	// The copy may have been missing because the poll was deleted while its tally was on the way here.
	if _, err = b.polls.Get(ctx, t.Poll); errors.Is(err, store.ErrNotFound) {
		return b.Forget(ctx, t.Poll)
	}
	return err
}
