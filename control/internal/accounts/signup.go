package accounts

import (
	"context"
	"errors"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/input"
	"waypost/control/internal/record"
	"waypost/control/internal/tickets"
	"waypost/control/internal/workspaces"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/peer"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// Signup asks for a new account.
type Signup struct {
	Email, Password string
	// Ticket is the token of an invitation or of the first administrator's link. Open sign-up needs none.
	Ticket string
}

// SignUp creates an account with a workspace of its own, and starts a session.
func (s *Service) SignUp(ctx context.Context, actor access.Actor, in Signup) (access.Login, error) {
	if err := s.access.NeedPasswords(); err != nil {
		return access.Login{}, err
	}
	if err := s.limitSignups(ctx, actor); err != nil {
		return access.Login{}, err
	}
	ticket, err := s.signupTicket(ctx, in.Ticket)
	if err != nil {
		return access.Login{}, err
	}
	user := account.User{ID: secret.NewID(), Workspace: secret.NewID(), Admin: ticket.Purpose == account.FirstAdmin, CreatedAt: s.Now()}
	if user.Email, err = input.Email(in.Email); err != nil {
		return access.Login{}, err
	}
	if user.PasswordHash, err = s.hashPassword(ctx, "password", in.Password); err != nil {
		return access.Login{}, err
	}
	user.EmailConfirmed = ticket.FromMail
	create := func() error { return s.createUser(ctx, actor, user, ticket.Ticket) }
	return s.access.StartSession(ctx, actor, user, account.ByPassword, func() error { return s.spendIfAny(ctx, ticket, create) })
}

// spendIfAny runs create, and spends the ticket on it unless that is the zero ticket of an open sign-up.
func (s *Service) spendIfAny(ctx context.Context, ticket tickets.Ticket, create func() error) error {
	if ticket.ID == "" {
		return create()
	}
	return s.tickets.Spend(ctx, ticket.Ticket, create)
}

func (s *Service) limitSignups(ctx context.Context, actor access.Actor) error {
	return s.access.Limit(ctx, "signup", peer.Subscriber(actor.Address), store.Rate{Count: 30, Per: 30 * time.Minute})
}

// signupTicket returns the ticket that lets someone sign up. Open sign-up without a token gives the zero ticket.
func (s *Service) signupTicket(ctx context.Context, token string) (tickets.Ticket, error) {
	if token == "" {
		return tickets.Ticket{}, s.access.CheckSignup()
	}
	ticket, err := s.tickets.Get(ctx, token)
	switch {
	case err != nil:
		return tickets.Ticket{}, err
	case ticket.Purpose != account.Invitation && ticket.Purpose != account.FirstAdmin:
		return tickets.Ticket{}, tickets.Unusable()
	case !ticket.CreatesAccount:
		return tickets.Ticket{}, fault.New(fault.Forbidden, "This invitation is for someone who has an account. Log in, or ask an administrator for an account.")
	}
	return ticket, nil
}

// createUser makes an account with its own workspace, and joins it to the ticket's, if that has one.
func (s *Service) createUser(ctx context.Context, actor access.Actor, user account.User, ticket account.Ticket) error {
	actor = actor.AsUser(user)
	if err := s.workspaces.CheckAcceptance(ctx, actor, ticket); err != nil {
		return err
	}
	err := s.audit.Around(ctx, actor, func() error { return s.insertUser(ctx, user, ticket) },
		audit.Created(audit.OfUser(user)), workspaces.Joined(ticket, user.ID))
	if err == nil && !user.EmailConfirmed && s.mail.Enabled() {
		if err := s.mailConfirmation(ctx, user); err != nil {
			s.Log.Warn("a new account was sent no confirmation; its page offers one", "user", user.ID, "error", err)
		}
	}
	return err
}

// insertUser stores the user last, so that nobody can log in to an incomplete account, and an error leaves no account.
func (s *Service) insertUser(ctx context.Context, user account.User, ticket account.Ticket) error {
	if err := s.workspaces.Insert(ctx, account.Workspace{ID: user.Workspace, Name: user.Email, CreatedAt: user.CreatedAt}, user.ID); err != nil {
		return err
	}
	if ticket.Workspace != "" {
		if err := s.workspaces.Join(ctx, ticket, user.ID); err != nil {
			return err
		}
	}
	err := s.stores.Users.Insert(ctx, user)
	if !errors.Is(err, store.ErrExists) {
		return err
	}
	err = record.DeleteWhere(ctx, s.stores.Members, record.ByUser(user.ID), func(m account.Member) (string, bool) { return account.MemberID(m.Workspace, m.User), true })
	if err := errors.Join(err, s.stores.Workspaces.Delete(ctx, user.Workspace)); err != nil {
		return err
	}
	return fault.New(fault.Conflict, "An account cannot be made with this address. If it is yours, log in.").On("email")
}
