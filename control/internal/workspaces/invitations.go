package workspaces

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/input"
	"waypost/control/internal/mail"
	"waypost/control/internal/parallel"
	"waypost/control/internal/record"
	"waypost/control/internal/tickets"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/secret"
	"waypost/shared/store"
)

const maxInvitations = 200

// Invite makes a link that lets one person join the actor's workspace in a role.
// With an address, only the account that has it can join, and the link is mailed there if mail is set up.
func (s *Service) Invite(ctx context.Context, actor access.Actor, role account.Role, address string) (tickets.Issued, error) {
	if err := actor.Need(account.Owner); err != nil {
		return tickets.Issued{}, err
	}
	if err := access.CheckRole(role); err != nil {
		return tickets.Issued{}, err
	}
	w, err := s.stores.Workspaces.Get(ctx, actor.Workspace)
	if err != nil {
		return tickets.Issued{}, record.OrNotFound(err, "workspace")
	}
	if err := s.checkInvitationLimit(ctx, actor); err != nil {
		return tickets.Issued{}, err
	}
	offer := fmt.Sprintf("to the workspace “%s” at %s, as %s", w.Name, s.BaseURL.Host, role)
	return s.invite(ctx, actor, account.Ticket{Workspace: w.ID, Role: role}, address, offer)
}

func (s *Service) invite(ctx context.Context, actor access.Actor, ticket account.Ticket, address, offer string) (issued tickets.Issued, err error) {
	ticket.Purpose, ticket.User = account.Invitation, actor.User.ID
	if address != "" {
		if ticket.Email, err = input.Email(address); err != nil {
			return issued, err
		}
	}
	if err := s.tickets.LimitMails(ctx, actor, ticket.Email); err != nil {
		return issued, err
	}
	if issued, err = s.tickets.Issue(ctx, actor, ticket, "invite", tickets.InvitationLife); err != nil {
		return issued, err
	}
	return s.tickets.Mail(ctx, issued, mail.Message{
		Subject: "You are invited to " + s.BaseURL.Host, Action: "Open the invitation",
		Paragraphs: []string{actor.User.Email + " invites you " + offer + ".", "Waypost is where they keep short links and polls."},
		Note:       "If you do not know the sender, ignore this mail.",
	})
}

// checkInvitationLimit deletes the invalid invitations once the limit is reached, since no page lists them for revoking.
func (s *Service) checkInvitationLimit(ctx context.Context, actor access.Actor) error {
	in := record.ByWorkspace(actor.Workspace)
	check := func() error {
		return record.CheckLimit(ctx, s.stores.Tickets, in, maxInvitations, "open invitations to a workspace")
	}
	if err := check(); !fault.Is(err, fault.Conflict) {
		return err
	}
	_, ended, err := s.partitionInvitations(ctx, actor.Workspace)
	for i := 0; err == nil && i < len(ended); i++ {
		err = record.IgnoreNotFound(s.stores.Tickets.Delete(ctx, ended[i].ID))
	}
	if err != nil {
		return err
	}
	return check()
}

// InviteAccount makes a link that lets one person sign up, and joins them to no workspace. An address is as for Invite.
func (s *Service) InviteAccount(ctx context.Context, actor access.Actor, address string) (tickets.Issued, error) {
	if err := actor.NeedAdmin(); err != nil {
		return tickets.Issued{}, err
	}
	return s.invite(ctx, actor, account.Ticket{}, address, "to create an account at "+s.BaseURL.Host)
}

// Invitations lists the open invitations to the actor's workspace.
func (s *Service) Invitations(ctx context.Context, actor access.Actor) ([]account.Ticket, error) {
	if err := actor.Need(account.Owner); err != nil {
		return nil, err
	}
	open, _, err := s.partitionInvitations(ctx, actor.Workspace)
	return open, err
}

func (s *Service) partitionInvitations(ctx context.Context, workspace string) (open, ended []account.Ticket, err error) {
	stored, err := s.stores.Tickets.All(ctx, record.ByWorkspace(workspace))
	if err != nil {
		return nil, nil, err
	}
	checks := parallel.Each(len(stored), func(i int) error {
		_, err := s.tickets.Check(ctx, stored[i])
		return err
	})
	for i, err := range checks {
		switch {
		case err == nil:
			open = append(open, stored[i])
		case errors.Is(err, store.ErrNotFound):
			ended = append(ended, stored[i])
		default:
			return nil, nil, err
		}
	}
	return open, ended, nil
}

