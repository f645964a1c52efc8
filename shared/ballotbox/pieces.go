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
	// pieceBytes is the size at which a list of voters becomes a piece.
	pieceBytes = 256 << 10
	// recentBytes is how long a list the copy itself keeps, so that a slow poll makes no piece for each vote.
	recentBytes = 32 << 10
	// ownCounts is how many counters the copy itself keeps. With the voters of a tally
	// that is not large they come to 11 MB, and MongoDB takes 16.
	ownCounts   = 400_000
	pieceCounts = 20_000
)

// packer makes a copy, and passes each of its new pieces to put.
type packer struct {
	put    func(store.TallyPiece) error
	result store.TallyCopy
	voters []byte
}

func newPacker(pollID string, put func(store.TallyPiece) error) *packer {
	return &packer{put: put, result: store.TallyCopy{Tally: poll.Tally{Poll: pollID}}}
}

// after starts with the voters of an earlier copy, whose pieces the new one shares.
func (p *packer) after(earlier store.TallyCopy) *packer {
	p.result.VoterPieces, p.result.Listed, p.voters = slices.Clone(earlier.VoterPieces), earlier.Listed, []byte(earlier.RecentVoters)
	return p
}

func (p *packer) addVoters(list poll.VoterList) error {
	p.voters, p.result.Listed = append(p.voters, list...), p.result.Listed+int64(list.Len())
	return p.flushVoters(pieceBytes)
}

func (p *packer) flushVoters(atLeast int) error {
	if len(p.voters) < atLeast {
		return nil
	}
	piece := store.TallyPiece{Voters: poll.VoterList(p.voters)}
	p.voters = p.voters[:0]
	return p.addPiece(&p.result.VoterPieces, piece)
}

func (p *packer) addPiece(to *[]string, piece store.TallyPiece) error {
	piece.Poll, piece.ID = p.result.Poll, p.result.Poll+"/"+rand.Text()[:16]
	*to = append(*to, piece.ID)
	return p.put(piece)
}

// finishListed returns the copy of t whose voters are those that were added.
func (p *packer) finishListed(t poll.Tally, exact bool) (store.TallyCopy, error) {
	if err := p.flushVoters(recentBytes); err != nil {
		return p.result, err
	}
	t.Voters, p.result.RecentVoters, p.result.Exact = nil, poll.VoterList(p.voters), exact
	return p.finish(t)
}

// finish returns the copy of t.
func (p *packer) finish(t poll.Tally) (store.TallyCopy, error) {
	if p.result.Tally = t; len(t.Counts) <= ownCounts {
		return p.result, nil
	}
	p.result.Counts = nil
	counts, left := map[poll.Mark]int64{}, len(t.Counts)
	for mark, count := range t.Counts {
		if counts[mark], left = count, left-1; len(counts) < pieceCounts && left > 0 {
			continue
		}
		if err := p.addPiece(&p.result.CountPieces, store.TallyPiece{Counts: counts}); err != nil {
			return p.result, err
		}
		counts = map[poll.Mark]int64{}
	}
	return p.result, nil
}

// identity is the same for two copies of a poll's tally only if they hold the same.
func identity(c store.TallyCopy) string {
	return fmt.Sprintf("%d.%d.%t.%x", c.Epoch, c.Version, c.Exact, xxhash.Sum64String(strings.Join(c.Pieces(), " ")))
}

func without(ids, unwanted []string) []string {
	drop := make(map[string]bool, len(unwanted))
	for _, id := range unwanted {
		drop[id] = true
	}
	return slices.DeleteFunc(ids, func(id string) bool { return drop[id] })
}

// piece reports a missing piece as ErrStale, since that is how a copy looks that was replaced after it was read.
func (b Box) piece(ctx context.Context, id string) (store.TallyPiece, error) {
	piece, err := b.pieces.Get(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return piece, fault.Away(fmt.Errorf("reading the archived piece %s: %w", id, store.ErrStale))
	}
	return piece, err
}

// parts returns a copy as the live store resumes it: piece by piece, and last what the copy itself holds.
func (b Box) parts(c store.TallyCopy) store.TallyParts {
	ids := c.Pieces()
	return store.TallyParts{ID: identity(c), Stamp: c.Stamp, Ballots: c.Ballots, Len: len(ids) + 1,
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
