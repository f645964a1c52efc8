package accounts

import (
	"cmp"
	"context"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/input"
	"waypost/control/internal/mail"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/peer"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// perMailbox bounds the reset links, and the confirmations, that one address is sent.
var perMailbox = store.Rate{Count: 3, Per: time.Hour}

// resetRequest is the payload of the job that mails a reset link, if the address has an account.
type resetRequest struct {
	Email string `json:"email"`
}

// RequestReset mails a reset link to the account with this address. It does the same work and gives
// the same answer for any address, since only its job looks for the account.
func (s *Service) RequestReset(ctx context.Context, actor access.Actor, address string) error {
	if err := cmp.Or(s.access.NeedPasswords(), s.mail.Need()); err != nil {
		return err
	}
	email, err := input.Email(address)
	if err != nil {
		return err
	}
	if err := s.access.Limit(ctx, "forgot", peer.Subscriber(actor.Address), store.Rate{Count: 20, Per: time.Hour}); err != nil {
		return err
	}
	if err := s.access.Limit(ctx, "reset-mail", secret.Hash(email), perMailbox); fault.Is(err, fault.RateLimited) {
		return nil // the links that were sent still work
	} else if err != nil {
		return err
	}
	return s.resetRequests.Add(ctx, resetRequest{email}, 0)
}

func (s *Service) mailReset(ctx context.Context, request resetRequest) error {
	user, err := s.stores.Users.GetUnique(ctx, request.Email)
	// For an account that only the provider lets in, the mailbox must not become a way around the provider.
	if err != nil || user.Disabled || s.OIDC.On() && user.PasswordHash == "" && user.EmailConfirmed {
		return record.IgnoreNotFound(err)
	}
	issued, err := s.tickets.IssueToMailbox(ctx, account.PasswordReset, user)
	if err != nil {
		return err
	}
	_, err = s.tickets.Mail(ctx, issued, mail.Message{
		Subject: "Reset your password", Action: "Choose a new password",
		Paragraphs: []string{"Someone asked to reset the password of your account at " + s.BaseURL.Host + "."},
		Note:       "If that was not you, ignore this mail. Your password stays as it is.",
	})
	return err
}

func (s *Service) notifyOfPassword(ctx context.Context, user account.User, reclaimed bool) {
	m := mail.Message{To: user.Email, Subject: "Your password was changed", Paragraphs: []string{
		"The password of your account at " + s.BaseURL.Host + " was changed, and its other logins have ended.",
		"If that was not you, reset the password from the login page, and tell an administrator.",
	}, Action: "Go to the login page", URL: s.BaseURL.JoinPath("app", "login").String()}
	if reclaimed {
		m.Note = "This address was never confirmed before. If you did not make the account yourself, revoke its API keys, and check its workspaces' members, invitations and webhooks."
	}
	s.mail.Notify(ctx, m)
}

// RequestConfirmation mails the actor a link that confirms their address.
func (s *Service) RequestConfirmation(ctx context.Context, actor access.Actor) error {
	if err := actor.NeedLogin(); err != nil {
		return err
	}
	if err := s.mail.Need(); err != nil {
		return err
	}
	if actor.User.EmailConfirmed {
		return fault.New(fault.Conflict, "Your address is confirmed already.")
	}
	return s.mailConfirmation(ctx, *actor.User)
}

func (s *Service) mailConfirmation(ctx context.Context, user account.User) error {
	if err := s.access.Limit(ctx, "confirmation-mail", secret.Hash(user.Email), perMailbox); err != nil {
		return err
	}
	issued, err := s.tickets.IssueToMailbox(ctx, account.EmailConfirmation, user)
	if err != nil {
		return err
	}
	_, err = s.tickets.Mail(ctx, issued, mail.Message{
		Subject: "Confirm your address", Action: "Confirm this address",
		Paragraphs: []string{"An account at " + s.BaseURL.Host + " has this address. If it is yours, please confirm that."},
		Note:       "If it is not yours, ignore this mail.",
	})
	return err
}

// ConfirmEmail spends a confirmation. It needs the account's login too, or the owner of a mailbox
// could be led to confirm an account that someone else made with their address.
func (s *Service) ConfirmEmail(ctx context.Context, actor access.Actor, token string) error {
	if err := actor.NeedLogin(); err != nil {
		return err
	}
	ticket, err := s.tickets.GetFor(ctx, token, account.EmailConfirmation)
	if err != nil {
		return err
	}
	if ticket.User != actor.User.ID {
		return fault.New(fault.Conflict, "This link confirms the address of another account. Log out, and log in to that one.")
	}
	return s.tickets.Spend(ctx, ticket.Ticket, func() error { return s.MarkConfirmed(ctx, actor, ticket.User) })
}

// MarkConfirmed records that a user's address is theirs. It checks no rights.
func (s *Service) MarkConfirmed(ctx context.Context, actor access.Actor, userID string) error {
	_, err := s.users.Update(ctx, actor, userID, func(u *account.User) error { u.EmailConfirmed = true; return nil })
	return err
}
