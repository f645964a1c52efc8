package accounts

import (
	"context"
	"unicode/utf8"

	"waypost/control/internal/access"
	"waypost/control/internal/input"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
)

// MinPassword is the length of the shortest password of an account, in characters.
const MinPassword = 8

// ChangePassword sets a new password and ends the user's other sessions.
func (s *Service) ChangePassword(ctx context.Context, actor access.Actor, current, next string) error {
	if err := s.access.ConfirmPassword(ctx, actor, "current_password", current); err != nil {
		return err
	}
	hash, err := s.hashPassword(ctx, "new_password", next)
	if err != nil {
		return err
	}
	user, err := s.setPassword(ctx, actor, hash, false)
	if err != nil {
		return err
	}
	return s.access.RenewSession(ctx, actor, user)
}

// ResetPassword spends a reset ticket: it sets the password, ends every session of the user and starts a new one.
func (s *Service) ResetPassword(ctx context.Context, actor access.Actor, token, password string) (access.Login, error) {
	if err := s.limitSignups(ctx, actor); err != nil {
		return access.Login{}, err
	}
	ticket, err := s.tickets.GetFor(ctx, token, account.PasswordReset)
	if err != nil {
		return access.Login{}, err
	}
	hash, err := s.hashPassword(ctx, "password", password)
	if err != nil {
		return access.Login{}, err
	}
	user, err := s.stores.Users.Get(ctx, ticket.User)
	if err != nil {
		return access.Login{}, record.OrNotFound(err, "user")
	}
	user.SessionEpoch++ // the new session belongs to the epoch that setPassword begins
	login, err := s.logins.Start(ctx, actor, user, account.ByPassword, func() error {
		return s.tickets.Spend(ctx, ticket.Ticket, func() (err error) {
			user, err = s.setPassword(ctx, actor.AsUser(user), hash, ticket.FromMail)
			return err
		})
	})
	if err != nil {
		return access.Login{}, err
	}
	return access.Login{Token: login.Token, User: user}, nil
}

// setPassword also ends the user's sessions and reset tickets, which were issued under the old password.
func (s *Service) setPassword(ctx context.Context, actor access.Actor, hash string, confirmsEmail bool) (account.User, error) {
	err := record.DeleteWhere(ctx, s.stores.Tickets, record.ByUser(actor.User.ID), func(t account.Ticket) (string, bool) { return t.ID, t.Purpose == account.PasswordReset })
	if err != nil {
		return account.User{}, err
	}
	reclaimed := confirmsEmail && !actor.User.EmailConfirmed
	if reclaimed {
		// Someone else may have made the account with this address, and linked a way in.
		if err := s.UnlinkAll(ctx, actor, actor.User.ID); err != nil {
			return account.User{}, err
		}
	}
	user, err := s.users.Update(ctx, actor, actor.User.ID, func(u *account.User) error {
		if u.Disabled {
			return access.AccountDisabled()
		}
		u.PasswordHash, u.EmailConfirmed = hash, u.EmailConfirmed || confirmsEmail
		u.SessionEpoch++
		return nil
	})
	if err == nil {
		s.notifyOfPassword(ctx, user, reclaimed)
	}
	return user, record.OrNotFound(err, "user")
}

func (s *Service) hashPassword(ctx context.Context, field, password string) (string, error) {
	if err := s.access.NeedPasswords(); err != nil {
		return "", err
	}
	if n := utf8.RuneCountInString(password); n < MinPassword || n > input.MaxPassword {
		return "", fault.Invalid(field, "A password has %d to %d characters.", MinPassword, input.MaxPassword)
	}
	return s.access.HashPassword(ctx, password)
}
