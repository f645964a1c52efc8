package access

import (
	"context"
	"time"

	"waypost/control/internal/input"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
)

// RecentLogin is how long a login stands in for the password of an account that has none.
const RecentLogin = 10 * time.Minute

// NeedPasswords refuses whatever sets or takes a password, on a server that has only single sign-on.
func (s *Service) NeedPasswords() error {
	if s.NoPasswords {
		return fault.New(fault.Forbidden, "Passwords are turned off on this server. Log in with single sign-on.")
	}
	return nil
}

// UsesPassword reports whether the user can log in with a password.
func (s *Service) UsesPassword(user account.User) bool {
	return user.PasswordHash != "" && !s.NoPasswords
}

// CheckPassword returns the user whose password this is. An unknown address gets the same answer as a wrong password, after the same work.
func (s *Service) CheckPassword(ctx context.Context, actor Actor, email, password string) (user account.User, err error) {
	if err := s.NeedPasswords(); err != nil {
		return user, err
	}
	email = input.NormalizeEmail(email)
	right, err := s.limitGuesses(ctx, passwordLimits(actor, email), func() (_ bool, err error) {
		if user, err = s.stores.Users.GetUnique(ctx, email); record.IgnoreNotFound(err) != nil {
			return false, err
		}
		return s.passwords.Check(ctx, password, user.PasswordHash)
	})
	if err == nil && !right {
		err = fault.New(fault.Unauthorized, "The email address or the password is wrong.")
	}
	return user, err
}

// ConfirmPassword asks a user who is logged in for their password again, before something that cannot be undone.
// One who uses no password must have logged in recently instead.
func (s *Service) ConfirmPassword(ctx context.Context, actor Actor, field, password string) error {
	if err := actor.NeedLogin(); err != nil {
		return err
	}
	if !s.UsesPassword(*actor.User) {
		if s.LoggedInRecently(actor) {
			return nil
		}
		return fault.New(fault.Forbidden, "This needs a login from the last %.0f minutes. Log in again with single sign-on.", RecentLogin.Minutes())
	}
	right, err := s.limitGuesses(ctx, passwordLimits(actor, actor.User.Email), func() (bool, error) {
		return s.passwords.Check(ctx, password, actor.User.PasswordHash)
	})
	if err == nil && !right {
		return fault.Invalid(field, "This is not your password.")
	}
	return err
}

// LoggedInRecently reports whether the actor's session began within RecentLogin.
func (s *Service) LoggedInRecently(actor Actor) bool {
	return s.Now().Before(actor.session.CreatedAt.Add(RecentLogin))
}

// HashPassword hashes the password of an account or a link. All share one limit on the hashes that run at once.
func (s *Service) HashPassword(ctx context.Context, password string) (string, error) {
	return s.passwords.Hash(ctx, password)
}
