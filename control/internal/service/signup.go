package service

import (
	"context"
	"errors"
	"time"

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
func (s *Service) SignUp(ctx context.Context, actor Actor, in Signup) (Login, error) {
	if err := s.limitSignups(ctx, actor); err != nil {
		return Login{}, err
	}
	ticket, err := s.admission(ctx, in.Ticket)
	if err != nil {
		return Login{}, err
	}
	user := account.User{ID: secret.NewID(), Workspace: secret.NewID(), Admin: ticket.Purpose == account.FirstAdmin, CreatedAt: s.now()}
	if user.Email, err = parseEmail(in.Email); err != nil {
		return Login{}, err
	}
	if user.PasswordHash, err = s.hashPassword(ctx, "password", in.Password); err != nil {
		return Login{}, err
	}
	// The session comes first, so that no failure follows the making of the account. It opens nothing until then.
	login, err := s.startSession(ctx, user)
	if err != nil {
		return Login{}, err
	}
	if in.Ticket == "" {
		err = s.createUser(ctx, user, ticket)
	} else {
		err = s.spend(ctx, ticket, func() error { return s.createUser(ctx, user, ticket) })
	}
	if err != nil {
		return Login{}, s.abandon(ctx, login, err)
	}
	return login, nil
}

func (s *Service) limitSignups(ctx context.Context, actor Actor) error {
	return s.limit(ctx, "signup", peer.Subscriber(actor.Address), store.Rate{Count: 30, Per: 30 * time.Minute})
}

// admission returns the ticket that lets someone sign up, which is the zero ticket where anyone may.
func (s *Service) admission(ctx context.Context, token string) (account.Ticket, error) {
	if token == "" {
		if s.Signup != SignupOpen {
			return account.Ticket{}, fault.New(fault.Forbidden, "Sign-up is by invitation. Ask an administrator for one.")
		}
		return account.Ticket{}, nil
	}
	ticket, err := s.Ticket(ctx, token)
	switch {
	case err != nil:
		return account.Ticket{}, err
	case ticket.Purpose == account.PasswordReset:
		return account.Ticket{}, badTicket()
	case !ticket.CreatesAccount:
		return account.Ticket{}, fault.New(fault.Forbidden, "This invitation is for someone who has an account. Log in, or ask an administrator for an account.")
	}
	return ticket.Ticket, nil
}

// createUser stores the user last, so that nobody can log in to an account that is half made, and a refusal leaves none.
func (s *Service) createUser(ctx context.Context, user account.User, ticket account.Ticket) error {
	if err := s.CheckAcceptance(ctx, Actor{}, ticket); err != nil {
		return err
	}
	if err := s.createWorkspace(ctx, account.Workspace{ID: user.Workspace, Name: user.Email, CreatedAt: user.CreatedAt}, user.ID); err != nil {
		return err
	}
	if ticket.Workspace != "" {
		if err := s.join(ctx, ticket, user.ID); err != nil {
			return err
		}
	}
	err := s.stores.Users.Insert(ctx, user)
	if !errors.Is(err, store.ErrExists) {
		return err
	}
	err = deleteWhere(ctx, s.stores.Members, byUser(user.ID), func(m account.Member) (string, bool) { return account.MemberID(m.Workspace, m.User), true })
	if err := errors.Join(err, s.stores.Workspaces.Delete(ctx, user.Workspace)); err != nil {
		return err
	}
	return fault.New(fault.Conflict, "An account cannot be made with this address. If it is yours, log in.").On("email")
}
