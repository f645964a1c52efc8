package api

import (
	"context"
	"net/http"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/input"
	"waypost/control/internal/tickets"
	"waypost/control/internal/workspaces"
	"waypost/shared/account"
)

const workspacesTag = "Workspaces"

type workspaceBody struct {
	ID        string       `json:"id"`
	Name      string       `json:"name"`
	Role      account.Role `json:"role,omitempty" enum:"owner,editor,viewer" doc:"Yours."`
	Own       bool         `json:"own,omitempty" doc:"It came with your account, and is your default."`
	CreatedAt time.Time    `json:"created_at"`

	DefaultDomain   string `json:"default_domain,omitempty" doc:"The domain of new links that name none."`
	DefaultLifetime string `json:"default_lifetime,omitempty" doc:"The lifetime of new links that give no expiry."`
}

func bodyOfWorkspace(w workspaces.Workspace) workspaceBody {
	return workspaceBody{ID: w.ID, Name: w.Name, Role: w.Role, Own: w.Own, CreatedAt: w.CreatedAt, DefaultDomain: w.DefaultDomain, DefaultLifetime: w.DefaultLifetime}
}

type workspaceFields struct {
	Name string `json:"name" doc:"1 to 100 characters."`
}

type workspaceChanges struct {
	Name            *string          `json:"name,omitempty" doc:"1 to 100 characters."`
	DefaultDomain   optional[string] `json:"default_domain,omitzero" doc:"One of the workspace's domains; null is the server's."`
	DefaultLifetime optional[string] `json:"default_lifetime,omitzero" doc:"A number and s, m, h or d, such as 30d, or never; null is the server's."`
}

func (c *workspaceChanges) input() workspaces.Input {
	in := workspaces.Input{DefaultDomain: c.DefaultDomain.Field, DefaultLifetime: c.DefaultLifetime.Field}
	if c.Name != nil {
		in.Name = input.Set(*c.Name)
	}
	return in
}

func (a *API) workspaceRoutes() {
	route(a, operation{route: "GET /api/v1/workspaces", id: "listWorkspaces", tag: workspacesTag, summary: "List your workspaces"},
		listsAll(a.app.Workspaces.List, bodyOfWorkspace))
	route(a, operation{route: "POST /api/v1/workspaces", id: "createWorkspace", tag: workspacesTag, summary: "Create a workspace", status: http.StatusCreated},
		func(ctx context.Context, actor access.Actor, in *request[workspaceFields]) (*reply[workspaceBody], error) {
			w, err := a.app.Workspaces.Create(ctx, actor, in.Body.Name)
			return answer(bodyOfWorkspace(w), err)
		})
	route(a, operation{route: "PATCH /api/v1/workspaces/{id}", id: "renameWorkspace", tag: workspacesTag, summary: "Rename a workspace, or set its defaults for new links"},
		func(ctx context.Context, actor access.Actor, in *requestOn[workspaceChanges]) (*reply[workspaceBody], error) {
			w, err := a.app.Workspaces.Edit(ctx, actor, in.ID, in.Body.input())
			return answer(bodyOfWorkspace(w), err)
		})
	route(a, operation{route: "DELETE /api/v1/workspaces/{id}", id: "deleteWorkspace", tag: workspacesTag, summary: "Delete a workspace and all that is in it"},
		onID(a.app.Workspaces.Delete))
}

type memberBody struct {
	ID        string       `json:"id" doc:"The user's id."`
	Email     string       `json:"email"`
	Role      account.Role `json:"role" enum:"owner,editor,viewer"`
	CreatedAt time.Time    `json:"created_at"`
}

func bodyOfMember(m workspaces.Member) memberBody {
	return memberBody{ID: m.User, Email: m.Email, Role: m.Role, CreatedAt: m.CreatedAt}
}

type roleFields struct {
	Role account.Role `json:"role" enum:"owner,editor,viewer"`
}

