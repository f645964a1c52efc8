package access

import (
	"context"
	"net/netip"
	"strings"
	"time"

	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/secret"
	"waypost/shared/store"
)

const (
	// usePrecision is how often a session's last use is written down.
	usePrecision = time.Minute
	maxUserAgent = 300
)

// Login is a new session. Its token is shown once.
type Login struct {
	Token string
	User  account.User
}

// AccountDisabled is the error for a user whose account is disabled.
func AccountDisabled() error {
	return fault.New(fault.Forbidden, "An administrator has disabled this account.")
}

// StartSession stores a session, then runs commit, so that nothing can fail after commit. If commit fails, the session is deleted.
// It checks no credentials: features log people in through package logins.
func (s *Service) StartSession(ctx context.Context, actor Actor, user account.User, method account.Method, commit func() error) (Login, error) {
	token := secret.NewToken(sessionPrefix)
	session := s.usedBy(actor, account.Session{User: user.ID, Epoch: user.SessionEpoch, Method: method, CreatedAt: s.Now()})
	if err := s.stores.Sessions.Put(ctx, secret.Hash(token), session, s.SessionIdle); err != nil {
		return Login{}, err
	}
	if err := commit(); err != nil {
		_ = s.stores.Sessions.Delete(ctx, secret.Hash(token)) // nobody has its token, and it expires by itself
		return Login{}, err
	}
	return Login{Token: token, User: user}, nil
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
	if s.Now().Sub(session.UsedAt) >= usePrecision {
		session = s.usedBy(*actor, session)
		if err := s.stores.Sessions.Replace(ctx, hash, session, s.SessionIdle); err != nil {
			return err
		}
	}
	actor.User, actor.Workspace, actor.Role, actor.session, actor.sessionHash = &user, user.Workspace, account.Owner, session, hash
	if actor.LacksSecondFactor() {
		policy, err := s.LoginPolicy(ctx)
		actor.MustSetUp = policy.RequireSecondFactor
		return err
	}
	return nil
}

// usedBy returns the session with this request as its last use.
func (s *Service) usedBy(actor Actor, session account.Session) account.Session {
	session.UsedAt, session.Network = s.Now(), networkOf(actor.Address)
	session.UserAgent = strings.ToValidUTF8(actor.UserAgent[:min(len(actor.UserAgent), maxUserAgent)], "")
	return session
}

// networkOf keeps enough of an address to tell the office from elsewhere.
func networkOf(address netip.Addr) string {
	bits := 48
	if address = address.Unmap(); address.Is4() {
		bits = 24
	}
	if network, err := address.Prefix(bits); err == nil && network.IsValid() {
		return network.String()
	}
	return ""
}

// RenewSession gives the actor's session the user's current epoch, so that it outlives the end of the others.
func (s *Service) RenewSession(ctx context.Context, actor Actor, user account.User) error {
	actor.session.Epoch = user.SessionEpoch
	return record.IgnoreNotFound(s.stores.Sessions.Replace(ctx, actor.sessionHash, actor.session, s.SessionIdle))
}

// LogOut ends the actor's session at once.
func (s *Service) LogOut(ctx context.Context, actor Actor) error {
	if err := actor.NeedLogin(); err != nil {
		return err
	}
	return record.IgnoreNotFound(s.stores.Sessions.Delete(ctx, actor.sessionHash))
}
