package service

import (
	"cmp"
	"context"

	"waypost/shared/account"
	"waypost/shared/store"
)

// withMaker returns the ticket with the actor as its maker, and the rights that the actor holds now.
func (s *Service) withMaker(ctx context.Context, ticket account.Ticket, actor Actor) (account.Ticket, error) {
	maker := actor.User
	ticket.Maker = cmp.Or(maker.ID, account.OperatorMaker)
	ticket.Rights = account.Rights{AdminEpoch: maker.AdminEpoch, EnabledEpoch: maker.EnabledEpoch}
	if ticket.Workspace == "" || maker.ID == "" {
		return ticket, nil
	}
	member, err := s.stores.Members.Get(ctx, account.MemberID(ticket.Workspace, maker.ID))
	ticket.Rights.Grant = member.Grant
	return ticket, orNotFound(err, "workspace")
}

// checkMaker returns store.ErrNotFound unless the ticket's maker has held the right to make it ever since:
// ownership for an invitation to a workspace, and administration for any other ticket.
// admin reports whether the maker has been an administrator all that time.
func (s *Service) checkMaker(ctx context.Context, ticket account.Ticket) (admin bool, err error) {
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

// dropUnattributedResets follows the loss of an administrator. The first release
// did not record who made a reset link, so any of its links may be theirs.
func (s *Service) dropUnattributedResets(ctx context.Context) error {
	return deleteWhere(ctx, s.stores.Tickets, store.Where{}, func(t account.Ticket) (string, bool) {
		return t.ID, t.Purpose == account.PasswordReset && t.Maker == ""
	})
}
