package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"waypost/control/internal/access"
	"waypost/control/internal/links"
)

type (
	tagBody struct {
		Name  string `json:"name"`
		Links int64  `json:"links" doc:"How many links have it."`
	}
	tagFields struct {
		Name string `json:"name" doc:"The new name. If links have that tag already, the two are merged."`
	}
	// ByTag is the tag in a route's path.
	ByTag struct {
		Tag string `path:"name"`
	}
	tagEdit struct {
		ByTag
		Body tagFields
	}
	// retagged is 202 while the change goes on in the background.
	retagged struct {
		Status int
		Body   tagBody
	}
	untagged struct{ Status int }
)

func (a *API) tagRoutes() {
	const tag = "Tags"
	route(a, operation{route: "GET /api/v1/tags", id: "listTags", tag: tag, summary: "List the tags by name", inWorkspace: true, timeout: time.Minute},
		listsPage(a.app.Links.Tags, func(t links.Tag) tagBody { return tagBody{Name: t.Name, Links: t.Links} }))
	route(a, operation{
		route: "PATCH /api/v1/tags/{name}", id: "renameTag", tag: tag, summary: "Rename a tag, or merge it into another", inWorkspace: true, document: documentAccepted,
	}, a.renameTag)
	route(a, operation{
		route: "DELETE /api/v1/tags/{name}", id: "removeTag", tag: tag, summary: "Take a tag off every link", inWorkspace: true, document: documentAccepted,
	}, func(ctx context.Context, actor access.Actor, in *ByTag) (*untagged, error) {
		done, err := a.app.Links.RemoveTag(ctx, actor, in.Tag)
		return &untagged{acceptedUnless(done, http.StatusNoContent)}, err
	})
}

func (a *API) renameTag(ctx context.Context, actor access.Actor, in *tagEdit) (*retagged, error) {
	done, err := a.app.Links.RenameTag(ctx, actor, in.Tag, in.Body.Name)
	if err != nil {
		return nil, err
	}
	out := &retagged{Status: acceptedUnless(done, http.StatusOK)}
	if out.Body.Name, err = links.CleanTag(in.Body.Name); err == nil {
		out.Body.Links, err = a.app.Links.CountTagged(ctx, actor, out.Body.Name)
	}
	return out, err
}

func acceptedUnless(done bool, status int) int {
	if done {
		return status
	}
	return http.StatusAccepted
}

func documentAccepted(o *huma.Operation) {
	o.Responses["202"] = &huma.Response{Description: "There are many links, so the change goes on in the background."}
}
