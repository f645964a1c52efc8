package api

import (
	"context"
	"net/http"
	"time"

	"waypost/control/internal/abuse"
	"waypost/control/internal/access"
	"waypost/control/internal/accounts"
	"waypost/control/internal/certificates"
	"waypost/control/internal/workspaces"
	"waypost/shared/account"
	"waypost/shared/store"
)

const forAdmins = "For administrators, with a session token."

type userFields struct {
	Admin            optional[bool] `json:"admin,omitzero"`
	Disabled         optional[bool] `json:"disabled,omitzero" doc:"Ends the user's sessions, invitations and reset links, and stops their API keys."`
	ContentBlocked   optional[bool] `json:"content_blocked,omitzero" doc:"Blocks the links, polls and domains of the user's own workspace and of those that they alone own, or lifts that block. Blocks with other causes stay."`
	BlockWorkspaces  []string       `json:"block_workspaces,omitempty" maxItems:"100" doc:"With content_blocked true: the ids of further workspaces of the user to block."`
	LiftDirectBlocks bool           `json:"lift_direct_blocks,omitempty" doc:"With content_blocked false: also lifts the blocks of single links and polls in those workspaces."`
}

type leftWorkspaceBody struct {
	ID     string       `json:"id"`
	Name   string       `json:"name"`
	Owners []memberBody `json:"owners" nullable:"false" doc:"Its other owners."`
}

func bodyOfEditedUser(u accounts.Edited) userBody {
	body := bodyOfUser(u.User)
	body.StillBlocked = u.StillBlocked
	body.WorkspacesLeft = each(u.Left, func(w abuse.LeftWorkspace) leftWorkspaceBody {
		return leftWorkspaceBody{w.ID, w.Name, each(w.Owners, bodyOfMember)}
	})
	return body
}

type handoverFields struct {
	Email string `json:"email" doc:"The address of the new owner's account."`
	From  string `json:"from,omitempty" doc:"The id of the member who leaves. By default the account that the workspace came with, which gets an empty one."`
}

type jobBody struct {
	ID           string    `json:"id"`
	Kind         string    `json:"kind"`
	Attempts     int       `json:"attempts"`
	FailingSince time.Time `json:"failing_since"`
	LastError    string    `json:"last_error"`
}

type certificateBody struct {
	Host        string    `json:"host"`
	ExpiresAt   time.Time `json:"expires_at,omitzero" required:"false" doc:"Absent until an order has succeeded."`
	NextOrderAt time.Time `json:"next_order_at" doc:"When it is renewed, or a failed order is tried again."`
	Ordering    bool      `json:"ordering" doc:"An order is under way."`
	LastError   string    `json:"last_error,omitempty" doc:"Why the last order failed."`
}

func (a *API) adminRoutes() {
	const tag = "Administration"
	route(a, operation{route: "GET /api/v1/admin/users", id: "listUsers", tag: tag, summary: "List the accounts, oldest first", about: forAdmins},
		listsPage(a.app.Accounts.List, bodyOfUser))
	route(a, operation{route: "PATCH /api/v1/admin/users/{id}", id: "editUser", tag: tag, summary: "Disable an account, or make it an administrator", about: forAdmins, timeout: erasingTime},
		func(ctx context.Context, actor access.Actor, in *requestOn[userFields]) (*reply[userBody], error) {
			user, err := a.app.Accounts.Edit(ctx, actor, in.ID, accounts.Input{
				Admin: in.Body.Admin.Field, Disabled: in.Body.Disabled.Field, ContentBlocked: in.Body.ContentBlocked.Field,
				BlockWorkspaces: in.Body.BlockWorkspaces, LiftDirectBlocks: in.Body.LiftDirectBlocks,
			})
			return answer(bodyOfEditedUser(user), err)
		})
	route(a, operation{route: "POST /api/v1/admin/users/{id}/reset", id: "issueReset", tag: tag, summary: "Make a link that resets a password", about: forAdmins, status: http.StatusCreated},
		func(ctx context.Context, actor access.Actor, in *ByID) (*reply[ticketBody], error) {
			return answerTicket(a.app.Tickets.IssueReset(ctx, actor, in.ID))
		})
	route(a, operation{route: "POST /api/v1/admin/invitations", id: "inviteAccount", tag: tag, summary: "Make a link that lets one person sign up", about: forAdmins, status: http.StatusCreated},
		func(ctx context.Context, actor access.Actor, in *optionalRequest[inviteeFields]) (*reply[ticketBody], error) {
			return answerTicket(a.app.Workspaces.InviteAccount(ctx, actor, in.body().Email))
		})
	route(a, operation{route: "GET /api/v1/admin/workspaces", id: "listAllWorkspaces", tag: tag, summary: "List every workspace", about: forAdmins},
		listsPage(a.app.Workspaces.ListAll, func(w account.Workspace) workspaceBody { return bodyOfWorkspace(workspaces.Workspace{Workspace: w}) }))
	route(a, operation{route: "POST /api/v1/admin/workspaces/{id}/handover", id: "handOverWorkspace", tag: tag, summary: "Give a workspace a new owner", about: forAdmins},
		func(ctx context.Context, actor access.Actor, in *requestOn[handoverFields]) (*nothing, error) {
			return nil, a.app.Workspaces.HandOver(ctx, actor, workspaces.Handover{Workspace: in.ID, Email: in.Body.Email, From: in.Body.From})
		})
	route(a, operation{route: "GET /api/v1/admin/jobs", id: "listFailedJobs", tag: tag, summary: "List the background jobs that gave up", about: forAdmins},
		listsPage(a.app.Jobs.ListFailed, func(j store.Job) jobBody { return jobBody{j.ID, j.Kind, j.Attempts, j.FailingSince, j.LastError} }))
	route(a, operation{route: "POST /api/v1/admin/jobs/{id}/retry", id: "retryJob", tag: tag, summary: "Retry a background job that gave up", about: forAdmins},
		func(ctx context.Context, actor access.Actor, in *ByID) (*nothing, error) {
			return nil, a.app.Jobs.Retry(ctx, actor, in.ID)
		})
	route(a, operation{route: "GET /api/v1/admin/domains", id: "listAllDomains", tag: tag, summary: "List every domain", about: forAdmins},
		listsAll(a.app.Domains.ListAll, bodyOfDomain))
	route(a, operation{route: "GET /api/v1/admin/certificates", id: "listCertificates", tag: tag, summary: "List the automatic TLS certificates", about: forAdmins},
		listsAll(a.app.Certificates.List, func(c certificates.Status) certificateBody { return certificateBody(c) }))
}
