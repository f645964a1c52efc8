// Package account defines users, workspaces, roles, API keys and one-time tickets.
// It does no I/O. The JSON tags are the stored form, not the API's.
package account

import (
	"time"

	"waypost/shared/link"
)

// Workspace owns links, polls, domains and API keys.
type Workspace struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created_at"`
	// DefaultDomain and DefaultLifetime are for new links, and where they are empty the server's apply.
	// The lifetime is a span such as "30d", or Never.
	DefaultDomain   string `json:"default_domain,omitempty"`
	DefaultLifetime string `json:"default_lifetime,omitempty"`
}

// Never is the default lifetime with which links do not expire.
const Never = "never"

// Role is what a member may do in a workspace.
type Role string

// The roles, from most rights to least.
const (
	Owner  Role = "owner"
	Editor Role = "editor"
	Viewer Role = "viewer"
)

// Member gives a user a role in a workspace.
type Member struct {
	Workspace string `json:"workspace"`
	User      string `json:"user"`
	Role      Role   `json:"role"`
	// Grant gets a new random value when the user joins or their role changes, which invalidates their earlier invitations.
	Grant     string    `json:"grant,omitempty"`
	CreatedAt time.Time `json:"created_at"`
}

// MemberID is the id under which a membership is stored.
func MemberID(workspace, user string) string { return workspace + ":" + user }

// Scope is what an API key may do.
type Scope string

// The scopes of an API key.
const (
	Read  Scope = "read"
	Write Scope = "write"
)

// APIKey lets a program act in one workspace, with no more rights than User has there.
// A key without a User is the workspace's own, and outlives whoever made it.
type APIKey struct {
	ID        string    `json:"id"`
	Hash      string    `json:"hash"`
	Workspace string    `json:"workspace"`
	User      string    `json:"user"`
	Name      string    `json:"name"`
	Scopes    []Scope   `json:"scopes"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// BlockCauses stop a workspace's own key while that workspace is blocked with an account.
	BlockCauses link.BlockCauses `json:"block_causes,omitempty"`
}

// Blocked reports whether the key is stopped by a block.
func (k *APIKey) Blocked() bool { return len(k.BlockCauses) > 0 }

// SetBlock adds or removes one cause of the key's block.
func (k *APIKey) SetBlock(cause link.BlockCause, on bool) {
	_, k.BlockCauses = k.BlockCauses.Set(k.Blocked(), cause, on)
}

// OfWorkspace reports whether the key belongs to its workspace, and to no user.
func (k *APIKey) OfWorkspace() bool { return k.User == "" }

// Expired reports whether the key's expiry has passed.
func (k *APIKey) Expired(now time.Time) bool {
	return !k.ExpiresAt.IsZero() && !now.Before(k.ExpiresAt)
}
