package ballotbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/store"
)

const (
	// pieceBytes is the size at which a list of voters is stored as a piece: a catalog record of its own.
	pieceBytes = 256 << 10
	// recentBytes is how much of the list stays in the copy itself, so that a slow poll does not write a piece for each vote.
	recentBytes = 32 << 10
	// inlineCounts is how many counters stay in the copy itself. With the voters of a tally
	// that is not large they come to 11 MB, and MongoDB's limit is 16 MB.
	inlineCounts = 400_000
	pieceCounts  = 20_000
	// inlineVoterBytes is how much those voters may take. Only ballots of long words come to more.
	inlineVoterBytes = 4 << 20
)

// copyBuilder builds a copy, and passes each of its new pieces to put.
type copyBuilder struct {
	put    func(store.TallyPiece) error
	result store.TallyCopy
	voters []byte
}

func newCopyBuilder(pollID string, put func(store.TallyPiece) error) *copyBuilder {
	return &copyBuilder{put: put, result: store.TallyCopy{Tally: poll.Tally{Poll: pollID}}}
}

// extend starts with the voters of an earlier copy, whose pieces the new one shares.
func (builder *copyBuilder) extend(earlier store.TallyCopy) *copyBuilder {
	builder.result.VoterPieces, builder.result.Listed, builder.voters = slices.Clone(earlier.VoterPieces), earlier.Listed, []byte(earlier.RecentVoters)
	return builder
}

func (builder *copyBuilder) addVoters(list poll.VoterList) error {
	builder.voters, builder.result.Listed = append(builder.voters, list...), builder.result.Listed+int64(list.Len())
	return builder.flushVoters(pieceBytes)
}

func (builder *copyBuilder) flushVoters(atLeast int) error {
	if len(builder.voters) < atLeast {
		return nil
	}
	piece := store.TallyPiece{Voters: poll.VoterList(builder.voters)}
	builder.voters = builder.voters[:0]
	return builder.addPiece(&builder.result.VoterPieces, piece)
}

func (builder *copyBuilder) addPiece(to *[]string, piece store.TallyPiece) error {
	piece.Poll, piece.ID = builder.result.Poll, builder.result.Poll+"/"+rand.Text()[:16]
	*to = append(*to, piece.ID)
	return builder.put(piece)
}

// finishListed returns the copy of t, with the voters that were passed to addVoters.
func (builder *copyBuilder) finishListed(t poll.Tally, exact bool) (store.TallyCopy, error) {
	if err := builder.flushVoters(recentBytes); err != nil {
		return builder.result, err
	}
	t.Voters, builder.result.RecentVoters, builder.result.Exact = nil, poll.VoterList(builder.voters), exact
	return builder.finish(t)
}

// finish returns the copy of t.
func (builder *copyBuilder) finish(t poll.Tally) (store.TallyCopy, error) {
	if builder.result.Tally = t; len(t.Counts) <= inlineCounts {
		return builder.result, nil
	}
	builder.result.Counts = nil
	counts, left := map[poll.Mark]int64{}, len(t.Counts)
	for mark, count := range t.Counts {
		if counts[mark], left = count, left-1; len(counts) < pieceCounts && left > 0 {
			continue
		}
		if err := builder.addPiece(&builder.result.CountPieces, store.TallyPiece{Counts: counts}); err != nil {
			return builder.result, err
		}
		counts = map[poll.Mark]int64{}
	}
	return builder.result, nil
}

// fingerprint is equal for two copies of a poll's tally only if their contents are.
func fingerprint(c store.TallyCopy) string {
	return fmt.Sprintf("%d.%d.%t.%x", c.Epoch, c.Version, c.Exact, xxhash.Sum64String(strings.Join(c.Pieces(), " ")))
}

func without(ids, unwanted []string) []string {
	drop := make(map[string]bool, len(unwanted))
	for _, id := range unwanted {
		drop[id] = true
	}
	return slices.DeleteFunc(ids, func(id string) bool { return drop[id] })
}

// piece returns ErrStale for a missing piece, which means that the copy was replaced after it was read.
func (b Box) piece(ctx context.Context, id string) (store.TallyPiece, error) {
	piece, err := b.pieces.Get(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return piece, fault.Away(fmt.Errorf("reading the archived piece %s: %w", id, store.ErrStale))
	}
	return piece, err
}

// parts returns a copy in the order in which it is restored: its pieces, and then its own contents.
func (b Box) parts(c store.TallyCopy) store.TallyParts {
	ids := c.Pieces()
	return store.TallyParts{ID: fingerprint(c), Stamp: c.Stamp, Ballots: c.Ballots, Len: len(ids) + 1,
		Get: func(ctx context.Context, i int) (poll.Tally, error) {
			if i == len(ids) {
				return withVoters(c.Tally, c.RecentVoters), nil
			}
			piece, err := b.piece(ctx, ids[i])
			return withVoters(poll.Tally{Counts: piece.Counts}, piece.Voters), err
		},
	}
}

func withVoters(t poll.Tally, list poll.VoterList) poll.Tally {
	if list != "" {
		t.Voters = maps.Collect(list.All())
	}
	return t
}
