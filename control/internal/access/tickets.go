package access

import (
	"cmp"
	"context"

	"waypost/control/internal/config"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/store"
)

// WithMaker returns the ticket with the actor as its maker, and the rights that the actor holds now.
func (s *Service) WithMaker(ctx context.Context, ticket account.Ticket, actor Actor) (account.Ticket, error) {
	maker := actor.User
	ticket.Maker = cmp.Or(maker.ID, account.OperatorMaker)
	ticket.Rights = account.Rights{AdminEpoch: maker.AdminEpoch, EnabledEpoch: maker.EnabledEpoch}
	if ticket.Workspace == "" || maker.ID == "" {
		return ticket, nil
	}
	member, err := s.stores.Members.Get(ctx, account.MemberID(ticket.Workspace, maker.ID))
	ticket.Rights.Grant = member.Grant
	return ticket, record.OrNotFound(err, "workspace")
}

// CheckMaker returns store.ErrNotFound unless the ticket's maker has kept, without a break, the right to issue it:
// the owner's role for an invitation to a workspace, and being an administrator for any other ticket.
// admin reports whether the maker has been an administrator all that time.
func (s *Service) CheckMaker(ctx context.Context, ticket account.Ticket) (admin bool, err error) {
	id := ticket.MakerID()
	if id == "" {
		return true, nil
	}
	maker, err := s.stores.Users.Get(ctx, id)
	if err != nil {
		return false, err
	}
	admin = maker.Admin && maker.AdminEpoch == ticket.Rights.AdminEpoch
	entitled := admin
	if ticket.Workspace != "" {
		member, err := s.stores.Members.Get(ctx, account.MemberID(ticket.Workspace, id))
		if err != nil {
			return false, err
		}
		entitled = member.Role == account.Owner && member.Grant == ticket.Rights.Grant
	}
	if !entitled || maker.Disabled || maker.EnabledEpoch != ticket.Rights.EnabledEpoch {
		return false, store.ErrNotFound
	}
	return admin, nil
}

// CheckSignup refuses a sign-up without a ticket, unless sign-up is open.
func (s *Service) CheckSignup() error {
	if s.Signup != config.SignupOpen {
		return fault.New(fault.Forbidden, "Sign-up is by invitation. Ask an administrator for one.")
	}
	return nil
}
