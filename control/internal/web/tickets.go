package web

import (
	"waypost/control/internal/accounts"
	"waypost/shared/account"
)

// useTicket is the page of a one-time link. Only its form spends the link, so a mail scanner does not.
func (x *request) useTicket() error {
	token := x.r.PathValue("token")
	ticket, err := x.app.Tickets.Get(x.ctx(), token)
	if err != nil {
		return err
	}
	title, home := "Create your account", "/app"
	switch {
	case ticket.Purpose == account.PasswordReset:
		title = "Choose a new password"
	case ticket.Purpose == account.FirstAdmin:
		title = "Set up Waypost"
	case ticket.Workspace != "":
		title, home = "Join a workspace", workspacePath(ticket.Workspace)
	}
	view := x.credentialsView(title, func(f *fields) error {
		switch {
		case ticket.Purpose == account.PasswordReset:
			login, err := x.app.Accounts.ResetPassword(x.ctx(), x.actor, token, f.Get("password"))
			return x.finishLogin(login, err, home)
		case x.user.LoggedIn():
			_, err := x.app.Workspaces.AcceptInvitation(x.ctx(), x.user, token)
			return x.finish(err, home, "")
		}
		login, err := x.app.Accounts.SignUp(x.ctx(), x.actor, accounts.Signup{Email: f.text("email"), Password: f.Get("password"), Ticket: token})
		return x.finishLogin(login, err, home)
	})
	if x.answered {
		return nil
	}
	view.Ticket = ticket
	if view.Obstacle, err = conflictMessage(x.app.Workspaces.CheckAcceptance(x.ctx(), x.user, ticket.Ticket)); err != nil {
		return err
	}
	return x.render("ticket", view)
}
