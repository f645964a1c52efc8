package tickets_test

import (
	"fmt"
	"path"
	"testing"
	"time"

	"waypost/control/internal/app/apptest"
	"waypost/shared/account"
	"waypost/shared/fault"
)

func TestATicketIsSpentOnlyByAUseThatSucceeds(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	issued, err := s.Workspaces.Invite(ctx, s.Team(), account.Viewer, "")
	s.Must(err)
	for _, c := range []struct {
		name string
		use  error
		want fault.Code
	}{
		{"a use that fails", fault.New(fault.Conflict, "No."), fault.Conflict},
		{"the next use", nil, ""},
		{"a use after that", nil, fault.NotFound},
	} {
		s.Expect(c.name, s.Tickets.Spend(ctx, issued.Ticket, func() error { return c.use }), c.want)
	}
}

func TestATicketHasOnePurposeAndALifetime(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	admin := s.Admin()
	reset, err := s.Tickets.IssueReset(ctx, admin, admin.User.ID)
	s.Must(err)
	invitation, err := s.Workspaces.InviteAccount(ctx, admin, "")
	s.Must(err)
	s.Expect("a reset as an invitation", apptest.Err(s.Tickets.GetFor(ctx, reset.Token, account.Invitation)), fault.NotFound)
	for _, c := range []struct {
		wait              time.Duration
		reset, invitation fault.Code
	}{{apptest.Day - time.Second, "", ""}, {time.Second, fault.NotFound, ""}, {6 * apptest.Day, fault.NotFound, fault.NotFound}} {
		s.Pass(c.wait)
		s.Expect(fmt.Sprint("the reset after another ", c.wait), apptest.Err(s.Tickets.Get(ctx, reset.Token)), c.reset)
		s.Expect(fmt.Sprint("the invitation after another ", c.wait), apptest.Err(s.Tickets.Get(ctx, invitation.Token)), c.invitation)
	}
}

func TestTheSetupLinkEndsWithTheFirstAdministrator(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	address, err := s.Tickets.SetupLink(ctx)
	s.Must(err)
	s.Expect("without an administrator", apptest.Err(s.Tickets.Get(ctx, path.Base(address))), "")
	s.Admin()
	s.Expect("with one", apptest.Err(s.Tickets.Get(ctx, path.Base(address))), fault.NotFound)
	if address, err := s.Tickets.SetupLink(ctx); address != "" || err != nil {
		t.Errorf("got another setup link %q, %v", address, err)
	}
}

func TestAnInvitationDoesNotComeBackWithItsMakersRole(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	owner := s.Team()
	maker := s.Member(owner, account.Owner)
	issued, err := s.Workspaces.Invite(ctx, maker, account.Editor, "")
	s.Must(err)
	for _, role := range []account.Role{account.Editor, account.Owner} {
		s.Must(s.Workspaces.SetRole(ctx, owner, maker.User.ID, role))
		s.Expect("after its maker became "+string(role), apptest.Err(s.Tickets.Get(ctx, issued.Token)), fault.NotFound)
	}
}
