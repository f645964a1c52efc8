package api

import (
	"context"

	"waypost/control/internal/access"
)

type moveFields struct {
	Workspace string `json:"workspace" doc:"The id of the workspace that gets the link."`
}

func (a *API) moveRoute() {
	route(a, operation{
		route: "POST /api/v1/links/{id}/move", id: "moveLink", tag: linksTag, summary: "Move a link with its clicks to another workspace",
		about: "It takes a login that is an owner of the link's workspace, and an editor or an owner of the other. A blocked link cannot move, nor one on a domain that the other workspace lacks.",
	}, func(ctx context.Context, actor access.Actor, in *requestOn[moveFields]) (*tagged[linkBody], error) {
		return answerLink(a.app.Links.Move(ctx, actor, in.ID, in.Body.Workspace))
	})
}
