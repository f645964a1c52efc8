package web

import (
	"net/url"
	"slices"

	"waypost/control/internal/service"
	"waypost/shared/account"
	"waypost/shared/page"
)

type membersView struct {
	frame
	Me             string
	Members        []service.Member
	Invitations    []account.Ticket
	Secret         revealed
	Invite, Rename *page.Form
}

func (membersView) Roles() []account.Role {
	return []account.Role{account.Viewer, account.Editor, account.Owner}
}

// CanStepDown reports whether a member may leave, be removed or take a lesser role.
func (v membersView) CanStepDown(userID string) bool {
	return service.CheckStepDown(v.Members, userID) == nil
}

// Deletable is false for a workspace that came with a member's account.
func (v membersView) Deletable() bool {
	return !slices.ContainsFunc(v.Members, func(m service.Member) bool { return m.Holder })
}

// revealTicket shows a one-time link.
func (x *request) revealTicket(title string, ticket service.IssuedTicket) revealed {
	return revealed{title, ticket.URL, "It works once, until " + ticket.ExpiresAt.In(x.zone()).Format("2 Jan 2006, 15:04 MST") + "."}
}

func (x *request) members() (err error) {
	view := membersView{Me: x.user.User.ID}
	if view.frame, err = x.frame("Members"); err != nil {
		return err
	}
	view.Invite = x.submitNamed("invite", nil, func(f *fields) error {
		ticket, err := x.svc.Invite(x.ctx(), x.actor, account.Role(f.text("role")))
		view.Secret = x.revealTicket("Invitation link", ticket)
		if x.svc.Signup != service.SignupOpen && !x.user.Admin() {
			view.Secret.Note += " It admits only someone who has an account here. An administrator can give them one."
		}
		return err
	})
	view.Rename = x.submitNamed("rename", url.Values{"name": {view.Nav.Workspace.Name}}, func(f *fields) error {
		_, err := x.svc.RenameWorkspace(x.ctx(), x.actor, x.actor.Workspace, f.text("name"))
		return x.finish(err, x.r.URL.Path, "The workspace is renamed.")
	})
	if view.Members, err = x.svc.Members(x.ctx(), x.actor); err != nil {
		return err
	}
	if view.Nav.Manages {
		if view.Invitations, err = x.svc.Invitations(x.ctx(), x.actor); err != nil {
			return err
		}
	}
	return x.render("members", view)
}

func (x *request) setRole() error {
	err := x.svc.SetRole(x.ctx(), x.actor, x.r.PathValue("id"), account.Role(x.typed().text("role")))
	return x.finish(err, x.root()+"/members", "The role is changed.")
}

func (x *request) removeMember() error {
	id := x.r.PathValue("id")
	err := x.svc.RemoveMember(x.ctx(), x.actor, id)
	if id == x.user.User.ID {
		return x.finish(err, "/app", "You have left the workspace.")
	}
	return x.finish(err, x.root()+"/members", "The member is removed.")
}

func (x *request) revokeInvitation() error {
	return x.finish(x.svc.RevokeInvitation(x.ctx(), x.actor, x.r.PathValue("id")), x.root()+"/members", "The invitation is revoked.")
}

func (x *request) newWorkspace() error {
	return x.show("workspace-new", "New workspace", &formView{Form: x.submit(nil, func(f *fields) error {
		made, err := x.svc.CreateWorkspace(x.ctx(), x.user, f.text("name"))
		return x.finish(err, workspacePath(made.ID), "Your workspace is ready.")
	})})
}

func (x *request) deleteWorkspace() error {
	x.allow(longTime)
	return x.finish(x.svc.DeleteWorkspace(x.ctx(), x.actor, x.actor.Workspace), "/app", "The workspace is deleted.")
}
