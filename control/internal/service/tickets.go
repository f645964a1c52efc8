package service

import (
	"context"
	"errors"
	"slices"
	"time"

	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/secret"
	"waypost/shared/store"
)

const (
	ticketPrefix   = "wpt"
	setupLife      = 24 * time.Hour
	resetLife      = 24 * time.Hour
	invitationLife = 7 * 24 * time.Hour
)

// IssuedTicket is a new ticket with its token and its link, which are shown once.
type IssuedTicket struct {
	account.Ticket
	Token, URL string
}

// Ticket is what a ticket's page shows before it is used.
type Ticket struct {
	account.Ticket
	// WorkspaceName is what an invitation leads to, and Email is whose password a reset changes.
	WorkspaceName, Email string
	// CreatesAccount says whether someone without an account can sign up with it.
	CreatesAccount bool
}

func (s *Service) issue(ctx context.Context, maker Actor, ticket account.Ticket, page string, life time.Duration) (IssuedTicket, error) {
	ticket, err := s.withMaker(ctx, ticket, maker)
	if err != nil {
		return IssuedTicket{}, err
	}
	token := secret.NewToken(ticketPrefix)
	ticket.ID, ticket.Hash, ticket.CreatedAt = secret.NewID(), secret.Hash(token), s.now()
	ticket.ExpiresAt = ticket.CreatedAt.Add(life)
	return IssuedTicket{Ticket: ticket, Token: token, URL: s.BaseURL.JoinPath("app", page, token).String()}, s.stores.Tickets.Insert(ctx, ticket)
}

// SetupLink returns a link that makes the first administrator, or "" when there is one. It is for whoever starts the server.
func (s *Service) SetupLink(ctx context.Context) (string, error) {
	if found, err := s.hasAdmin(ctx, ""); found || err != nil {
		return "", err
	}
	issued, err := s.issue(ctx, Operator(""), account.Ticket{Purpose: account.FirstAdmin}, "setup", setupLife)
	return issued.URL, err
}

// IssueReset makes a link with which a user sets a new password.
func (s *Service) IssueReset(ctx context.Context, actor Actor, userID string) (IssuedTicket, error) {
	if err := actor.needAdmin(); err != nil {
		return IssuedTicket{}, err
	}
	if _, err := s.stores.Users.Get(ctx, userID); err != nil {
		return IssuedTicket{}, orNotFound(err, "user")
	}
	return s.issue(ctx, actor, account.Ticket{Purpose: account.PasswordReset, User: userID}, "reset", resetLife)
}

// Ticket says what a token is good for, without spending it.
func (s *Service) Ticket(ctx context.Context, token string) (Ticket, error) {
	ticket, err := s.readTicket(ctx, token)
	if errors.Is(err, store.ErrNotFound) {
		return Ticket{}, badTicket()
	}
	return ticket, err
}

func (s *Service) readTicket(ctx context.Context, token string) (Ticket, error) {
	stored, err := s.stores.Tickets.GetUnique(ctx, secret.Hash(token))
	if err != nil {
		return Ticket{}, err
	}
	byAdmin, err := s.checkTicket(ctx, stored)
	if err != nil {
		return Ticket{}, err
	}
	ticket := Ticket{Ticket: stored}
	if stored.Purpose == account.PasswordReset {
		user, err := s.stores.Users.Get(ctx, stored.User)
		if user.Disabled {
			err = accountDisabled()
		}
		ticket.Email = user.Email
		return ticket, err
	}
	// Everyone owns a workspace, so where sign-up is by invitation only an administrator's creates an account.
	ticket.CreatesAccount = byAdmin || s.Signup == SignupOpen
	if stored.Workspace == "" {
		return ticket, nil
	}
	workspace, err := s.stores.Workspaces.Get(ctx, stored.Workspace)
	ticket.WorkspaceName = workspace.Name
	return ticket, err
}

// checkTicket returns store.ErrNotFound for a ticket that has ended, and whether an administrator stands behind it.
func (s *Service) checkTicket(ctx context.Context, ticket account.Ticket) (byAdmin bool, err error) {
	if !s.now().Before(ticket.ExpiresAt) {
		return false, store.ErrNotFound
	}
	if ticket.Purpose != account.FirstAdmin {
		return s.checkMaker(ctx, ticket)
	}
	found, err := s.hasAdmin(ctx, "")
	if found {
		err = store.ErrNotFound
	}
	return true, err
}

func (s *Service) ticketFor(ctx context.Context, token string, purposes ...account.Purpose) (account.Ticket, error) {
	ticket, err := s.Ticket(ctx, token)
	if err == nil && !slices.Contains(purposes, ticket.Purpose) {
		err = badTicket()
	}
	return ticket.Ticket, err
}

// spend runs use for only one of those who bring the same ticket. If use fails, the ticket is good again.
func (s *Service) spend(ctx context.Context, ticket account.Ticket, use func() error) error {
	_, err := s.checkTicket(ctx, ticket) // again, since hashing a password can take seconds
	if err == nil {
		err = s.stores.Tickets.Delete(ctx, ticket.ID)
	}
	if errors.Is(err, store.ErrNotFound) {
		return badTicket()
	} else if err != nil {
		return err
	}
	if err = use(); err != nil {
		if err := s.stores.Tickets.Insert(context.WithoutCancel(ctx), ticket); err != nil {
			s.log.Warn("a ticket was spent on something that failed", "ticket", ticket.ID, "error", err)
		}
	}
	return err
}

func badTicket() error {
	return fault.New(fault.NotFound, "This link has expired, has been used or has been withdrawn. Ask for a new one.").On("ticket")
}