// RevokeInvitation makes an invitation's link useless.
func (s *Service) RevokeInvitation(ctx context.Context, actor access.Actor, id string) error {
	if err := actor.NeedAccount(); err != nil {
		return err
	}
	ticket, err := s.stores.Tickets.Get(ctx, id)
	if err != nil {
		return record.OrNotFound(err, "invitation")
	}
	if err := s.access.AuthorizeOwnerOrAdmin(ctx, actor, ticket.Workspace, "invitation"); err != nil {
		return err
	}
	return record.OrNotFound(audit.Logged(s.audit, s.stores.Tickets, audit.OfInvitation).Delete(ctx, actor, id), "invitation")
}

// AcceptInvitation spends a ticket on the actor's own account, and returns the workspace that it leads to.
// The first administrator's link can be used this way too.
func (s *Service) AcceptInvitation(ctx context.Context, actor access.Actor, token string) (workspace string, err error) {
	if err := actor.NeedLogin(); err != nil {
		return "", err
	}
	found, err := s.tickets.GetFor(ctx, token, account.Invitation, account.FirstAdmin)
	if err != nil {
		return "", err
	}
	ticket := found.Ticket
	if err := s.CheckAcceptance(ctx, actor, ticket); err != nil {
		return "", err
	}
	users := audit.Logged(s.audit, s.stores.Users, audit.OfUser)
	if found.FromMail && !actor.User.EmailConfirmed {
		if _, err := users.Update(ctx, actor, actor.User.ID, func(u *account.User) error { u.EmailConfirmed = true; return nil }); err != nil {
			return "", err
		}
	}
	if ticket.Purpose == account.FirstAdmin {
		return actor.User.Workspace, s.tickets.Spend(ctx, ticket, func() error {
			_, err := users.Update(ctx, actor, actor.User.ID, func(u *account.User) error { u.SetAdmin(true); return nil })
			return err
		})
	}
	return ticket.Workspace, s.tickets.Spend(ctx, ticket, func() error {
		return s.audit.Around(ctx, actor, func() error { return s.Join(ctx, ticket, actor.User.ID) }, Joined(ticket, actor.User.ID))
	})
}

// Joined is the audit event of Join. A ticket without a workspace has none.
func Joined(ticket account.Ticket, userID string) audit.Event {
	return audit.Did("joined", audit.OfMember(account.Member{Workspace: ticket.Workspace, User: userID, Role: ticket.Role}))
}

// CheckAcceptance returns why the actor, or the account that they would sign up for, cannot use a valid ticket now.
func (s *Service) CheckAcceptance(ctx context.Context, actor access.Actor, ticket account.Ticket) error {
	switch {
	case ticket.Purpose != account.Invitation:
		return nil
	case ticket.Email != "" && actor.User != nil && actor.User.Email != ticket.Email:
		return fault.New(fault.Conflict, "This invitation is for %s alone. Use that address, or ask for another invitation.", ticket.Email).On("email")
	case ticket.Workspace == "" && actor.LoggedIn():
		return fault.New(fault.Conflict, "This invitation is for a new account, and you have one. Pass it on, or log out first.")
	case ticket.Workspace == "":
		return nil
	}
	members, err := s.stores.Members.All(ctx, record.ByWorkspace(ticket.Workspace))
	switch {
	case err != nil:
		return err
	case actor.LoggedIn() && slices.ContainsFunc(members, func(m account.Member) bool { return m.User == actor.User.ID }):
		return alreadyMember()
	case len(members) >= maxMembers:
		return fault.New(fault.Conflict, "This workspace is full: it can have at most %d members. The invitation stays open until an owner makes room.", maxMembers)
	case actor.LoggedIn():
		return s.checkWorkspaceLimit(ctx, actor.User.ID)
	}
	return nil
}

// Join makes the user a member of the invitation's workspace.
func (s *Service) Join(ctx context.Context, ticket account.Ticket, userID string) error {
	member := account.Member{Workspace: ticket.Workspace, User: userID, Role: ticket.Role, Grant: secret.NewID(), CreatedAt: s.Now()}
	if err := s.stores.Members.Insert(ctx, member); !errors.Is(err, store.ErrExists) {
		return err
	}
	return alreadyMember()
}

func alreadyMember() error {
	return fault.New(fault.Conflict, "You are a member of this workspace already. The invitation stays open for someone else.")
}
