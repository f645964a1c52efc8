package web

import (
	"net/url"

	"waypost/control/internal/accounts"
	"waypost/control/internal/tickets"
	"waypost/shared/account"
	"waypost/shared/page"
)

// useTicket is the page of a one-time link. Only its form spends the link, so a mail scanner does not.
func (x *request) useTicket() error {
	token := x.r.PathValue("token")
	ticket, err := x.app.Tickets.Get(x.ctx(), token)
	if err != nil {
		return err
	}
	if ticket.Purpose == account.EmailConfirmation {
		return tickets.Unusable()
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
			if err := x.app.Accounts.CheckStrength("password", f.Get("password"), ticket.Email); err != nil {
				return err
			}
			login, err := x.app.Accounts.ResetPassword(x.ctx(), x.actor.WithCode(f.text("code")), token, f.Get("password"))
			return x.finishLogin(login, err, home)
		case x.user.LoggedIn():
			_, err := x.app.Workspaces.AcceptInvitation(x.ctx(), x.user, token)
			return x.finish(err, home, "")
		}
		return x.createAccount(f, token, home)
	})
	if x.answered {
		return nil
	}
	view.Ticket = ticket
	if !x.posted() {
		view.Form = page.NewForm(url.Values{"email": {ticket.Email}})
	}
	if view.Obstacle, err = conflictMessage(x.app.Workspaces.CheckAcceptance(x.ctx(), x.user, ticket.Ticket)); err != nil {
		return err
	}
	return x.render("ticket", view)
}

func (x *request) createAccount(f *fields, ticket, home string) error {
	in := accounts.Signup{Email: f.text("email"), Password: f.Get("password"), Ticket: ticket}
	if err := x.app.Accounts.CheckStrength("password", in.Password, in.Email); err != nil {
		return err
	}
	login, err := x.app.Accounts.SignUp(x.ctx(), x.actor, in)
	return x.finishLogin(login, err, home)
}
