package poll

import (
	"cmp"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"waypost/shared/fault"
	"waypost/shared/i18n"
)

// tallyRetention is how long the live store keeps a tally after its poll expired, so that control can archive it.
const tallyRetention = 7 * 24 * time.Hour

// MaxCounters is how many counters a tally may have before it takes no more votes. Results are counted
// from all of them, so this bounds their time and memory. Every ranking of 14 options fits.
const MaxCounters = 1 << 17

// Full is the error for a vote on a poll whose tally has MaxCounters counters.
func Full() error {
	return fault.Translated(fault.PollClosed, i18n.M("This poll is full: it holds as many different rankings as can be counted. Your vote was not counted."))
}

// Full is the error for a vote that the poll has no room for.
func (p *Poll) Full() error {
	switch {
	case p.Kind == Words:
		return fault.Translated(fault.PollClosed, i18n.M("This word cloud is full. It takes only words that it already has."))
	case p.Kind == Questions:
		return fault.Translated(fault.PollClosed, i18n.M("This poll holds as many questions as it can. You can still upvote them."))
	case p.IsQuiz():
		return fault.Translated(fault.PollClosed, i18n.M("This quiz has as many players as it can take."))
	}
	return Full()
}

// Stamp is the version of a tally, which orders its states.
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
	// Voters holds each known voter's ballot. It is set only for archiving and backups.
	Voters map[string]Marks `json:"voters,omitempty"`
}

// Gate is the part of a poll's settings that the live store needs to accept or reject a vote atomically.
// The store keeps the gate with the highest revision that it has been sent.
type Gate struct {
	Poll     string
	Revision int64
	// Shape is a hash of the fields that give a ballot its meaning: those that FrozenField compares.
	Shape string
	// Deadline is when voting ends, and DropAt when the tally may be deleted, in Unix milliseconds; 0 is never.
	Deadline, DropAt int64
	AllowChange      bool

	// These follow from the shape, so the store takes them from each batch and does not keep them.
	// MaxTexts, if not 0, is how many counters of text the tally may have.
	MaxTexts int64
	// Quiz makes the store note the time on each ballot, and take at most MaxPlayers.
	Quiz bool
}

// Gate returns the gate of this revision of the poll.
func (p *Poll) Gate() Gate {
	g := Gate{Poll: p.TallyID(), Revision: p.Revision, Shape: p.shape(), AllowChange: p.AllowChange, MaxTexts: p.maxTexts(), Quiz: p.IsQuiz()}
	if !p.ExpiresAt.IsZero() {
		g.Deadline, g.DropAt = p.ExpiresAt.UnixMilli(), p.ExpiresAt.Add(tallyRetention).UnixMilli()
	}
	switch end := p.EndsAt(); {
	case !p.ClosedAt.IsZero() || p.Blocked || p.Waiting:
		g.Deadline = 1 // long past, whatever the store's clock says
	case !end.IsZero() && (g.Deadline == 0 || end.UnixMilli() < g.Deadline):
		g.Deadline = max(end.UnixMilli(), 1)
	}
	return g
}

func (p *Poll) maxTexts() int64 {
	if p.Kind == Words {
		return MaxSpellings
	}
	return MaxEntries * oneIf(p.Kind == Questions)
}

// shape hashes a text such as ["Soup" "Pie"] choice 1 2 browser. Stores keep the hash, so the text must not
// change. It avoids fmt because it runs for every batch of votes. Ballot pages show the hash, so a quiz's right answer is no part of it.
func (p *Poll) shape() string {
	text := append(make([]byte, 0, 512), '[')
	for i, option := range p.Options {
		if i > 0 {
			text = append(text, ' ')
		}
		text = strconv.AppendQuote(text, option)
	}
	text = append(append(text, "] "...), p.Kind...)
	text = strconv.AppendInt(append(text, ' '), int64(p.MinChoices), 10)
	text = strconv.AppendInt(append(text, ' '), int64(p.MostChoices()), 10)
	if p.MaxWords != 0 || p.IsQuiz() {
		text = strconv.AppendInt(append(text, " +"...), int64(p.MaxWords+p.TimeLimit), 10)
	}
	return strconv.FormatUint(xxhash.Sum64(append(append(text, ' '), p.OneVotePer...)), 36)
}
