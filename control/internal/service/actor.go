package service

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"

	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// The prefix of a token tells what it opens.
const (
	managePrefix  = "wpm"
	sessionPrefix = "wps"
	keyPrefix     = "wpk"
)

// Credentials are what a request says about who sent it.
type Credentials struct {
	Address netip.Addr
	// Token is a session token, an API key, a manage token, or empty for a stranger.
	Token string
	// Workspace picks one of the user's workspaces in place of their own.
	Workspace string
}

// Actor is who asks: a stranger, the holder of a manage token, a user who logged in, or an API key.
// Actor{Address: a} is a stranger; all others come from Authenticate.
type Actor struct {
	Address netip.Addr
	// User is nil without an account. For an API key it is the key's maker.
	User *account.User
	// Workspace is where the actor lists and creates, and Role is what it may do there:
	// for an API key, the lesser of its scopes and its maker's role.
	Workspace string
	Role      account.Role

	sessionHash string
	manageToken string
}

// LoggedIn reports whether the actor is a person with a session, which an API key is not.
func (a Actor) LoggedIn() bool { return a.sessionHash != "" }

// Admin reports whether the actor may administer the installation. No API key may.
func (a Actor) Admin() bool { return a.LoggedIn() && a.User.Admin }

// Can reports whether the actor has at least the role in its workspace.
func (a Actor) Can(role account.Role) bool { return rank(a.Role) >= rank(role) }

func rank(role account.Role) int {
	return slices.Index([]account.Role{account.Viewer, account.Editor, account.Owner}, role)
}

// Authenticate finds out who is behind the credentials. It reads the user and the
// membership anew each time, so a lost right is lost at once, for API keys too.
func (s *Service) Authenticate(ctx context.Context, c Credentials) (Actor, error) {
	actor := Actor{Address: c.Address}
	var err error
	switch prefix, _, _ := strings.Cut(c.Token, "_"); {
	case c.Token == "":
	case prefix == managePrefix:
		actor.manageToken = c.Token
	case prefix == sessionPrefix:
		err = s.bySession(ctx, &actor, secret.Hash(c.Token))
	case prefix == keyPrefix:
		err = s.byKey(ctx, &actor, secret.Hash(c.Token))
	default:
		err = store.ErrNotFound
	}
	if errors.Is(err, store.ErrNotFound) {
		err = fault.New(fault.Unauthorized, "This token is unknown or has ended. Log in again, or use another API key.")
	}
	if err == nil && c.Workspace != "" {
		actor, err = s.within(ctx, actor, c.Workspace, "workspace")
	}
	if err != nil {
		return Actor{Address: c.Address}, err
	}
	return actor, nil
}

func (s *Service) bySession(ctx context.Context, actor *Actor, hash string) error {
	session, err := s.stores.Sessions.Touch(ctx, hash, s.SessionIdle)
	if err != nil {
		return err
	}
	user, err := s.stores.Users.Get(ctx, session.User)
	if err != nil {
		return err
	}
	if user.Disabled || user.SessionEpoch != session.Epoch {
		return store.ErrNotFound
	}
	actor.User, actor.Workspace, actor.Role, actor.sessionHash = &user, user.Workspace, account.Owner, hash
	return nil
}

func (s *Service) byKey(ctx context.Context, actor *Actor, hash string) error {
	key, err := s.stores.APIKeys.GetUnique(ctx, hash)
	if err != nil {
		return err
	}
	user, err := s.stores.Users.Get(ctx, key.User)
	if err != nil {
		return err
	}
	member, err := s.stores.Members.Get(ctx, account.MemberID(key.Workspace, key.User))
	if err != nil {
		return err
	}
	if user.Disabled || key.Expired(s.now()) {
		return store.ErrNotFound
	}
	actor.User, actor.Workspace, actor.Role = &user, key.Workspace, account.Viewer
	if slices.Contains(key.Scopes, account.Write) && member.Role != account.Viewer {
		actor.Role = account.Editor
	}
	return nil
}

// within returns the actor as it stands in a workspace. Where it is no member, the thing called what is not found.
func (s *Service) within(ctx context.Context, actor Actor, workspace, what string) (Actor, error) {
	switch {
	case actor.User == nil && actor.manageToken == "":
		return actor, needAccount()
	case actor.User != nil && actor.Workspace == workspace:
		return actor, nil
	case !actor.LoggedIn():
		return actor, notFound(what)
	}
	member, err := s.stores.Members.Get(ctx, account.MemberID(workspace, actor.User.ID))
	actor.Workspace, actor.Role = workspace, member.Role
	return actor, orNotFound(err, what)
}

// owner is whose a link or a poll is: a workspace's or, without one, that of the holder of its manage token.
type owner struct{ workspace, manageHash string }

// authorize refuses an actor who has less than the role over one link or poll, which is called what.
func (s *Service) authorize(ctx context.Context, actor Actor, o owner, role account.Role, what string) error {
	if o.workspace == "" && actor.manageToken != "" && secret.Matches(actor.manageToken, o.manageHash) {
		return nil
	}
	actor, err := s.within(ctx, actor, o.workspace, what)
	if err != nil {
		return err
	}
	return actor.need(role)
}

// needToken refuses a stranger, before any lookup could tell them what exists.
func (a Actor) needToken() error {
	if a.User == nil && a.manageToken == "" {
		return fault.New(fault.Unauthorized, "Send an API key, a session token or the manage token in the header Authorization: Bearer.").
			OnPages("Log in, or open your private link.")
	}
	return nil
}

// need refuses an actor who has less than the role in its workspace.
func (a Actor) need(role account.Role) error {
	switch {
	case a.User == nil:
		return needAccount()
	case a.Can(role):
		return nil
	case role == account.Owner:
		return fault.New(fault.Forbidden, "Only an owner of the workspace can do this, and not with an API key.").
			OnPages("Only an owner of the workspace can do this.")
	}
	return fault.New(fault.Forbidden, "This takes the role of editor or owner and, for an API key, the scope write.").
		OnPages("Only an editor or an owner of the workspace can do this.")
}

// needLogin refuses all but a person with a session.
func (a Actor) needLogin() error {
	switch {
	case a.User == nil:
		return needAccount()
	case !a.LoggedIn():
		return fault.New(fault.Forbidden, "An API key cannot do this. Log in and use the session token.")
	}
	return nil
}

func (a Actor) needAdmin() error {
	if err := a.needLogin(); err != nil || a.Admin() {
		return err
	}
	return fault.New(fault.Forbidden, "Only an administrator can do this.")
}

func needAccount() error {
	return fault.New(fault.Unauthorized, "This needs an account. Log in, or send an API key in the header Authorization: Bearer.").
		OnPages("This needs an account. Log in first.")
}
