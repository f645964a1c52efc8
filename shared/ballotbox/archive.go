package ballotbox

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/store"
)

// maxAttempts bounds the retries when another process replaces the copy concurrently.
const maxAttempts = 8

// Archive copies every tally that changed to the catalog.
func (b Box) Archive(ctx context.Context) error {
	return b.live.Archive(ctx, func(t poll.Tally) error { return b.save(ctx, t) })
}

// ArchiveOne copies one poll's tally to the catalog now.
func (b Box) ArchiveOne(ctx context.Context, pollID string) error {
	tally, err := b.current(ctx, pollID)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	return b.save(ctx, tally)
}

// current returns the live tally, with its voters unless it is large.
func (b Box) current(ctx context.Context, pollID string) (poll.Tally, error) {
	summary, err := b.live.Summary(ctx, pollID)
	switch {
	case err != nil:
		return summary, err
	case large(summary):
		return b.live.Read(ctx, pollID, poll.Stamp{Version: -1})
	}
	return b.live.Export(ctx, pollID)
}

func (b Box) save(ctx context.Context, t poll.Tally) error {
	// ErrNotFound means that the live tally was deleted or wiped, which leaves nothing to save.
	if err := retryIfStale(func() error { return b.trySave(ctx, t) }); err != nil && !errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("archiving the tally of poll %s: %w", t.Poll, err)
	}
	return nil
}

func retryIfStale(try func() error) error {
	for range maxAttempts {
		if err := try(); !errors.Is(err, store.ErrStale) {
			return err
		}
	}
	return fault.Away(store.ErrStale)
}

// trySave writes the new pieces, then the copy that refers to them, and then deletes the pieces that are no longer used.
func (b Box) trySave(ctx context.Context, t poll.Tally) error {
	saved, err := b.head(ctx, t.Poll)
	if err != nil || !outdated(saved, t) {
		return err
	}
	var written []string
	next, err := b.nextCopy(ctx, saved, t, func(piece store.TallyPiece) error {
		written = append(written, piece.ID)
		return b.pieces.Insert(ctx, piece)
	})
	if err == nil {
		if err = b.replace(ctx, saved, next); err == nil {
			return b.deletePieces(ctx, without(slices.Concat(saved.Pieces(), written), next.Pieces()))
		}
		if !errors.Is(err, store.ErrStale) {
			return err // the copy may have been stored, so its pieces stay
		}
	}
	// If this fails, the pieces are deleted with the poll.
	_ = b.deletePieces(ctx, written)
	return err
}

// replace is a compare-and-swap: it stores next if the stored copy still equals saved, or returns ErrStale.
func (b Box) replace(ctx context.Context, saved, next store.TallyCopy) error {
	_, err := b.heads.Update(ctx, next.Poll, func(stored *store.TallyCopy) error {
		if fingerprint(*stored) != fingerprint(saved) {
			return store.ErrStale
		}
		*stored = next
		return nil
	})
	if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if err = b.heads.Insert(ctx, next); errors.Is(err, store.ErrExists) {
		return store.ErrStale
	}
	if err != nil {
		return err
	}
	// The poll may have been deleted during the save, and its copy must not outlive it.
	if _, err = b.polls.Get(ctx, poll.OfTally(next.Poll)); errors.Is(err, store.ErrNotFound) {
		return b.Forget(ctx, next.Poll)
	}
	return err
}

// nextCopy builds the successor of saved, which holds t or a later state. It passes its new pieces to put.
func (b Box) nextCopy(ctx context.Context, saved store.TallyCopy, t poll.Tally, put func(store.TallyPiece) error) (store.TallyCopy, error) {
	if !large(t) {
		return split(store.TallyCopy{Tally: t}, put)
	}
	// Replaced ballots accumulate in the pieces. Once they outnumber the voters, the whole list is rewritten.
	if saved.Exact && saved.Listed <= 2*t.Ballots {
		builder := newCopyBuilder(t.Poll, put).extend(saved)
		err := b.live.EachChange(ctx, t.Poll, saved.Stamp, t.Stamp, builder.addVoters)
		if err == nil {
			return builder.finishListed(t, true)
		}
		if !errors.Is(err, store.ErrStale) {
			return saved, err
		}
		// The usual cause is that another process has archived these changes.
		if now, err := b.head(ctx, t.Poll); err != nil || fingerprint(now) != fingerprint(saved) {
			return saved, errors.Join(err, store.ErrStale)
		}
	}
	return b.listAll(ctx, t, newCopyBuilder(t.Poll, put))
}

// listAll reads every voter while voting goes on, and then adds the votes that were cast meanwhile.
func (b Box) listAll(ctx context.Context, before poll.Tally, builder *copyBuilder) (store.TallyCopy, error) {
	if err := b.live.EachVoter(ctx, before.Poll, builder.addVoters); err != nil {
		return store.TallyCopy{}, err
	}
	after, err := b.live.Read(ctx, before.Poll, before.Stamp)
	switch {
	case err != nil:
		return store.TallyCopy{}, err
	case after.Epoch != before.Epoch:
		return store.TallyCopy{}, store.ErrNotFound
	case after.Stamp == before.Stamp:
		return builder.finishListed(before, true)
	}
	// If the changes are not all known, the counts are still worth saving, and the next pass lists the voters again.
	err = b.live.EachChange(ctx, before.Poll, before.Stamp, after.Stamp, builder.addVoters)
	if err != nil && !errors.Is(err, store.ErrStale) {
		return store.TallyCopy{}, err
	}
	return builder.finishListed(after, err == nil)
}

func (b Box) deletePieces(ctx context.Context, ids []string) error {
	for _, id := range ids {
		if err := b.pieces.Delete(ctx, id); err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return nil
}

func large(t poll.Tally) bool { return t.Ballots > store.ArchivedVoters }

// outdated reports whether the live tally t has anything that its copy lacks.
func outdated(saved store.TallyCopy, t poll.Tally) bool {
	return t.After(saved.Stamp) || (t.Stamp == saved.Stamp && large(t) && !saved.Exact)
}
