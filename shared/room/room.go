// Package room is the room and its rules: an ordered list of polls behind one code, which a presenter steps through.
// It does no I/O. The JSON tags are the stored form, not the API's.
package room

import (
	"net/url"
	"time"

	"waypost/shared/fault"
	"waypost/shared/i18n"
	"waypost/shared/link"
)

// Limits of a room. The title's is in the characters that a person sees.
const (
	MaxTitle     = 200
	MaxQuestions = 100
)

// Room is a lecture or a meeting. Its ID is the code that the audience types, and its key on the default domain.
type Room struct {
	ID string `json:"id"`
	link.Address
	// Workspace is empty for a room made without an account, which has a ManageHash instead. Its polls have the same owner.
	Workspace  string `json:"workspace,omitempty"`
	ManageHash string `json:"manage_hash,omitempty"`

	Title string `json:"title"`
	// Questions are the ids of its polls, in order.
	Questions []string `json:"questions,omitempty"`
	Controls
	// OpenedIn is the revision in which the presenter last opened voting.
	OpenedIn int64 `json:"opened_in,omitempty"`
	// Resets is the number of earlier runs. Its polls have the same.
	Resets int `json:"resets,omitempty"`

	// Blocked is an administrator's decision. Change it and BlockCauses through SetBlock.
	Blocked     bool             `json:"blocked,omitempty"`
	BlockCauses link.BlockCauses `json:"block_causes,omitempty"`

	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// Revision is incremented with each change, so that two edits at once cannot overwrite each other.
	Revision int64 `json:"revision,omitempty"`
}

// Name is the room's key, in the namespace that it shares with links and polls.
func (r *Room) Name() link.Name { return link.Name{Key: r.ID} }

// JoinURL is the audience's page, under the room's alias and domain if it has them.
func (r *Room) JoinURL(base *url.URL) string { return r.NameOf(r.ID).ShortURL(base) }

// CurrentID returns the id of the current question's poll, or "" if the room has no question.
func (r *Room) CurrentID() string {
	if r.Current >= len(r.Questions) {
		return ""
	}
	return r.Questions[r.Current]
}

// Expired reports whether the room is gone for all but its owner.
func (r *Room) Expired(now time.Time) bool { return !r.ExpiresAt.IsZero() && !now.Before(r.ExpiresAt) }

// SetBlock adds or removes one cause of the room's block.
func (r *Room) SetBlock(cause link.BlockCause, on bool) {
	r.Blocked, r.BlockCauses = r.BlockCauses.Set(r.Blocked, cause, on)
}

// CheckPublic returns an error if the room is expired or blocked, so that only its owner may see it.
func (r *Room) CheckPublic(now time.Time) error {
	switch {
	case r.Expired(now):
		return NotFound()
	case r.Blocked:
		return fault.Translated(fault.Gone, i18n.M("An administrator has disabled this room."))
	}
	return nil
}

// CheckUsable returns the error for an owner who starts something in a room that no audience can reach.
func (r *Room) CheckUsable(now time.Time) error {
	switch {
	case r.Blocked:
		return fault.New(fault.Conflict, "An administrator has disabled this room, so it takes no votes.")
	case r.Expired(now):
		return fault.New(fault.Conflict, "This room has expired. Give it a later expiry, or duplicate it.")
	}
	return nil
}

// ReleaseAt is when the room may be deleted. It is zero, for never, if a workspace owns the room.
func (r *Room) ReleaseAt() time.Time {
	if r.Workspace != "" || r.ExpiresAt.IsZero() {
		return time.Time{}
	}
	return r.ExpiresAt.Add(link.KeptFor)
}

// NotFound is the error for a room that does not exist or has expired.
func NotFound() error {
	return fault.Translated(fault.NotFound, i18n.M("No room has this code. Check it for a typing mistake."))
}
