// Package poll is the poll and its rules: settings, ballots, tallies and ranked counts.
// It does no I/O. The JSON tags are the stored form, not the API's.
package poll

import (
	"time"

	"waypost/shared/link"
)

// Poll is a question and its options. Its ID is also its key on the default domain.
type Poll struct {
	ID string `json:"id"`
	// Workspace is empty for a poll made without an account, which has a ManageHash instead.
	Workspace  string `json:"workspace,omitempty"`
	ManageHash string `json:"manage_hash,omitempty"`

	Title   string   `json:"title"`
	Options []string `json:"options"`
	// Blocked is an administrator's decision, which the owner cannot undo.
	Blocked bool `json:"blocked,omitempty"`

	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// Revision rises with each change, so that two edits at once cannot overwrite each other.
	Revision int64 `json:"revision,omitempty"`
}

// Name is the poll's place among the keys.
func (p *Poll) Name() link.Name { return link.Name{Key: p.ID} }

// ReleaseAt is when the poll may be forgotten, or zero for never: a workspace keeps its results.
func (p *Poll) ReleaseAt() time.Time {
	if p.Workspace != "" || p.ExpiresAt.IsZero() {
		return time.Time{}
	}
	return p.ExpiresAt.Add(link.KeptFor)
}
