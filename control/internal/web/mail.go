package web

import (
	"cmp"
	"net/url"

	"waypost/control/internal/mail"
)

func (x *request) forgotPassword() error {
	if err := cmp.Or(x.app.Access.NeedPasswords(), x.app.Mail.Need()); err != nil {
		return err
	}
	return x.render("forgot", x.credentialsView("Reset your password", func(f *fields) error {
		err := x.app.Accounts.RequestReset(x.ctx(), x.actor, f.text("email"))
		return x.finish(err, "/app/login", "If an account has that address, a link to reset its password is on its way.")
	}))
}

// confirmEmail is the page of a mailed confirmation. Only its form spends the link, so a mail scanner does not.
func (x *request) confirmEmail() error {
	token := x.r.PathValue("token")
	view := x.credentialsView("Confirm your address", func(*fields) error {
		return x.finish(x.app.Accounts.ConfirmEmail(x.ctx(), x.user, token), "/app/account", "Your address is confirmed.")
	})
	if x.answered {
		return nil
	}
	ticket, err := x.app.Tickets.Get(x.ctx(), token)
	if err != nil {
		return err
	}
	view.Ticket = ticket
	return x.render("confirm-email", view)
}

type mailView struct {
	adminFrame
	Status mail.Status
}

func (x *request) adminMail() error {
	status, err := x.app.Mail.Status(x.ctx(), x.user)
	if err != nil {
		return err
	}
	form := x.submitNamed("test", url.Values{"email": {x.user.User.Email}}, func(f *fields) error {
		return x.finish(x.app.Mail.SendTest(x.ctx(), x.user, f.text("email")), x.r.URL.Path, "The mail server has taken the test mail.")
	})
	return x.show("admin-mail", "Mail", &mailView{x.adminFrame(form, ""), status})
}