func (a *API) memberRoutes() {
	route(a, operation{route: "GET /api/v1/members", id: "listMembers", tag: workspacesTag, summary: "List the members", inWorkspace: true},
		listsAll(a.app.Workspaces.Members, bodyOfMember))
	route(a, operation{route: "PATCH /api/v1/members/{id}", id: "setRole", tag: workspacesTag, summary: "Give a member another role", inWorkspace: true},
		func(ctx context.Context, actor access.Actor, in *requestOn[roleFields]) (*nothing, error) {
			return nil, a.app.Workspaces.SetRole(ctx, actor, in.ID, in.Body.Role)
		})
	route(a, operation{route: "DELETE /api/v1/members/{id}", id: "removeMember", tag: workspacesTag, summary: "Remove a member, or leave", inWorkspace: true},
		onID(a.app.Workspaces.RemoveMember))
}

type ticketBody struct {
	ID        string       `json:"id"`
	URL       string       `json:"url,omitempty" doc:"The link to pass on. It works once, and is shown once."`
	Ticket    string       `json:"ticket,omitempty" doc:"The token at the end of the link."`
	Email     string       `json:"email,omitempty" doc:"The only address that can use it."`
	Mailed    bool         `json:"mailed,omitempty" doc:"With a new one: a link is on its way to that address."`
	Role      account.Role `json:"role,omitempty" enum:"owner,editor,viewer"`
	ExpiresAt time.Time    `json:"expires_at"`
}

func answerTicket(t tickets.Issued, err error) (*reply[ticketBody], error) {
	return answer(ticketBody{ID: t.ID, URL: t.URL, Ticket: t.Token, Email: t.Email, Mailed: t.Mailed, Role: t.Role, ExpiresAt: t.ExpiresAt}, err)
}

type (
	inviteeFields struct {
		Email string `json:"email,omitempty" doc:"Ties the link to this address, and mails it there if the server sends mail."`
	}
	invitationFields struct {
		Role  account.Role `json:"role" enum:"owner,editor,viewer"`
		Email string       `json:"email,omitempty" doc:"Ties the link to this address, and mails it there if the server sends mail."`
	}
	acceptance struct {
		Ticket string `json:"ticket" doc:"The token at the end of the invitation."`
	}
	joinedBody struct {
		Workspace string `json:"workspace"`
	}
)

func (a *API) invitationRoutes() {
	route(a, operation{
		route: "POST /api/v1/invitations", id: "invite", tag: workspacesTag, summary: "Make a link that lets one person join", status: http.StatusCreated, inWorkspace: true,
		about: "Where sign-up is by invitation, only an administrator's link also lets them create an account.",
	}, func(ctx context.Context, actor access.Actor, in *request[invitationFields]) (*reply[ticketBody], error) {
		return answerTicket(a.app.Workspaces.Invite(ctx, actor, in.Body.Role, in.Body.Email))
	})
	route(a, operation{route: "GET /api/v1/invitations", id: "listInvitations", tag: workspacesTag, summary: "List the open invitations", inWorkspace: true},
		listsAll(a.app.Workspaces.Invitations, func(t account.Ticket) ticketBody {
			return ticketBody{ID: t.ID, Email: t.Email, Role: t.Role, ExpiresAt: t.ExpiresAt}
		}))
	route(a, operation{route: "DELETE /api/v1/invitations/{id}", id: "revokeInvitation", tag: workspacesTag, summary: "Revoke an invitation"},
		onID(a.app.Workspaces.RevokeInvitation))
	route(a, operation{route: "POST /api/v1/invitations/accept", id: "acceptInvitation", tag: workspacesTag, summary: "Join a workspace with the account you have"},
		func(ctx context.Context, actor access.Actor, in *request[acceptance]) (*reply[joinedBody], error) {
			workspace, err := a.app.Workspaces.AcceptInvitation(ctx, actor, in.Body.Ticket)
			return answer(joinedBody{workspace}, err)
		})
}
