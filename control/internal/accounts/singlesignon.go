package accounts

import (
	"cmp"
	"context"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/input"
	"waypost/control/internal/record"
	"waypost/control/internal/tickets"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/secret"
)

// Newcomer is someone without an account, as a single sign-on provider describes them.
type Newcomer struct {
	Email           string
	Verified, Admin bool
	// Refusal is why they get no account without an invitation, or nil.
	Refusal error
	// Ticket is the token of an invitation or of the first administrator's link, if they came by one.
	Ticket string
}

// SignUpNewcomer creates an account without a password, and starts a session. link stores the newcomer's identity around create.
// If a ticket was spent, workspace is where it leads.
func (s *Service) SignUpNewcomer(ctx context.Context, actor access.Actor, in Newcomer, link func(user account.User, create func() error) error) (login access.Login, workspace string, err error) {
	ticket, err := s.newcomerTicket(ctx, in)
	if err != nil {
		return login, "", err
	}
	user := account.User{
		ID: secret.NewID(), Email: in.Email, EmailConfirmed: in.Verified || ticket.FromMail, Workspace: secret.NewID(),
		Admin: in.Admin || ticket.Purpose == account.FirstAdmin, CreatedAt: s.Now(),
	}
	create := func() error { return link(user, func() error { return s.createUser(ctx, actor, user, ticket.Ticket) }) }
	if in.Ticket != "" {
		workspace = cmp.Or(ticket.Workspace, user.Workspace)
	}
	login, err = s.access.StartSession(ctx, actor, user, account.BySingleSignOn, func() error { return s.spendIfAny(ctx, ticket, create) })
	return login, workspace, err
}

// newcomerTicket differs from signupTicket in that someone who gets an account anyway can use any owner's invitation.
func (s *Service) newcomerTicket(ctx context.Context, in Newcomer) (tickets.Ticket, error) {
	switch {
	case in.Ticket == "":
		return tickets.Ticket{}, in.Refusal
	case in.Refusal == nil:
		return s.tickets.GetFor(ctx, in.Ticket, account.Invitation, account.FirstAdmin)
	}
	return s.signupTicket(ctx, in.Ticket)
}

// UnlinkAll removes a user's identities. It checks no rights.
func (s *Service) UnlinkAll(ctx context.Context, actor access.Actor, userID string) error {
	identities, err := s.stores.Identities.All(ctx, record.ByUser(userID))
	for i := 0; err == nil && i < len(identities); i++ {
		err = record.IgnoreNotFound(s.Unlink(ctx, actor, identities[i]))
	}
	return err
}

// Unlink removes an identity. It checks no rights.
func (s *Service) Unlink(ctx context.Context, actor access.Actor, identity account.Identity) error {
	return s.audit.Around(ctx, actor, func() error { return s.stores.Identities.Delete(ctx, identity.ID) },
		audit.Did("identity_unlinked", audit.AboutIdentity(identity)))
}

// FollowGroup makes the user an administrator or not, as the provider's group says. The only administrator stays one.
func (s *Service) FollowGroup(ctx context.Context, actor access.Actor, user account.User, admin bool) error {
	_, err := s.changeRights(ctx, actor.AsUser(user), user.ID, input.Set(admin), input.Field[bool]{})
	if fault.Is(err, fault.Conflict) {
		return nil
	}
	return err
}
