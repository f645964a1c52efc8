// Package logins lets people in, and lists and ends their logins. Every way into an existing account passes
// through it, so that none skips the second factor or --password-login=false.
package logins

import (
	"context"
	"errors"
	"sync"

	"github.com/medama-io/go-useragent"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/config"
	"waypost/control/internal/sealed"
	"waypost/control/internal/secondfactor"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/store"
)

// Service manages logins.
type Service struct {
	*config.Settings
	stores  stores
	access  *access.Service
	audit   *audit.Service
	factors *secondfactor.Service
	pending sealed.Box[pendingLogin]
	// agents builds its parser when logins are first listed.
	agents func() *useragent.Parser
}

type stores struct {
	Users    store.Table[account.User]
	Sessions store.Sessions
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, access *access.Service, log *audit.Service, factors *secondfactor.Service) *Service {
	return &Service{
		Settings: settings, stores: stores{all.Users, all.Sessions}, access: access, audit: log, factors: factors,
		pending: sealed.NewBox[pendingLogin](settings, "pending logins"), agents: sync.OnceValue(useragent.NewParser),
	}
}

// LogIn starts a session for a password and, if the account has a second factor, the actor's code.
func (s *Service) LogIn(ctx context.Context, actor access.Actor, email, password string) (access.Login, error) {
	user, err := s.access.CheckPassword(ctx, actor, email, password)
	if err != nil {
		return access.Login{}, err
	}
	return s.Admit(ctx, actor, user, account.ByPassword)
}

// Challenge is the error of a login that lacks only its code. With the token, Answer finishes it.
type Challenge struct {
	error
	Token string
}

func (c Challenge) Unwrap() error { return c.error }

// pendingLogin is what a challenge's token holds.
type pendingLogin struct {
	User   string         `json:"user"`
	Epoch  int64          `json:"epoch"`
	Method account.Method `json:"method"`
}

// Admit starts a session for a user whose first factor the caller has checked, or returns a Challenge.
func (s *Service) Admit(ctx context.Context, actor access.Actor, user account.User, method account.Method) (access.Login, error) {
	login, err := s.Start(ctx, actor, user, method, func() error { return nil })
	if fault.Is(err, fault.SecondFactorRequired) {
		err = Challenge{err, s.pending.Seal(pendingLogin{user.ID, user.SessionEpoch, method})}
	}
	return login, err
}

// Answer finishes the login of a Challenge with the actor's code.
func (s *Service) Answer(ctx context.Context, actor access.Actor, token string) (access.Login, error) {
	tooLate := fault.New(fault.Unauthorized, "This login has expired. Log in again.")
	pending, ok := s.pending.Open(token)
	if !ok {
		return access.Login{}, tooLate
	}
	user, err := s.stores.Users.Get(ctx, pending.User)
	switch {
	case errors.Is(err, store.ErrNotFound), err == nil && (user.SessionEpoch != pending.Epoch || user.SecondFactor == nil):
		return access.Login{}, tooLate
	case err != nil:
		return access.Login{}, err
	}
	return s.Start(ctx, actor, user, pending.Method, func() error { return nil })
}

// Start is Admit for a login that comes with a change, such as a new password. It runs commit only
// once the second factor has passed, and nothing can fail after commit.
func (s *Service) Start(ctx context.Context, actor access.Actor, user account.User, method account.Method, commit func() error) (access.Login, error) {
	if err := s.access.NeedPasswords(); err != nil && method == account.ByPassword {
		return access.Login{}, err
	}
	if user.Disabled {
		return access.Login{}, access.AccountDisabled()
	}
	factor, err := s.factors.Check(ctx, actor, user)
	if err != nil {
		return access.Login{}, err
	}
	event := audit.Did("logged_in", audit.AboutUser(user.ID, audit.Value("method", method), audit.Value("second_factor", factor)))
	return s.access.StartSession(ctx, actor, user, method, func() error { return s.audit.Around(ctx, actor.AsUser(user), commit, event) })
}
