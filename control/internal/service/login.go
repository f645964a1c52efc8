package service

import (
	"context"
	"errors"
	"net/mail"
	"strings"
	"unicode/utf8"

	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// MinPassword is the length of the shortest password of an account, in characters.
const MinPassword = 8

const longestEmail = 254

// Login is a new session. Its token is shown once.
type Login struct {
	Token string
	User  account.User
}

// LogIn starts a session. An unknown address gets the same answer as a wrong password, after the same work.
func (s *Service) LogIn(ctx context.Context, actor Actor, email, password string) (Login, error) {
	email = foldEmail(email)
	var user account.User
	right, err := s.guess(ctx, actor, email, func() (_ bool, err error) {
		if user, err = s.stores.Users.GetUnique(ctx, email); unlessGone(err) != nil {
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
	return s.startSession(ctx, user)
}

func accountDisabled() error {
	return fault.New(fault.Forbidden, "An administrator has disabled this account.")
}

func (s *Service) startSession(ctx context.Context, user account.User) (Login, error) {
	if user.Disabled {
		return Login{}, accountDisabled()
	}
	token := secret.NewToken(sessionPrefix)
	err := s.stores.Sessions.Put(ctx, secret.Hash(token), account.Session{User: user.ID, Epoch: user.SessionEpoch}, s.SessionIdle)
	return Login{Token: token, User: user}, err
}

// abandon ends a session that was started for something that then failed, and returns that failure.
func (s *Service) abandon(ctx context.Context, login Login, failure error) error {
	_ = s.stores.Sessions.Delete(ctx, secret.Hash(login.Token)) // nobody has its token, and it expires by itself
	return failure
}

// LogOut ends the actor's session at once.
func (s *Service) LogOut(ctx context.Context, actor Actor) error {
	if err := actor.needLogin(); err != nil {
		return err
	}
	return unlessGone(s.stores.Sessions.Delete(ctx, actor.sessionHash))
}

// ChangePassword sets a new password and ends the user's other sessions.
func (s *Service) ChangePassword(ctx context.Context, actor Actor, current, next string) error {
	if err := s.confirm(ctx, actor, "current_password", current); err != nil {
		return err
	}
	hash, err := s.hashPassword(ctx, "new_password", next)
	if err != nil {
		return err
	}
	user, err := s.setPassword(ctx, actor.User.ID, hash)
	if err != nil {
		return err
	}
	return s.stores.Sessions.Put(ctx, actor.sessionHash, account.Session{User: user.ID, Epoch: user.SessionEpoch}, s.SessionIdle)
}

// ResetPassword spends a reset ticket: it sets the password, ends every session of the user and starts a new one.
func (s *Service) ResetPassword(ctx context.Context, actor Actor, token, password string) (Login, error) {
	if err := s.limitSignups(ctx, actor); err != nil {
		return Login{}, err
	}
	ticket, err := s.ticketFor(ctx, token, account.PasswordReset)
	if err != nil {
		return Login{}, err
	}
	hash, err := s.hashPassword(ctx, "password", password)
	if err != nil {
		return Login{}, err
	}
	user, err := s.stores.Users.Get(ctx, ticket.User)
	if err != nil {
		return Login{}, orNotFound(err, "user")
	}
	// The session comes first, in the epoch that the new password begins, so that no failure follows the change.
	user.SessionEpoch++
	login, err := s.startSession(ctx, user)
	if err != nil {
		return Login{}, err
	}
	err = s.spend(ctx, ticket, func() (err error) {
		login.User, err = s.setPassword(ctx, ticket.User, hash)
		return err
	})
	if err != nil {
		return Login{}, s.abandon(ctx, login, err)
	}
	return login, nil
}

// setPassword also ends the user's sessions and reset tickets, which came with the old password.
func (s *Service) setPassword(ctx context.Context, userID, hash string) (account.User, error) {
	err := deleteWhere(ctx, s.stores.Tickets, byUser(userID), func(t account.Ticket) (string, bool) { return t.ID, t.Purpose == account.PasswordReset })
	if err != nil {
		return account.User{}, err
	}
	user, err := s.stores.Users.Update(ctx, userID, func(u *account.User) error {
		if u.Disabled {
			return accountDisabled()
		}
		u.PasswordHash = hash
		u.SessionEpoch++
		return nil
	})
	return user, orNotFound(err, "user")
}

// confirm asks a user who is logged in for their password again, before something that cannot be undone.
func (s *Service) confirm(ctx context.Context, actor Actor, field, password string) error {
	if err := actor.needLogin(); err != nil {
		return err
	}
	right, err := s.guess(ctx, actor, actor.User.Email, func() (bool, error) { return s.passwords.Check(ctx, password, actor.User.PasswordHash) })
	if err == nil && !right {
		return fault.Invalid(field, "This is not your password.")
	}
	return err
}

func (s *Service) hashPassword(ctx context.Context, field, password string) (string, error) {
	if n := utf8.RuneCountInString(password); n < MinPassword || n > longestPassword {
		return "", fault.Invalid(field, "A password has %d to %d characters.", MinPassword, longestPassword)
	}
	return s.passwords.Hash(ctx, password)
}

func foldEmail(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

func parseEmail(typed string) (string, error) {
	email := foldEmail(typed)
	if address, err := mail.ParseAddress(email); err != nil || address.Address != email || utf8.RuneCountInString(email) > longestEmail {
		return "", fault.Invalid("email", "Give an email address such as you@example.com.")
	}
	return email, nil
}

// UserByEmail finds an account, for an administrator.
func (s *Service) UserByEmail(ctx context.Context, actor Actor, email string) (account.User, error) {
	if err := actor.needAdmin(); err != nil {
		return account.User{}, err
	}
	user, err := s.stores.Users.GetUnique(ctx, foldEmail(email))
	if errors.Is(err, store.ErrNotFound) {
		return user, fault.New(fault.NotFound, "No account has the address %.80q.", email).On("email")
	}
	return user, err
}
