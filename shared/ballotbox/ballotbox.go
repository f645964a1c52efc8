// Package ballotbox joins a poll's live tally to its archived copy in the catalog, in the
// one way that both planes must follow: the copy only moves forwards, and a live store
// that has lost a tally goes on from the copy.
package ballotbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"golang.org/x/sync/singleflight"

	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/store"
)

// Box is the tallies of all polls.
type Box struct {
	live   store.Tallies
	polls  store.Polls
	heads  store.Table[store.TallyCopy]
	pieces store.Table[store.TallyPiece]
	// resuming lets the votes of a whole hall share one visit to the catalog.
	resuming *singleflight.Group
}

// New returns the box in these stores.
func New(stores store.Stores) Box {
	return Box{live: stores.Tallies, polls: stores.Polls, heads: stores.TallyHeads, pieces: stores.TallyPieces, resuming: new(singleflight.Group)}
}

// Resume gives the live store the poll's archived tally, unless it has one. It reads the poll
// anew, so that a caller's old copy cannot reopen a closed poll or bring back a deleted one.
// A large tally can take longer than a caller waits. The work then goes on, and a later call finds it done.
func (b Box) Resume(ctx context.Context, pollID string) error {
	if err := ctx.Err(); err != nil {
		return fault.Away(err)
	}
	select {
	case done := <-b.resuming.DoChan(pollID, func() (any, error) { return nil, b.resume(context.WithoutCancel(ctx), pollID) }):
		return done.Err
	case <-ctx.Done():
		return fault.Away(fmt.Errorf("resuming the tally of poll %s: %w", pollID, ctx.Err()))
	}
}

func (b Box) resume(ctx context.Context, pollID string) error {
	saved, err := b.head(ctx, pollID)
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
	parts := b.parts(saved)
	parts.Epoch = max(saved.Epoch+1, time.Now().UnixMilli())
	return b.live.ResumeParts(ctx, p.Gate(), parts)
}

// Read returns the live tally, or the archived one of a poll that has none.
func (b Box) Read(ctx context.Context, pollID string) (poll.Tally, error) {
	tally, err := b.live.Read(ctx, pollID, poll.Stamp{})
	if errors.Is(err, store.ErrNotFound) {
		return b.archived(ctx, pollID)
	}
	return tally, err
}

// Ballots returns the number of ballots that Read would, and costs less.
func (b Box) Ballots(ctx context.Context, pollID string) (int64, error) {
	tally, err := b.live.Summary(ctx, pollID)
	if errors.Is(err, store.ErrNotFound) {
		saved, err := b.head(ctx, pollID)
		return saved.Ballots, err
	}
	return tally.Ballots, err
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
	saved, err := b.head(ctx, p.ID)
	return saved.Ballots == 0, err
}

// forgetPage is how many pieces are read at once, to be deleted.
const forgetPage = 16

// Forget removes both tallies of a poll that is no longer in the catalog.
func (b Box) Forget(ctx context.Context, pollID string) error {
	return errors.Join(b.live.Delete(ctx, pollID), b.forgetCopy(ctx, pollID))
}

// forgetCopy also finds the pieces that no copy names, which an archiver that was killed leaves behind.
func (b Box) forgetCopy(ctx context.Context, pollID string) error {
	if err := b.heads.Delete(ctx, pollID); err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	for {
		pieces, err := b.pieces.Find(ctx, store.Where{By: store.ByUser, Value: pollID}, "", forgetPage)
		if err != nil || len(pieces) == 0 {
			return err
		}
		for _, piece := range pieces {
			if err := b.deletePieces(ctx, []string{piece.ID}); err != nil {
				return err
			}
		}
	}
}

// head returns the copy in the catalog, without its pieces. A poll that has none has had no vote archived.
func (b Box) head(ctx context.Context, pollID string) (store.TallyCopy, error) {
	saved, err := b.heads.Get(ctx, pollID)
	if errors.Is(err, store.ErrNotFound) {
		return store.TallyCopy{Tally: poll.Tally{Poll: pollID}}, nil
	}
	return saved, err
}

// archived returns the tally in the catalog, with all its counts.
func (b Box) archived(ctx context.Context, pollID string) (poll.Tally, error) {
	saved, err := b.head(ctx, pollID)
	if err != nil || len(saved.CountPieces) == 0 {
		return saved.Tally, err
	}
	saved.Counts = map[poll.Mark]int64{}
	for _, id := range saved.CountPieces {
		piece, err := b.piece(ctx, id)
		if err != nil {
			return poll.Tally{}, err
		}
		maps.Copy(saved.Counts, piece.Counts)
	}
	return saved.Tally, nil
}
