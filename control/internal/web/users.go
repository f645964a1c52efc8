package web

import (
	"strings"

	"waypost/control/internal/service"
	"waypost/shared/account"
	"waypost/shared/fault"
)

type usersView struct {
	adminFrame
	Me, Email string
	Users     []account.User
	Secret    revealed
}

// users lists the accounts, or finds one. Its buttons make a link to sign up or, with a user's id, to reset a password.
func (x *request) users() error {
	view := usersView{Me: x.user.User.ID, Email: strings.TrimSpace(x.r.URL.Query().Get("email"))}
	form := x.submit(nil, func(f *fields) error {
		if id := f.text("reset"); id != "" {
			ticket, err := x.svc.IssueReset(x.ctx(), x.user, id)
			view.Secret = x.revealTicket("Link to reset the password", ticket)
			return err
		}
		ticket, err := x.svc.InviteAccount(x.ctx(), x.user)
		view.Secret = x.revealTicket("Link to sign up", ticket)
		return err
	})
	users, err := x.findUsers(view.Email)
	if err != nil {
		return err
	}
	for _, user := range users.Items {
		if view.Secret.Text != "" && user.ID == x.typed().text("reset") {
			view.Secret.Title += " of " + user.Email
		}
	}
	view.adminFrame, view.Users = x.adminFrame(form, users.NextCursor), users.Items
	return x.show("admin-users", "Users", &view)
}

func (x *request) findUsers(email string) (found service.List[account.User], err error) {
	if email == "" {
		return x.svc.Users(x.ctx(), x.user, x.paging())
	}
	user, err := x.svc.UserByEmail(x.ctx(), x.user, email)
	if fault.Is(err, fault.NotFound) || fault.Is(err, fault.InvalidRequest) {
		return found, nil
	}
	return service.List[account.User]{Items: []account.User{user}}, err
}

func (x *request) changeUser() error {
	on, off := service.Set(true), service.Set(false)
	in, known := map[string]service.UserInput{
		"promote": {Admin: on}, "demote": {Admin: off},
		"disable": {Disabled: on}, "enable": {Disabled: off},
		"block": {Disabled: on, ContentBlocked: on}, "unblock": {Disabled: off, ContentBlocked: off},
	}[x.r.PathValue("change")]
	if !known {
		return fault.New(fault.NotFound, "There is no such page.")
	}
	x.allow(longTime)
	user, err := x.svc.EditUser(x.ctx(), x.user, x.r.PathValue("id"), in)
	return x.finish(err, adminRoot+"/users", "The account of "+user.Email+" is changed.")
}
