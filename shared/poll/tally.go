package poll

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"waypost/shared/fault"
)

// keptLive is how long the live store keeps a tally after its poll expired, for control to archive it.
const keptLive = 7 * 24 * time.Hour

// MaxCounters is how many counters a tally may have before it takes no more votes. Results are counted
// from all of them, so this bounds their time and memory. Every ranking of 14 options fits.
const MaxCounters = 1 << 17

// Full is the answer to a vote on a poll whose tally has MaxCounters counters.
func Full() error {
	return fault.New(fault.PollClosed, "This poll is full: it holds as many different rankings as can be counted. Your vote was not counted.")
}

// Stamp orders the states of one tally.
type Stamp struct {
	// Epoch rises each time the tally is resumed from its archived copy.
	Epoch int64 `json:"epoch"`
	// Version rises with each vote.
	Version int64 `json:"version"`
}

// After reports whether s belongs to a later state than other.
func (s Stamp) After(other Stamp) bool {
	return cmp.Or(cmp.Compare(s.Epoch, other.Epoch), cmp.Compare(s.Version, other.Version)) > 0
}

// Tally is the votes of one poll at one moment.
type Tally struct {
	Poll string `json:"poll"`
	Stamp
	Ballots int64          `json:"ballots"`
	Counts  map[Mark]int64 `json:"counts,omitempty"`
	// Voters holds each known voter's ballot. Only copies have it.
	Voters map[string]Marks `json:"voters,omitempty"`
}

// Gate is what the live store must know of a poll to admit a vote in the same step that counts it.
// The store keeps the gate with the highest revision that anyone has shown it.
type Gate struct {
	Poll     string
	Revision int64
	// Shape is the same for two revisions only if a ballot means the same in both.
	Shape string
	// Deadline is when voting ends, and DropAt when the tally may be forgotten, in Unix milliseconds; 0 is never.
	Deadline, DropAt int64
	AllowChange      bool
}

// Gate returns the gate of this revision of the poll.
func (p *Poll) Gate() Gate {
	shape := xxhash.New()
	_, _ = fmt.Fprintf(shape, "%q %s %d %d %s", p.Options, p.Kind, p.MinChoices, p.MostChoices(), p.OneVotePer) // never fails
	g := Gate{Poll: p.ID, Revision: p.Revision, Shape: strconv.FormatUint(shape.Sum64(), 36), AllowChange: p.AllowChange}
	if !p.ExpiresAt.IsZero() {
		g.Deadline, g.DropAt = p.ExpiresAt.UnixMilli(), p.ExpiresAt.Add(keptLive).UnixMilli()
	}
	switch {
	case !p.ClosedAt.IsZero() || p.Blocked:
		g.Deadline = 1 // long past, whatever the store's clock says
	case !p.ClosesAt.IsZero():
		g.Deadline = max(p.ClosesAt.UnixMilli(), 1)
	}
	return g
}
