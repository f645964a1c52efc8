package service

import (
	"context"
	"errors"
	"slices"

	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/store"
)

const mostInvitations = 200

// Invite makes a link that lets one person join the actor's workspace in a role.
func (s *Service) Invite(ctx context.Context, actor Actor, role account.Role) (IssuedTicket, error) {
	if err := actor.need(account.Owner); err != nil {
		return IssuedTicket{}, err
	}
	if err := checkRole(role); err != nil {
		return IssuedTicket{}, err
	}
	if _, err := s.stores.Workspaces.Get(ctx, actor.Workspace); err != nil {
		return IssuedTicket{}, orNotFound(err, "workspace")
	}
	if err := needRoom(ctx, s.stores.Tickets, byWorkspace(actor.Workspace), mostInvitations, "open invitations to a workspace"); err != nil {
		return IssuedTicket{}, err
	}
	return s.issue(ctx, account.Ticket{Purpose: account.Invitation, Workspace: actor.Workspace, Role: role, User: actor.User.ID}, "invite", invitationLife)
}

// InviteAccount makes a link that lets one person sign up, and joins them to no workspace.
func (s *Service) InviteAccount(ctx context.Context, actor Actor) (IssuedTicket, error) {
	if err := actor.needAdmin(); err != nil {
		return IssuedTicket{}, err
	}
	return s.issue(ctx, account.Ticket{Purpose: account.Invitation, User: actor.User.ID}, "invite", invitationLife)
}

// Invitations lists the open invitations to the actor's workspace.
func (s *Service) Invitations(ctx context.Context, actor Actor) ([]account.Ticket, error) {
	if err := actor.need(account.Owner); err != nil {
		return nil, err
	}
	tickets, err := s.stores.Tickets.All(ctx, byWorkspace(actor.Workspace))
	return slices.DeleteFunc(tickets, func(t account.Ticket) bool { return !s.now().Before(t.ExpiresAt) }), err
}

// RevokeInvitation makes an invitation's link useless.
func (s *Service) RevokeInvitation(ctx context.Context, actor Actor, id string) error {
	if actor.User == nil {
		return needAccount()
	}
	ticket, err := s.stores.Tickets.Get(ctx, id)
	if err != nil {
		return orNotFound(err, "invitation")
	}
	if !actor.Admin() {
		if err := s.authorize(ctx, actor, owner{workspace: ticket.Workspace}, account.Owner, "invitation"); err != nil {
			return err
		}
	}
	return orNotFound(s.stores.Tickets.Delete(ctx, id), "invitation")
}

// AcceptInvitation spends a ticket on the actor's own account, and returns the workspace that it leads to.
// The first administrator's link can be used this way too.
func (s *Service) AcceptInvitation(ctx context.Context, actor Actor, token string) (workspace string, err error) {
	if err := actor.needLogin(); err != nil {
		return "", err
	}
	ticket, err := s.ticketFor(ctx, token, account.Invitation, account.FirstAdmin)
	switch {
	case err != nil:
		return "", err
	case ticket.Purpose == account.FirstAdmin:
		return actor.User.Workspace, s.spend(ctx, ticket, func() error {
			_, err := s.stores.Users.Update(ctx, actor.User.ID, func(u *account.User) error { u.Admin = true; return nil })
			return err
		})
	case ticket.Workspace == "":
		return "", fault.New(fault.Conflict, "This invitation is for a new account, and you have one. Pass it on, or log out first.")
	}
	return ticket.Workspace, s.spend(ctx, ticket, func() error { return s.join(ctx, ticket, actor.User.ID) })
}

func (s *Service) join(ctx context.Context, ticket account.Ticket, userID string) error {
	if ticket.Workspace == "" {
		return nil
	}
	if err := needRoom(ctx, s.stores.Members, byWorkspace(ticket.Workspace), mostMembers, "members of a workspace"); err != nil {
		return err
	}
	if err := s.needRoomForWorkspace(ctx, userID); err != nil {
		return err
	}
	err := s.stores.Members.Insert(ctx, account.Member{Workspace: ticket.Workspace, User: userID, Role: ticket.Role, CreatedAt: s.now()})
	if errors.Is(err, store.ErrExists) {
		return fault.New(fault.Conflict, "You are a member of this workspace already. The invitation stays open for someone else.")
	}
	return err
}

// readInvitation returns store.ErrNotFound for an invitation whose maker could no longer make it.
// Everyone owns a workspace, so where sign-up is by invitation only an administrator's creates an account.
func (s *Service) readInvitation(ctx context.Context, ticket Ticket) (_ Ticket, err error) {
	maker := *Operator("").User
	if ticket.User != "" {
		if maker, err = s.stores.Users.Get(ctx, ticket.User); err != nil {
			return ticket, err
		}
	}
	ticket.CreatesAccount = maker.Admin || s.Signup == SignupOpen
	if maker.Disabled || (ticket.Workspace == "" && !maker.Admin) {
		return ticket, store.ErrNotFound
	}
	if ticket.Workspace == "" {
		return ticket, nil
	}
	if ticket.User != "" {
		member, err := s.stores.Members.Get(ctx, account.MemberID(ticket.Workspace, ticket.User))
		if err != nil {
			return ticket, err
		}
		if member.Role != account.Owner {
			return ticket, store.ErrNotFound
		}
	}
	workspace, err := s.stores.Workspaces.Get(ctx, ticket.Workspace)
	ticket.WorkspaceName = workspace.Name
	return ticket, err
}
