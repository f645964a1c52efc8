// Package account defines users, workspaces, roles, API keys and one-time tickets.
// It does no I/O. The JSON tags are the stored form, not the API's.
package account

import "time"

// User is a person who can log in.
type User struct {
	ID           string `json:"id"`
	Email        string `json:"email"`
	PasswordHash string `json:"password_hash"`
	// Workspace is the user's own, and the default one.
	Workspace string `json:"workspace"`
	TimeZone  string `json:"time_zone,omitempty"`
	Admin     bool   `json:"admin,omitempty"`
	Disabled  bool   `json:"disabled,omitempty"`
	// SessionEpoch is incremented to invalidate all existing sessions.
	SessionEpoch int64 `json:"session_epoch,omitempty"`
	// AdminEpoch and EnabledEpoch are incremented with each change of Admin and of Disabled, which invalidates earlier tickets.
	AdminEpoch   int64 `json:"admin_epoch,omitempty"`
	EnabledEpoch int64 `json:"enabled_epoch,omitempty"`
	// Block is set while an administrator has blocked the account's content.
	Block     *ContentBlock `json:"block,omitempty"`
	CreatedAt time.Time     `json:"created_at"`
}

// ContentBlock lists the workspaces whose links, polls and domains are blocked with an account.
type ContentBlock struct {
	Workspaces []string `json:"workspaces"`
}

// BlockedWorkspaces lists the workspaces that are blocked with the account.
func (u *User) BlockedWorkspaces() []string {
	if u.Block == nil {
		return nil
	}
	return u.Block.Workspaces
}

// SetAdmin grants or revokes the administrator's rights.
func (u *User) SetAdmin(admin bool) {
	if u.Admin != admin {
		u.Admin = admin
		u.AdminEpoch++
	}
}

// SetDisabled disables the account, which ends its sessions, or enables it.
func (u *User) SetDisabled(disabled bool) {
	if u.Disabled != disabled {
		u.Disabled = disabled
		u.EnabledEpoch++
		u.SessionEpoch++
	}
}

// Administers reports whether the user can log in and administer.
func (u *User) Administers() bool { return u.Admin && !u.Disabled }

// Session is one login.
type Session struct {
	User  string `json:"user"`
	Epoch int64  `json:"epoch"`
}

// Workspace owns links, polls, domains and API keys.
type Workspace struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created_at"`
}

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
type APIKey struct {
	ID        string    `json:"id"`
	Hash      string    `json:"hash"`
	Workspace string    `json:"workspace"`
	User      string    `json:"user"`
	Name      string    `json:"name"`
	Scopes    []Scope   `json:"scopes"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// Expired reports whether the key's expiry has passed.
func (k *APIKey) Expired(now time.Time) bool {
	return !k.ExpiresAt.IsZero() && !now.Before(k.ExpiresAt)
}

// Purpose is what a ticket is for.
type Purpose string

// The purposes of a ticket.
const (
	FirstAdmin    Purpose = "first_admin"
	Invitation    Purpose = "invitation"
	PasswordReset Purpose = "password_reset"
)

// Ticket is a single-use link that expires, such as an invitation or a password reset. Users pass it on themselves.
type Ticket struct {
	ID      string  `json:"id"`
	Hash    string  `json:"hash"`
	Purpose Purpose `json:"purpose"`
	// Workspace and Role are what an invitation offers, if more than an account.
	Workspace string `json:"workspace,omitempty"`
	Role      Role   `json:"role,omitempty"`
	// User is whose password a reset changes, or who made an invitation.
	User string `json:"user,omitempty"`
	// Maker is the id of the user who made it, or OperatorMaker, and Rights are those that they held then.
	// The first release stored neither.
	Maker     string    `json:"maker,omitempty"`
	Rights    Rights    `json:"rights,omitzero"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
}

// OperatorMaker is the Maker of a ticket from a command that ran on the stores themselves.
const OperatorMaker = "operator"

// Rights is a version of a user's rights. It changes when a right is lost, and does not change back when it is regained.
type Rights struct {
	AdminEpoch   int64  `json:"admin_epoch,omitempty"`
	EnabledEpoch int64  `json:"enabled_epoch,omitempty"`
	Grant        string `json:"grant,omitempty"`
}

// MakerID returns the id of the user on whose rights the ticket depends, or "" if there is none.
func (t *Ticket) MakerID() string {
	switch {
	case t.Purpose == Invitation:
		return t.User
	case t.Maker == OperatorMaker:
		return ""
	}
	return t.Maker
}
