package poll

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"waypost/shared/link"
)

// MaxResets bounds the earlier runs of one poll.
const MaxResets = 100

const runSeparator = "~"

// Run is an earlier run of a poll: the poll as it was when a reset ended that run. Its votes stay in their own tally.
type Run struct {
	Poll    Poll      `json:"poll"`
	EndedAt time.Time `json:"ended_at"`
}

// TallyID names the tally of the poll's present run. A reset starts a new tally, and never empties one.
func (p *Poll) TallyID() string { return TallyID(p.ID, p.Resets) }

// TallyID names the tally that a poll has after that many resets.
func TallyID(pollID string, resets int) string {
	if resets == 0 {
		return pollID
	}
	return pollID + runSeparator + strconv.Itoa(resets)
}

// OfTally returns the id of the poll that a tally belongs to.
func OfTally(tallyID string) string {
	id, _, _ := strings.Cut(tallyID, runSeparator)
	return id
}

// GateOf returns the gate for one of the poll's tallies. That of an earlier run takes no votes.
func (p *Poll) GateOf(tallyID string) Gate {
	if tallyID == p.TallyID() {
		return p.Gate()
	}
	return Gate{Poll: tallyID, Revision: p.Revision, Deadline: 1, DropAt: p.Gate().DropAt}
}

// StartedAt is when the present run began.
func (p *Poll) StartedAt() time.Time { return cmp.Or(p.ResetAt, p.CreatedAt) }

// StartOver undoes all that happened to the voting: a close, a deadline that has passed, and the start of a quiz's clock.
// A quiz with a time limit then waits for its owner to start it.
func (p *Poll) StartOver(now time.Time) {
	if passed(p.ClosesAt, now) {
		p.ClosesAt = time.Time{}
	}
	p.ClosedAt, p.ReopenedAt, p.OpenedAt = time.Time{}, time.Time{}, time.Time{}
	p.Waiting = p.TimeLimit > 0
}

// Copy returns a new poll with the same question, rules, owner, domain and expiry. It has no id yet.
func (p *Poll) Copy(now time.Time) Poll {
	made := Poll{
		Address: link.Address{Domain: p.Domain}, Workspace: p.Workspace, ManageHash: p.ManageHash,
		Title: p.Title, Options: slices.Clone(p.Options), Correct: slices.Clone(p.Correct), Settings: p.Settings,
		CreatedAt: now, ClosesAt: p.ClosesAt, ExpiresAt: p.ExpiresAt,
	}
	made.StartOver(now)
	return made
}
