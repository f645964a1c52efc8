package web

import (
	"net/url"
	"slices"

	"waypost/control/internal/config"
	"waypost/control/internal/input"
	"waypost/control/internal/tickets"
	"waypost/control/internal/workspaces"
	"waypost/shared/account"
	"waypost/shared/page"
)

type membersView struct {
	frame
	Me             string
	Members        []workspaces.Member
	Invitations    []account.Ticket
	Secret         oneTimeSecret
	Invite, Rename *page.Form
	// Defaults sets those of new links, and Domains are its choices.
	Defaults     *page.Form
	Domains      []page.Option
	LifetimeHint string
}

func (membersView) Roles() []account.Role {
	return []account.Role{account.Viewer, account.Editor, account.Owner}
}

// CanStepDown reports whether a member may leave, be removed or take a lesser role.
func (v membersView) CanStepDown(userID string) bool {
	return workspaces.CheckStepDown(v.Members, userID) == nil
}

// Deletable is false for a workspace that came with a member's account.
func (v membersView) Deletable() bool {
	return !slices.ContainsFunc(v.Members, func(m workspaces.Member) bool { return m.Personal })
}

// ticketSecret returns a one-time link as a page shows it.
func (x *request) ticketSecret(title string, ticket tickets.Issued) oneTimeSecret {
	note := "It works once, until " + ticket.ExpiresAt.In(x.zone()).Format("2 Jan 2006, 15:04 MST")
	switch {
	case ticket.Mailed:
		return oneTimeSecret{"A mail to " + ticket.Email + " is on its way", ticket.URL, "You need this link only if that mail does not arrive. " + note + "."}
	case ticket.Email != "":
		note += ", and only for " + ticket.Email
	}
	return oneTimeSecret{title, ticket.URL, note + "."}
}

func (x *request) members() (err error) {
	view := membersView{Me: x.user.User.ID}
	if view.frame, err = x.frame("Members"); err != nil {
		return err
	}
	view.Invite = x.submitNamed("invite", nil, func(f *fields) error {
		ticket, err := x.app.Workspaces.Invite(x.ctx(), x.actor, account.Role(f.text("role")), f.text("email"))
		view.Secret = x.ticketSecret("Invitation link", ticket)
		if x.app.Signup != config.SignupOpen && !x.user.Admin() {
			view.Secret.Note += " It admits only someone who has an account here. An administrator can give them one."
		}
		return err
	})
	view.Rename = x.submitNamed("rename", url.Values{"name": {view.Nav.Workspace.Name}}, func(f *fields) error {
		_, err := x.app.Workspaces.Edit(x.ctx(), x.actor, x.actor.Workspace, workspaces.Input{Name: input.Set(f.text("name"))})
		return x.finish(err, x.r.URL.Path, "The workspace is renamed.")
	})
	if err := x.linkDefaults(&view); err != nil {
		return err
	}
	if view.Members, err = x.app.Workspaces.Members(x.ctx(), x.actor); err != nil {
		return err
	}
	if view.Nav.Manages {
		if view.Invitations, err = x.app.Workspaces.Invitations(x.ctx(), x.actor); err != nil {
			return err
		}
	}
	return x.render("members", view)
}

// linkDefaults fills in the form of the workspace's defaults for new links, and saves it if it was sent.
func (x *request) linkDefaults(view *membersView) error {
	w := view.Nav.Workspace
	view.Defaults = x.submitNamed("defaults", url.Values{"default_domain": {w.DefaultDomain}, "default_lifetime": {w.DefaultLifetime}}, func(f *fields) error {
		_, err := x.app.Workspaces.Edit(x.ctx(), x.actor, w.ID, workspaces.Input{
			DefaultDomain: input.Set(f.text("default_domain")), DefaultLifetime: input.Set(f.text("default_lifetime")),
		})
		return x.finish(err, x.r.URL.Path, "The defaults for new links are saved.")
	})
	view.LifetimeHint = "Such as 30d, 12h or never. Empty means never."
	if x.app.LinkTTL > 0 {
		view.LifetimeHint = "Such as 30d, 12h or never. Empty means " + formatSpan(x.app.LinkTTL) + "."
	}
	domains, err := x.app.Domains.List(x.ctx(), x.actor)
	view.Domains = []page.Option{{Label: x.app.BaseURL.Host}}
	for _, d := range domains {
		view.Domains = append(view.Domains, page.Option{Value: d.Host, Label: d.Host})
	}
	return err
}

func (x *request) setRole() error {
	err := x.app.Workspaces.SetRole(x.ctx(), x.actor, x.r.PathValue("id"), account.Role(x.postedFields().text("role")))
	return x.finish(err, x.root()+"/members", "The role is changed.")
}

func (x *request) removeMember() error {
	id := x.r.PathValue("id")
	err := x.app.Workspaces.RemoveMember(x.ctx(), x.actor, id)
	if id == x.user.User.ID {
		return x.finish(err, "/app", "You have left the workspace.")
	}
	return x.finish(err, x.root()+"/members", "The member is removed.")
}

func (x *request) revokeInvitation() error {
	return x.finish(x.app.Workspaces.RevokeInvitation(x.ctx(), x.actor, x.r.PathValue("id")), x.root()+"/members", "The invitation is revoked.")
}

func (x *request) newWorkspace() error {
	return x.show("workspace-new", "New workspace", &formView{Form: x.submit(nil, func(f *fields) error {
		made, err := x.app.Workspaces.Create(x.ctx(), x.user, f.text("name"))
		return x.finish(err, workspacePath(made.ID), "Your workspace is ready.")
	})})
}

func (x *request) deleteWorkspace() error {
	x.extendDeadline(longTime)
	return x.finish(x.app.Workspaces.Delete(x.ctx(), x.actor, x.actor.Workspace), "/app", "The workspace is deleted.")
}
