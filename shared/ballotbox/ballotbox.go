// Package ballotbox keeps a poll's live tally and its archived copy in the catalog consistent, for both
// planes: the copy is only ever replaced by a newer one, and a live store that lost a tally restores it from the copy.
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

// Box reads, archives and restores the tallies of all polls. Where a method takes a poll's id, that is its TallyID.
type Box struct {
	live   store.Tallies
	polls  store.Polls
	heads  store.Table[store.TallyCopy]
	pieces store.Table[store.TallyPiece]
	// resuming makes concurrent votes on one poll share one restore.
	resuming *singleflight.Group
}

// New returns a Box that uses these stores.
func New(stores store.Stores) Box {
	return Box{live: stores.Tallies, polls: stores.Polls, heads: stores.TallyHeads, pieces: stores.TallyPieces, resuming: new(singleflight.Group)}
}

// Resume restores the poll's archived tally to the live store, unless that has one. It reads the poll from
// the catalog, so that a caller's stale copy cannot reopen a closed poll or bring back a deleted one.
// A large tally can take longer than ctx allows. The restore then continues in the background.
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
	p, err := b.polls.Get(ctx, poll.OfTally(pollID))
	if errors.Is(err, store.ErrNotFound) {
		return poll.NotFound()
	}
	if err != nil {
		return err
	}
	parts := b.parts(saved)
	parts.Epoch = max(saved.Epoch+1, time.Now().UnixMilli())
	return b.live.ResumeParts(ctx, p.GateOf(pollID), parts)
}

// Read returns the live tally, or the archived one of a poll that has none.
func (b Box) Read(ctx context.Context, pollID string) (poll.Tally, error) {
	tally, err := b.live.Read(ctx, pollID, poll.Stamp{})
	if errors.Is(err, store.ErrNotFound) {
		return b.archived(ctx, pollID)
	}
	return tally, err
}

// Ballots returns the number of ballots, without reading the counters.
func (b Box) Ballots(ctx context.Context, pollID string) (int64, error) {
	tally, err := b.live.Summary(ctx, pollID)
	if errors.Is(err, store.ErrNotFound) {
		saved, err := b.head(ctx, pollID)
		return saved.Ballots, err
	}
	return tally.Ballots, err
}

// Announce sends this revision's poll.Gate to the live store, which then applies it whatever the edges have cached.
func (b Box) Announce(ctx context.Context, p *poll.Poll) error {
	batches := []store.Batch{{Gate: p.Gate()}}
	if b.live.Cast(ctx, batches); errors.Is(batches[0].Err, store.ErrNotFound) {
		// An edge may be restoring the tally with the older revision right now, so restore it and send the gate again.
		if err := b.Resume(ctx, p.TallyID()); err != nil {
			return err
		}
		if b.live.Cast(ctx, batches); errors.Is(batches[0].Err, store.ErrNotFound) {
			return nil // so long expired that the live store keeps nothing of it
		}
	}
	return batches[0].Err
}

// Hold reports whether the poll has no votes, and if so rejects votes until the next Announce.
func (b Box) Hold(ctx context.Context, p *poll.Poll) (empty bool, err error) {
	if err := b.Announce(ctx, p); err != nil {
		return false, err
	}
	if empty, err = b.live.Hold(ctx, p.Gate()); !errors.Is(err, store.ErrNotFound) {
		return empty, err
	}
	saved, err := b.head(ctx, p.TallyID())
	return saved.Ballots == 0, err
}

// deletePageSize is how many pieces are listed at once for deletion.
const deletePageSize = 16

// Forget deletes the live tally and the archived copy of a deleted poll.
func (b Box) Forget(ctx context.Context, pollID string) error {
	return errors.Join(b.live.Delete(ctx, pollID), b.deleteCopy(ctx, pollID))
}

// deleteCopy also deletes orphaned pieces, which an archiver that was killed leaves behind.
func (b Box) deleteCopy(ctx context.Context, pollID string) error {
	if err := b.heads.Delete(ctx, pollID); err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	for {
		pieces, err := b.pieces.Find(ctx, store.Where{By: store.ByUser, Value: pollID}, "", deletePageSize)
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
