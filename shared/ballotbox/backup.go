package ballotbox

import (
	"context"
	"errors"

	"waypost/shared/poll"
	"waypost/shared/store"
)

// Export returns a copy of a poll's latest tally, after passing all its pieces, and perhaps some unused
// ones, to put. It writes to no store, and returns ErrNotFound for a poll that never had a tally.
func (b Box) Export(ctx context.Context, pollID string, put func(store.TallyPiece) error) (latest store.TallyCopy, err error) {
	err = retryIfStale(func() error {
		latest, err = b.tryExport(ctx, pollID, put)
		return err
	})
	return latest, err
}

func (b Box) tryExport(ctx context.Context, pollID string, put func(store.TallyPiece) error) (store.TallyCopy, error) {
	live, err := b.current(ctx, pollID)
	isLive := err == nil
	if !isLive && !errors.Is(err, store.ErrNotFound) {
		return store.TallyCopy{}, err
	}
	saved, err := b.heads.Get(ctx, pollID)
	if err != nil && (!isLive || !errors.Is(err, store.ErrNotFound)) {
		return saved, err
	}
	latest, written := saved, []string(nil)
	if err != nil || (isLive && outdated(saved, live)) {
		latest, err = b.nextCopy(ctx, saved, live, func(piece store.TallyPiece) error {
			written = append(written, piece.ID)
			return put(piece)
		})
		if errors.Is(err, store.ErrNotFound) {
			return latest, store.ErrStale // wiped meanwhile
		}
		if err != nil {
			return latest, err
		}
	}
	for _, id := range without(latest.Pieces(), written) {
		piece, err := b.piece(ctx, id)
		if err == nil {
			err = put(piece)
		}
		if err != nil {
			return latest, err
		}
	}
	return latest, nil
}

// Import stores a copy whose pieces are in the catalog, unless the poll has one.
// The copy may also be a whole tally of any size, which is cut into pieces here.
func (b Box) Import(ctx context.Context, c store.TallyCopy) error {
	if _, err := b.heads.Get(ctx, c.Poll); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	c, err := split(c, func(piece store.TallyPiece) error { return b.pieces.Insert(ctx, piece) })
	if err != nil {
		return err
	}
	return b.heads.Insert(ctx, c)
}

// Restore imports a copy, and gives the live store exactly that tally.
func (b Box) Restore(ctx context.Context, gate poll.Gate, c store.TallyCopy) error {
	if err := b.Import(ctx, c); err != nil {
		return err
	}
	stored, err := b.head(ctx, c.Poll)
	if err != nil {
		return err
	}
	return b.live.ResumeParts(ctx, gate, b.parts(stored))
}

func votersSize(t poll.Tally) (size int) {
	for voter, marks := range t.Voters {
		size += len(voter) + len(marks)
	}
	return size
}

// split moves what is too large for one record into pieces.
func split(c store.TallyCopy, put func(store.TallyPiece) error) (store.TallyCopy, error) {
	builder := newCopyBuilder(c.Poll, put)
	if len(c.Voters) == 0 || (!large(c.Tally) && votersSize(c.Tally) <= inlineVoterBytes) {
		builder.result = c
		return builder.finish(c.Tally)
	}
	for voter, marks := range c.Voters {
		if err := builder.addVoters(poll.VoterList(poll.AppendVoter(nil, voter, marks))); err != nil {
			return c, err
		}
	}
	return builder.finishListed(c.Tally, true)
}
