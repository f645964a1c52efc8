// Package tickets issues and redeems one-time links: invitations, password resets, confirmations of an address and the first administrator's setup.
package tickets

import (
	"cmp"
	"context"
	"crypto/hmac"
	"errors"
	"slices"
	"strings"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/config"
	"waypost/control/internal/mail"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// Service manages tickets.
type Service struct {
	*config.Settings
	stores stores
	access *access.Service
	audit  *audit.Service
	mail   *mail.Service
}

type stores struct {
	Tickets    store.Table[account.Ticket]
	Users      store.Table[account.User]
	Workspaces store.Table[account.Workspace]
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, access *access.Service, audit *audit.Service, mail *mail.Service) *Service {
	own := stores{all.Tickets, all.Users, all.Workspaces}
	return &Service{Settings: settings, stores: own, access: access, mail: mail, audit: audit}
}

const (
	ticketPrefix   = "wpt"
	setupLife      = 24 * time.Hour
	resetLife      = 24 * time.Hour
	InvitationLife = 7 * 24 * time.Hour
)

// Issued is a new ticket with its token and its link, which are shown once.
type Issued struct {
	account.Ticket
	Token, URL string
	// Mailed says that the link is also on its way to the ticket's address.
	Mailed bool
}

// Ticket is what a ticket's page shows before it is used.
type Ticket struct {
	account.Ticket
	// WorkspaceName is what an invitation leads to.
	WorkspaceName string
	// FromMail says that the token came in the mail to Email, so its holder reads that mailbox.
	FromMail bool
	// CreatesAccount says whether someone without an account can sign up with it.
	CreatesAccount bool
	// NeedsCode says that a reset takes the account's second factor.
	NeedsCode bool
}

// Issue stores a ticket whose link is /app/PAGE/TOKEN. The caller has checked the maker's rights.
func (s *Service) Issue(ctx context.Context, maker access.Actor, ticket account.Ticket, page string, life time.Duration) (Issued, error) {
	ticket, err := s.access.WithMaker(ctx, ticket, maker)
	if err != nil {
		return Issued{}, err
	}
	return s.store(ctx, maker, ticket, page, life)
}

// IssueToMailbox stores a reset or a confirmation for an account. Its link must go to the account's address alone.
func (s *Service) IssueToMailbox(ctx context.Context, purpose account.Purpose, user account.User) (Issued, error) {
	ticket := account.Ticket{Purpose: purpose, User: user.ID, Email: user.Email, Maker: account.OperatorMaker}
	if purpose == account.PasswordReset {
		return s.store(ctx, access.Actor{}, ticket, "reset", resetLife)
	}
	return s.store(ctx, access.Actor{}, ticket, "confirm", InvitationLife)
}

func (s *Service) store(ctx context.Context, maker access.Actor, ticket account.Ticket, page string, life time.Duration) (Issued, error) {
	token := secret.NewToken(ticketPrefix)
	ticket.ID, ticket.Hash, ticket.CreatedAt = secret.NewID(), secret.Hash(token), s.Now()
	ticket.ExpiresAt = ticket.CreatedAt.Add(life)
	err := s.audit.Around(ctx, maker, func() error { return s.stores.Tickets.Insert(ctx, ticket) }, eventOf(ticket))
	return Issued{Ticket: ticket, Token: token, URL: s.BaseURL.JoinPath("app", page, token).String()}, err
}

func eventOf(ticket account.Ticket) audit.Event {
	switch ticket.Purpose {
	case account.Invitation:
		return audit.Created(audit.OfInvitation(ticket))
	case account.PasswordReset:
		return audit.Did("reset_link_issued", audit.AboutUser(ticket.User))
	default:
		return audit.Event{}
	}
}

// SetupLink returns a link that makes the first administrator, or "" when there is one. It is for whoever starts the server.
func (s *Service) SetupLink(ctx context.Context) (string, error) {
	if found, err := s.access.HasAdmin(ctx, ""); found || err != nil {
		return "", err
	}
	issued, err := s.Issue(ctx, access.Operator(""), account.Ticket{Purpose: account.FirstAdmin}, "setup", setupLife)
	return issued.URL, err
}

// IssueReset makes a link with which a user sets a new password.
func (s *Service) IssueReset(ctx context.Context, actor access.Actor, userID string) (Issued, error) {
	if err := cmp.Or(actor.NeedAdmin(), s.access.NeedPasswords()); err != nil {
		return Issued{}, err
	}
	if _, err := s.stores.Users.Get(ctx, userID); err != nil {
		return Issued{}, record.OrNotFound(err, "user")
	}
	return s.Issue(ctx, actor, account.Ticket{Purpose: account.PasswordReset, User: userID}, "reset", resetLife)
}

// Get returns the ticket that has this token, without spending it.
func (s *Service) Get(ctx context.Context, token string) (Ticket, error) {
	ticket, err := s.read(ctx, token)
	if errors.Is(err, store.ErrNotFound) {
		return Ticket{}, Unusable()
	}
	return ticket, err
}

func (s *Service) read(ctx context.Context, token string) (Ticket, error) {
	token, proof, _ := strings.Cut(token, proofMark)
	stored, err := s.stores.Tickets.GetUnique(ctx, secret.Hash(token))
	if err != nil {
		return Ticket{}, err
	}
	byAdmin, err := s.Check(ctx, stored)
	if err != nil {
		return Ticket{}, err
	}
	ticket := Ticket{Ticket: stored, FromMail: stored.Email != "" && hmac.Equal([]byte(proof), []byte(s.proof(stored)))}
	if stored.Purpose == account.PasswordReset || stored.Purpose == account.EmailConfirmation {
		user, err := s.stores.Users.Get(ctx, stored.User)
		if user.Disabled {
			err = access.AccountDisabled()
		}
		if stored.Purpose == account.PasswordReset {
			err = cmp.Or(s.access.NeedPasswords(), err)
		}
		ticket.Email, ticket.NeedsCode = user.Email, user.SecondFactor != nil
		return ticket, err
	}
	// Every user can invite to their own workspace, so with sign-up by invitation only an administrator's ticket creates an account.
	ticket.CreatesAccount = byAdmin || s.access.CheckSignup() == nil
	if stored.Workspace == "" {
		return ticket, nil
	}
	workspace, err := s.stores.Workspaces.Get(ctx, stored.Workspace)
	ticket.WorkspaceName = workspace.Name
	return ticket, err
}

// Check returns store.ErrNotFound for a ticket that is no longer valid, and whether an administrator issued it.
func (s *Service) Check(ctx context.Context, ticket account.Ticket) (byAdmin bool, err error) {
	if !s.Now().Before(ticket.ExpiresAt) {
		return false, store.ErrNotFound
	}
	if ticket.Purpose != account.FirstAdmin {
		return s.access.CheckMaker(ctx, ticket)
	}
	found, err := s.access.HasAdmin(ctx, "")
	if found {
		err = store.ErrNotFound
	}
	return true, err
}

// GetFor is Get for a ticket that must have one of the purposes.
func (s *Service) GetFor(ctx context.Context, token string, purposes ...account.Purpose) (Ticket, error) {
	ticket, err := s.Get(ctx, token)
	if err == nil && !slices.Contains(purposes, ticket.Purpose) {
		err = Unusable()
	}
	return ticket, err
}

// Spend deletes the ticket and runs use. Of concurrent calls only one gets to run it. If use fails, the ticket is restored.
func (s *Service) Spend(ctx context.Context, ticket account.Ticket, use func() error) error {
	_, err := s.Check(ctx, ticket) // again, since hashing a password can take seconds
	if err == nil {
		err = s.stores.Tickets.Delete(ctx, ticket.ID)
	}
	if errors.Is(err, store.ErrNotFound) {
		return Unusable()
	} else if err != nil {
		return err
	}
	if err = use(); err != nil {
		if err := s.stores.Tickets.Insert(context.WithoutCancel(ctx), ticket); err != nil {
			s.Log.Warn("a ticket was spent on something that failed", "ticket", ticket.ID, "error", err)
		}
	}
	return err
}

// Unusable is the error for a ticket that is unknown, expired, used or revoked.
func Unusable() error {
	return fault.New(fault.NotFound, "This link has expired, has been used or has been withdrawn. Ask for a new one.").On("ticket")
}

// DropUnattributedResets deletes the reset links of the first release, which did not record who issued them.
// It is called when an administrator loses that right, since any of those links may be theirs.
func (s *Service) DropUnattributedResets(ctx context.Context) error {
	return record.DeleteWhere(ctx, s.stores.Tickets, store.Where{}, func(t account.Ticket) (string, bool) {
		return t.ID, t.Purpose == account.PasswordReset && t.Maker == ""
	})
}

// DeleteExpired deletes the tickets that have expired.
func (s *Service) DeleteExpired(ctx context.Context) error {
	return s.stores.Tickets.Expire(ctx, s.Now())
}
