package account

import "time"

// User is a person who can log in.
type User struct {
	ID           string `json:"id"`
	Email        string `json:"email"`
	PasswordHash string `json:"password_hash"`
	// EmailConfirmed says that the user has proved that the address is theirs.
	EmailConfirmed bool `json:"email_confirmed,omitempty"`
	// Workspace is the user's own, and the default one.
	Workspace string `json:"workspace"`
	TimeZone  string `json:"time_zone,omitempty"`
	Admin     bool   `json:"admin,omitempty"`
	Disabled  bool   `json:"disabled,omitempty"`
	// SecondFactor is set while logging in takes a code.
	SecondFactor *SecondFactor `json:"second_factor,omitempty"`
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
