// Package poll is the poll and its rules: its kinds, settings, ballots, tallies and results.
// It does no I/O. The JSON tags are the stored form; only Results is also the API's.
package poll

import (
	"crypto/rand"
	"net/url"
	"time"

	"waypost/shared/fault"
	"waypost/shared/i18n"
	"waypost/shared/link"
)

// IDLength is the number of letters and digits in a poll's id.
const IDLength = 7

const idAlphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

// Poll is a question and its options. Its ID is also its key on the default domain.
type Poll struct {
	ID string `json:"id"`
	link.Address
	// Workspace is empty for a poll made without an account, which has a ManageHash instead.
	Workspace  string `json:"workspace,omitempty"`
	ManageHash string `json:"manage_hash,omitempty"`
	// RoomRevision is the revision of its room that a question has last been brought in line with.
	RoomRevision int64 `json:"room_revision,omitempty"`

	Title   string   `json:"title"`
	Options []string `json:"options"`
	// Correct makes a choice a quiz. It holds the indices of the right options, and is a secret until voting ends.
	Correct []int `json:"correct,omitempty"`
	Settings
	// Room is the room that the poll is a question of, if any. A voter has one id in all its polls.
	Room string `json:"room,omitempty"`
	// Waiting says that voting has not ended and is not open either: it is yet to begin, or is paused.
	Waiting bool `json:"waiting,omitempty"`
	// ResultsHidden hides the results from all but the owner, whatever ShowResults says.
	ResultsHidden bool `json:"results_hidden,omitempty"`
	// Invites is how many invites have been made.
	Invites int `json:"invites,omitempty"`
	// Blocked is an administrator's decision, which the owner cannot undo.
	Blocked bool `json:"blocked,omitempty"`
	// BlockCauses says why Blocked is set. Change both through SetBlock.
	BlockCauses link.BlockCauses `json:"block_causes,omitempty"`

	CreatedAt time.Time `json:"created_at"`
	// ClosesAt is the deadline, and ClosedAt is when the owner ended the voting.
	ClosesAt time.Time `json:"closes_at,omitzero"`
	ClosedAt time.Time `json:"closed_at,omitzero"`
	// OpenedAt is when a quiz's time limit began to run, by the live store's clock.
	OpenedAt time.Time `json:"opened_at,omitzero"`
	// ReopenedAt is when voting last began again after it had ended.
	ReopenedAt time.Time `json:"reopened_at,omitzero"`
	ExpiresAt  time.Time `json:"expires_at,omitzero"`
	// Resets is the number of earlier runs, and ResetAt is when the present one began, unless it is the first.
	Resets  int       `json:"resets,omitempty"`
	ResetAt time.Time `json:"reset_at,omitzero"`
	// Revision is incremented with each change, so that two edits at once cannot overwrite each other.
	Revision int64 `json:"revision,omitempty"`
}

// NewID returns a random id.
func NewID() string {
	id := make([]byte, 0, IDLength)
	for len(id) < IDLength {
		var raw [1]byte
		_, _ = rand.Read(raw[:]) // never fails
		if i := int(raw[0] >> 2); i < len(idAlphabet) {
			id = append(id, idAlphabet[i])
		}
	}
	return string(id)
}

// Name is the poll's key, in the namespace that it shares with links.
func (p *Poll) Name() link.Name { return link.Name{Key: p.ID} }

// PageURL is the address of the ballot, and the start of the addresses of the poll's other pages.
func (p *Poll) PageURL(base *url.URL) string { return p.NameOf(p.ID).ShortURL(base) }

// Expired reports whether the poll is gone for all but its owner.
func (p *Poll) Expired(now time.Time) bool { return passed(p.ExpiresAt, now) }

// Closed reports whether voting has ended, for whatever reason.
func (p *Poll) Closed(now time.Time) bool {
	return !p.ClosedAt.IsZero() || passed(p.EndsAt(), now) || p.Expired(now)
}

// TakesVotes reports whether a vote would count now.
func (p *Poll) TakesVotes(now time.Time) bool { return !p.Waiting && !p.Blocked && !p.Closed(now) }

// SetBlock adds or removes one cause of the poll's block.
func (p *Poll) SetBlock(cause link.BlockCause, on bool) {
	p.Blocked, p.BlockCauses = p.BlockCauses.Set(p.Blocked, cause, on)
}

// Reopen opens the voting: it undoes the owner's close, ends a wait, and removes a deadline that has passed.
// A quiz that took no votes gets its whole time limit again.
func (p *Poll) Reopen(now time.Time) error {
	switch {
	case p.Blocked:
		return fault.New(fault.Conflict, "An administrator has disabled this poll, so it cannot be reopened.")
	case p.Expired(now):
		return fault.New(fault.Conflict, "This poll has expired. Give it a later expiry, then reopen it.")
	case !p.TakesVotes(now):
		p.OpenedAt = time.Time{}
	}
	if passed(p.ClosesAt, now) {
		p.ClosesAt = time.Time{}
	}
	p.ClosedAt, p.Waiting = time.Time{}, false
	return nil
}

// CheckPublic returns an error if the poll is expired or blocked, so that only its owner may see it.
func (p *Poll) CheckPublic(now time.Time) error {
	switch {
	case p.Expired(now):
		return NotFound()
	case p.Blocked:
		return fault.Translated(fault.Gone, i18n.M("An administrator has disabled this poll."))
	}
	return nil
}

// ReleaseAt is when the poll may be deleted. It is zero, for never, if a workspace owns the poll.
func (p *Poll) ReleaseAt() time.Time {
	if p.Workspace != "" || p.ExpiresAt.IsZero() {
		return time.Time{}
	}
	return p.ExpiresAt.Add(link.KeptFor)
}

// NotFound is the error for a poll that does not exist, has expired, or belongs to someone else.
func NotFound() error {
	return fault.Translated(fault.PollNotFound, i18n.M("This poll does not exist or has expired. Check its address."))
}

func passed(t, now time.Time) bool { return !t.IsZero() && !now.Before(t) }
