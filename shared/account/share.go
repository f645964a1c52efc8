package account

import "time"

// Share lets anyone who has its token read the statistics of one link, or of the links that have one tag.
// It belongs to its workspace, and so outlives the membership of whoever made it.
type Share struct {
	ID        string `json:"id"`
	Hash      string `json:"hash"`
	Workspace string `json:"workspace"`
	// Exactly one of Link, which is an id, and Tag is set.
	Link string `json:"link,omitempty"`
	Tag  string `json:"tag,omitempty"`
	// Name is the heading of the shared page. It may be empty.
	Name      string    `json:"name,omitempty"`
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// Expired reports whether the share's expiry has passed.
func (s *Share) Expired(now time.Time) bool {
	return !s.ExpiresAt.IsZero() && !now.Before(s.ExpiresAt)
}
