package access

import (
	"context"

	"waypost/control/internal/input"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/secret"
)

// Login is a new session. Its token is shown once.
type Login struct {
	Token string
	User  account.User
}

// LogIn starts a session. An unknown address gets the same answer as a wrong password, after the same work.
func (s *Service) LogIn(ctx context.Context, actor Actor, email, password string) (Login, error) {
	email = input.NormalizeEmail(email)
	var user account.User
	right, err := s.limitGuesses(ctx, actor, email, func() (_ bool, err error) {
		if user, err = s.stores.Users.GetUnique(ctx, email); record.IgnoreNotFound(err) != nil {
			return false, err
		}
		return s.passwords.Check(ctx, password, user.PasswordHash)
	})
	switch {
	case err != nil:
		return Login{}, err
	case !right:
		return Login{}, fault.New(fault.Unauthorized, "The email address or the password is wrong.")
	}
	return s.StartSession(ctx, user, func() error { return nil })
}

// ConfirmPassword asks a user who is logged in for their password again, before something that cannot be undone.
func (s *Service) ConfirmPassword(ctx context.Context, actor Actor, field, password string) error {
	if err := actor.NeedLogin(); err != nil {
		return err
	}
	right, err := s.limitGuesses(ctx, actor, actor.User.Email, func() (bool, error) { return s.passwords.Check(ctx, password, actor.User.PasswordHash) })
	if err == nil && !right {
		return fault.Invalid(field, "This is not your password.")
	}
	return err
}

// AccountDisabled is the error for a user whose account is disabled.
func AccountDisabled() error {
	return fault.New(fault.Forbidden, "An administrator has disabled this account.")
}

// StartSession logs in a user whose identity the caller has checked, then runs commit.
// The session is stored first, so that nothing can fail after commit. If commit fails, the session is deleted.
func (s *Service) StartSession(ctx context.Context, user account.User, commit func() error) (Login, error) {
	if user.Disabled {
		return Login{}, AccountDisabled()
	}
	token := secret.NewToken(sessionPrefix)
	if err := s.RenewSession(ctx, Actor{sessionHash: secret.Hash(token)}, user); err != nil {
		return Login{}, err
	}
	if err := commit(); err != nil {
		_ = s.stores.Sessions.Delete(ctx, secret.Hash(token)) // nobody has its token, and it expires by itself
		return Login{}, err
	}
	return Login{Token: token, User: user}, nil
}

// RenewSession stores the actor's session with the user's current epoch, so that it outlives a change of password.
func (s *Service) RenewSession(ctx context.Context, actor Actor, user account.User) error {
	return s.stores.Sessions.Put(ctx, actor.sessionHash, account.Session{User: user.ID, Epoch: user.SessionEpoch}, s.SessionIdle)
}

// LogOut ends the actor's session at once.
func (s *Service) LogOut(ctx context.Context, actor Actor) error {
	if err := actor.NeedLogin(); err != nil {
		return err
	}
	return record.IgnoreNotFound(s.stores.Sessions.Delete(ctx, actor.sessionHash))
}

// HashPassword hashes the password of an account or a link. All share one limit on the hashes that run at once.
func (s *Service) HashPassword(ctx context.Context, password string) (string, error) {
	return s.passwords.Hash(ctx, password)
}
