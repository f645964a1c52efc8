package accounts_test

import (
	"strings"
	"testing"

	"waypost/control/internal/access"
	"waypost/control/internal/accounts"
	"waypost/control/internal/app/apptest"
	"waypost/control/internal/config"
	"waypost/control/internal/input"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/store"
)

const password = "correct horse"

func TestSignUpChecksItsInputAndLeavesNothingBehind(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	for _, c := range []struct {
		name string
		in   accounts.Signup
		want fault.Code
	}{
		{"a new address", accounts.Signup{Email: " Ada@Example.org", Password: password}, ""},
		{"the same address", accounts.Signup{Email: "ada@example.org", Password: password}, fault.Conflict},
		{"an address with a name", accounts.Signup{Email: "Bo <bo@example.org>", Password: password}, fault.InvalidRequest},
		{"a short password", accounts.Signup{Email: "bo@example.org", Password: "1234567"}, fault.InvalidRequest},
		{"a long password", accounts.Signup{Email: "bo@example.org", Password: strings.Repeat("x", 257)}, fault.InvalidRequest},
		{"an unknown ticket", accounts.Signup{Email: "bo@example.org", Password: password, Ticket: "wpt_x"}, fault.NotFound},
	} {
		s.Expect(c.name, apptest.Err(s.Accounts.SignUp(ctx, access.Actor{}, c.in)), c.want)
	}
	if all, err := s.Stores.Workspaces.All(ctx, store.Where{}); len(all) != 1 || err != nil {
		t.Errorf("got the workspaces %v, %v; want Ada's alone", all, err)
	}
}

func TestWithSignUpByInvitationOnlyAnAdministratorsCreatesAnAccount(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	s.Signup = config.SignupInvite
	invite := func(maker access.Actor) string {
		issued, err := s.Workspaces.Invite(ctx, maker, account.Viewer, "")
		s.Must(err)
		return issued.Token
	}
	for ticket, want := range map[string]fault.Code{"": fault.Forbidden, invite(s.User()): fault.Forbidden, invite(s.Admin()): ""} {
		in := accounts.Signup{Email: "ada@example.org", Password: password, Ticket: ticket}
		s.Expect("the ticket "+ticket, apptest.Err(s.Accounts.SignUp(ctx, access.Actor{}, in)), want)
	}
}

func TestANewPasswordEndsTheOtherSessions(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	first, err := s.Accounts.SignUp(ctx, access.Actor{}, accounts.Signup{Email: "ada@example.org", Password: password})
	s.Must(err)
	authenticate := func(login access.Login) (access.Actor, error) {
		return s.Access.Authenticate(ctx, access.Credentials{Token: login.Token})
	}
	reset, err := s.Tickets.IssueReset(ctx, access.Operator(""), first.User.ID)
	s.Must(err)
	second, err := s.Accounts.ResetPassword(ctx, access.Actor{}, reset.Token, "second password")
	s.Must(err)
	s.Expect("the session from before the reset", apptest.Err(authenticate(first)), fault.Unauthorized)

	third, err := s.Logins.LogIn(ctx, access.Actor{}, "ada@example.org", "second password")
	s.Must(err)
	actor, err := authenticate(second)
	s.Must(err)
	s.Expect("a change with the old password", s.Accounts.ChangePassword(ctx, actor, password, "third password"), fault.InvalidRequest)
	s.Must(s.Accounts.ChangePassword(ctx, actor, "second password", "third password"))
	s.Expect("the session that changed it", apptest.Err(authenticate(second)), "")
	s.Expect("the other session", apptest.Err(authenticate(third)), fault.Unauthorized)
}

func TestAnEditNeverLeavesTheServerWithoutAnAdministrator(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	admin, user, operator := s.Admin(), s.User(), access.Operator("")
	on, off := input.Set(true), input.Set(false)
	for _, c := range []struct {
		name          string
		actor, target access.Actor
		in            accounts.Input
		want          fault.Code
	}{
		{"a user promotes themselves", user, user, accounts.Input{Admin: on}, fault.Forbidden},
		{"the operator demotes the only one", operator, admin, accounts.Input{Admin: off}, fault.Conflict},
		{"the operator disables the only one", operator, admin, accounts.Input{Disabled: on}, fault.Conflict},
		{"an administrator promotes a user", admin, user, accounts.Input{Admin: on}, ""},
		{"an administrator demotes themselves", admin, admin, accounts.Input{Admin: off}, fault.Conflict},
		{"the operator demotes one of two", operator, admin, accounts.Input{Admin: off}, ""},
	} {
		s.Expect(c.name, apptest.Err(s.Accounts.Edit(ctx, c.actor, c.target.User.ID, c.in)), c.want)
		if found, err := s.Access.HasAdmin(ctx, ""); !found || err != nil {
			t.Fatalf("after %s there is no administrator: %v", c.name, err)
		}
	}
}
