package web

import (
	"fmt"
	"net/url"
	"strings"

	"waypost/control/internal/abuse"
	"waypost/control/internal/accounts"
	"waypost/control/internal/input"
	"waypost/control/internal/paging"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/page"
)

type accountView struct {
	accountFrame
	Confirmation, Zone, Password, Deletion *page.Form
	EmailConfirmed                         bool
	// Obstacle is why the account cannot be deleted now.
	Obstacle string
}

// conflictMessage turns the result of a check into the sentence that a page shows in place of a form.
func conflictMessage(err error) (string, error) {
	if fault.Is(err, fault.Conflict) {
		return fault.From(err).Message, nil
	}
	return "", err
}

func (x *request) account() (err error) {
	view := accountView{
		EmailConfirmed: x.user.User.EmailConfirmed,
		Confirmation: x.submitNamed("confirm", nil, func(*fields) error {
			return x.finish(x.app.Accounts.RequestConfirmation(x.ctx(), x.user), x.r.URL.Path, "A link that confirms your address is on its way.")
		}),
		Zone: x.submitNamed("zone", url.Values{"time_zone": {x.chosenZone()}}, func(f *fields) error {
			_, err := x.app.Accounts.SetTimeZone(x.ctx(), x.user, f.text("time_zone"))
			return x.finish(err, x.r.URL.Path, "Your time zone is saved.")
		}),
		Password: x.submitNamed("password", nil, func(f *fields) error {
			if err := x.app.Accounts.CheckStrength("new_password", f.Get("new_password"), x.user.User.Email); err != nil {
				return err
			}
			err := x.app.Accounts.ChangePassword(x.ctx(), x.user, f.Get("current_password"), f.Get("new_password"))
			return x.finish(err, x.r.URL.Path, "Your password is changed, and your other logins have ended.")
		}),
		Deletion: x.submitNamed("delete", nil, func(f *fields) error {
			x.extendDeadline(longTime)
			if err := x.app.Accounts.Delete(x.ctx(), x.user, f.Get("password")); err != nil {
				return err
			}
			return x.finishLogout("Your account is deleted.")
		}),
	}
	if x.answered {
		return nil
	}
	if view.Obstacle, err = conflictMessage(x.app.Accounts.CheckDeletion(x.ctx(), x.user)); err != nil {
		return err
	}
	view.accountFrame = x.accountFrame()
	return x.show("account", "Account", &view)
}

type usersView struct {
	adminFrame
	Me, Email string
	Passwords bool
	Users     []userItem
	Secret    oneTimeSecret
}

// userItem is an account with the workspaces that a block of its content has left alone.
type userItem struct {
	account.User
	Left []abuse.LeftWorkspace
}

// users lists the accounts, or finds one. Its buttons make a link to sign up or, with a user's id, to reset a password.
func (x *request) users() error {
	view := usersView{Me: x.user.User.ID, Passwords: !x.app.NoPasswords, Email: strings.TrimSpace(x.r.URL.Query().Get("email"))}
	form := x.submit(nil, func(f *fields) error {
		if id := f.text("reset"); id != "" {
			ticket, err := x.app.Tickets.IssueReset(x.ctx(), x.user, id)
			view.Secret = x.ticketSecret("Link to reset the password", ticket)
			return err
		}
		ticket, err := x.app.Workspaces.InviteAccount(x.ctx(), x.user, f.text("email"))
		view.Secret = x.ticketSecret("Link to sign up", ticket)
		return err
	})
	users, err := x.findUsers(view.Email)
	if err != nil {
		return err
	}
	for _, user := range users.Items {
		if view.Secret.Text != "" && user.ID == x.postedFields().text("reset") {
			view.Secret.Title += " of " + user.Email
		}
		left, err := x.app.Abuse.WorkspacesLeft(x.ctx(), x.user, user)
		if err != nil {
			return err
		}
		view.Users = append(view.Users, userItem{user, left})
	}
	view.adminFrame = x.adminFrame(form, users.NextCursor)
	return x.show("admin-users", "Users", &view)
}

func (x *request) findUsers(email string) (found paging.Page[account.User], err error) {
	if email == "" {
		return x.app.Accounts.List(x.ctx(), x.user, x.paging())
	}
	user, err := x.app.Accounts.ByEmail(x.ctx(), x.user, email)
	if fault.Is(err, fault.NotFound) || fault.Is(err, fault.InvalidRequest) {
		return found, nil
	}
	return paging.Page[account.User]{Items: []account.User{user}}, err
}

func (x *request) changeUser() error {
	on, off := input.Set(true), input.Set(false)
	in, known := map[string]accounts.Input{
		"promote": {Admin: on}, "demote": {Admin: off},
		"disable": {Disabled: on}, "enable": {Disabled: off},
		"block": {Disabled: on, ContentBlocked: on}, "unblock": {Disabled: off, ContentBlocked: off},
		"block-workspace": {ContentBlocked: on, BlockWorkspaces: []string{x.postedFields().text("workspace")}},
		"lift-blocks":     {ContentBlocked: off, LiftDirectBlocks: true},
	}[x.r.PathValue("change")]
	if !known {
		return fault.New(fault.NotFound, "There is no such page.")
	}
	x.extendDeadline(longTime)
	user, err := x.app.Accounts.Edit(x.ctx(), x.user, x.r.PathValue("id"), in)
	target, outcome := adminRoot+"/users", "The account of "+user.Email+" is changed."
	switch {
	case in.ContentBlocked.Value && len(user.Left) > 0:
		target += "?email=" + url.QueryEscape(user.Email)
		outcome += " The shared workspaces below are not blocked with it."
	case user.StillBlocked > 0:
		outcome += fmt.Sprintf(" Links and polls that stay blocked for another cause: %d.", user.StillBlocked)
	}
	return x.finish(err, target, outcome)
}
