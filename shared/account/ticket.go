package account

import "time"

// Purpose is what a ticket is for.
type Purpose string

// The purposes of a ticket.
const (
	FirstAdmin    Purpose = "first_admin"
	Invitation    Purpose = "invitation"
	PasswordReset Purpose = "password_reset"
	// EmailConfirmation proves that the address of an account is its user's.
	EmailConfirmation Purpose = "email_confirmation"
)

// Ticket is a single-use link that expires, such as an invitation or a password reset.
type Ticket struct {
	ID      string  `json:"id"`
	Hash    string  `json:"hash"`
	Purpose Purpose `json:"purpose"`
	// Workspace and Role are what an invitation offers, if more than an account.
	Workspace string `json:"workspace,omitempty"`
	Role      Role   `json:"role,omitempty"`
	// Email is the address that the ticket is mailed to, and the only one that can use an invitation. It may be empty.
	Email string `json:"email,omitempty"`
	// User is whose account a reset or a confirmation is for, or who made an invitation.
	User string `json:"user,omitempty"`
	// Maker is the id of the user who made it, or OperatorMaker, and Rights are those that they held then.
	// The first release stored neither.
	Maker     string    `json:"maker,omitempty"`
	Rights    Rights    `json:"rights,omitzero"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
}

// OperatorMaker is the Maker of a ticket that depends on nobody's rights: one from a command that ran
// on the stores themselves, or one that the server mailed to an account's own address.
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
