package api

import (
	"context"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/paging"
	"waypost/shared/store"
)

type auditBody struct {
	ID          string              `json:"id"`
	At          time.Time           `json:"at"`
	Actor       store.AuditParty    `json:"actor" doc:"Its type is user, workspace_key, operator, anonymous or elsewhere. A user's name is their address, while the account exists."`
	Action      string              `json:"action" doc:"Such as link.updated."`
	Subject     store.AuditParty    `json:"subject"`
	Changes     []store.AuditChange `json:"changes" nullable:"false" doc:"An empty value is left out. A secret's value is only true."`
	Unconfirmed bool                `json:"unconfirmed,omitempty" doc:"The change was begun and not answered with certainty, so it may not have been stored."`
}

func bodyOfEntry(e store.AuditEntry) auditBody {
	return auditBody{e.ID, e.At, e.Actor, e.Action, e.Subject, append([]store.AuditChange{}, e.Changes...), e.Unconfirmed}
}

type historyQuery struct {
	ByID
	Paging
}

func (a *API) auditRoutes() {
	const tag = "Audit log"
	route(a, operation{route: "GET /api/v1/audit", id: "listAudit", tag: tag, summary: "List the workspace's changes, newest first", about: "For its owners.", inWorkspace: true},
		listsPage(a.app.Audit.OfWorkspace, bodyOfEntry))
	route(a, operation{route: "GET /api/v1/links/{id}/history", id: "listLinkHistory", tag: tag, summary: "List one link's changes, newest first"},
		func(ctx context.Context, actor access.Actor, in *historyQuery) (*reply[listBody[auditBody]], error) {
			page, err := a.app.Links.History(ctx, actor, in.ID, paging.Request(in.Paging))
			return answer(listOf(page, bodyOfEntry), err)
		})
	route(a, operation{route: "GET /api/v1/admin/audit", id: "listAdminAudit", tag: tag, summary: "List the administration's changes, newest first", about: forAdmins},
		listsPage(a.app.Audit.OfAdministration, bodyOfEntry))
}
