package access

import (
	"net/netip"
	"slices"

	"waypost/shared/account"
	"waypost/shared/fault"
)

// Actor is who makes a request: an anonymous caller, the holder of a manage token, a logged-in user, or an API key.
// Actor{Address: a} is anonymous; the others come from Authenticate.
type Actor struct {
	Address   netip.Addr
	UserAgent string
	// User is nil without an account. For an API key it is the key's creator, and for a workspace's own key a stand-in with the key's id.
	User *account.User
	// Key is the API key that the request came with, if any.
	Key *account.APIKey
	// Workspace is where the actor lists and creates, and Role is what it may do there:
	// for an API key, the lesser of its scopes and its creator's role.
	Workspace string
	Role      account.Role

	// Code is the second factor that came with a request to log in.
	Code string
	// MustSetUp marks a login that may do nothing but set up the second factor that the administrators require.
	MustSetUp bool

	session     account.Session
	sessionHash string
	manageToken string
}

// Operator is the actor of a command with direct access to the stores: an administrator without an account,
// and an owner of the workspace, which may be "". No request can become this actor.
func Operator(workspace string) Actor {
	return Actor{User: &account.User{Admin: true}, Workspace: workspace, Role: account.Owner, sessionHash: "operator"}
}

// WithManageToken returns the actor who has only a manage token.
func WithManageToken(token string) Actor { return Actor{manageToken: token} }

// ID is that of the actor's user, or of the workspace's own API key. It is empty without either.
func (a Actor) ID() string {
	if a.User == nil {
		return ""
	}
	return a.User.ID
}

// LoggedIn reports whether the actor is a person with a session, which an API key is not.
func (a Actor) LoggedIn() bool { return a.sessionHash != "" }

// WithCode returns the actor with the code of their second factor.
func (a Actor) WithCode(code string) Actor {
	a.Code = code
	return a
}

// SessionHash is the key of the actor's session in the live store. It is never shown.
func (a Actor) SessionHash() string { return a.sessionHash }

// Admin reports whether the actor may administer the installation. No API key may.
func (a Actor) Admin() bool { return a.LoggedIn() && a.User.Admin }

// Can reports whether the actor has at least the role in its workspace.
func (a Actor) Can(role account.Role) bool { return rank(a.Role) >= rank(role) }

func rank(role account.Role) int {
	return slices.Index([]account.Role{account.Viewer, account.Editor, account.Owner}, role)
}

// CheckRole refuses an unknown role.
func CheckRole(role account.Role) error {
	if rank(role) < 0 {
		return fault.Invalid("role", "The role is owner, editor or viewer.")
	}
	return nil
}

// NeedToken refuses an anonymous caller, before any lookup could tell them what exists.
func (a Actor) NeedToken() error {
	if a.User == nil && a.manageToken == "" {
		return fault.New(fault.Unauthorized, "Send an API key, a session token or the manage token in the header Authorization: Bearer.").
			OnPages("Log in, or open your private link.")
	}
	return nil
}

// Need refuses an actor who has less than the role in its workspace.
func (a Actor) Need(role account.Role) error {
	switch {
	case a.User == nil:
		return a.NeedAccount()
	case a.Can(role):
		return nil
	case role == account.Owner:
		return fault.New(fault.Forbidden, "Only an owner of the workspace can do this, and not with an API key.").
			OnPages("Only an owner of the workspace can do this.")
	}
	return fault.New(fault.Forbidden, "This takes the role of editor or owner and, for an API key, the scope write.").
		OnPages("Only an editor or an owner of the workspace can do this.")
}

// NeedLogin refuses all but a person with a session.
func (a Actor) NeedLogin() error {
	if err := a.NeedAccount(); err != nil || a.LoggedIn() {
		return err
	}
	return fault.New(fault.Forbidden, "An API key cannot do this. Log in and use the session token.")
}

// NeedSecondFactor refuses a login that has yet to set up a required second factor.
func (a Actor) NeedSecondFactor() error {
	if !a.MustSetUp {
		return nil
	}
	return fault.New(fault.SecondFactorNotSetUp, "This server requires a second factor. Set one up in the dashboard, or at /api/v1/me/second-factor.").
		OnPages("This server requires a second factor. Set one up in another tab, then reload this page to send the form again.")
}

// NeedAdmin refuses all but an administrator with a session.
func (a Actor) NeedAdmin() error {
	if err := a.NeedLogin(); err != nil || a.Admin() {
		return err
	}
	return fault.New(fault.Forbidden, "Only an administrator can do this.")
}

// NeedAccount refuses all but a user or an API key.
func (a Actor) NeedAccount() error {
	if a.User != nil {
		return nil
	}
	return fault.New(fault.Unauthorized, "This needs an account. Log in, or send an API key in the header Authorization: Bearer.").
		OnPages("This needs an account. Log in first.")
}

// NeedSelfOrOwner refuses all but the user themselves, logged in, and the owners of the actor's workspace.
func (a Actor) NeedSelfOrOwner(userID string) error {
	if a.LoggedIn() && a.User.ID == userID {
		return nil
	}
	return a.Need(account.Owner)
}

// CheckScopes refuses scopes that would let a new API key do more than the actor.
func (a Actor) CheckScopes(scopes []account.Scope) error {
	if slices.Contains(scopes, account.Write) && !a.Can(account.Editor) {
		return fault.New(fault.Forbidden, "A viewer's key can have only the scope read.").OnPages("A viewer's key may only read.").On("scopes")
	}
	return nil
}

// AsUser returns the actor of someone whose identity the caller has checked, for the audit log. It has no role and no session.
func (a Actor) AsUser(user account.User) Actor { return Actor{Address: a.Address, User: &user} }

// SeesAPIKey reports whether a key of the actor's workspace is listed to them: an owner sees all, and others their own.
func (a Actor) SeesAPIKey(key account.APIKey) bool {
	return key.User == a.User.ID || a.Can(account.Owner)
}

// SeesPasswordHashes is true only for those who could replace a link's password anyway.
// Anyone else could use the hash to guess the password without the rate limit.
func (a Actor) SeesPasswordHashes() bool { return a.Can(account.Editor) }

// NeedAdminToBlock refuses anyone but an administrator who changes the field "blocked" of a link.
func (a Actor) NeedAdminToBlock() error {
	if !a.Admin() {
		return fault.New(fault.Forbidden, "Only an administrator can block or unblock a link.").On("blocked")
	}
	return nil
}
