package api

import (
	"context"
	"net/http"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/input"
	"waypost/control/internal/shares"
)

type shareFields struct {
	Link      string              `json:"link,omitempty" doc:"The id of the link to share. Give this or tag."`
	Tag       string              `json:"tag,omitempty" doc:"Shares the links that have this tag whenever the page is opened."`
	Name      string              `json:"name,omitempty" doc:"The page's heading, up to 100 characters."`
	ExpiresAt optional[time.Time] `json:"expires_at,omitzero" doc:"By default never."`
	ExpiresIn string              `json:"expires_in,omitempty" doc:"Instead of expires_at: a span such as 30d."`
}

type shareBody struct {
	ID        string        `json:"id"`
	URL       string        `json:"url,omitempty" doc:"The page, which opens for anyone who has this address. Shown once."`
	Link      string        `json:"link,omitempty"`
	ShortURL  string        `json:"short_url,omitempty" doc:"The shared link's address."`
	Tag       string        `json:"tag,omitempty"`
	Name      string        `json:"name"`
	Status    shares.Status `json:"status" enum:"active,expired,link_gone" doc:"link_gone while the link is deleted, blocked or in another workspace."`
	CreatedBy string        `json:"created_by" doc:"The id of the user, or of the workspace's API key."`
	CreatedAt time.Time     `json:"created_at"`
	ExpiresAt *time.Time    `json:"expires_at" doc:"null is never."`
}

func bodyOfShare(s shares.Share) shareBody {
	return shareBody{
		ID: s.ID, URL: s.URL, Link: s.Link, ShortURL: s.ShortURL, Tag: s.Tag, Name: s.Name, Status: s.Status,
		CreatedBy: s.CreatedBy, CreatedAt: s.CreatedAt, ExpiresAt: orNull(s.ExpiresAt),
	}
}

func (a *API) shareRoutes() {
	const tag = "Statistics"
	route(a, operation{
		route: "POST /api/v1/shares", id: "createShare", tag: tag, summary: "Share the statistics of a link or a tag", status: http.StatusCreated, inWorkspace: true,
		about: "The page is read-only, and shows no destination and no single click.",
	}, func(ctx context.Context, actor access.Actor, in *request[shareFields]) (*reply[shareBody], error) {
		f := in.Body
		expiry := input.Expiry{At: f.ExpiresAt.Field, In: f.ExpiresIn}
		share, err := a.app.Shares.Create(ctx, actor, shares.Input{Link: f.Link, Tag: f.Tag, Name: f.Name, Expiry: expiry})
		return answer(bodyOfShare(share), err)
	})
	route(a, operation{route: "GET /api/v1/shares", id: "listShares", tag: tag, summary: "List the shared pages, newest first", inWorkspace: true},
		listsAll(a.app.Shares.List, bodyOfShare))
	route(a, operation{route: "DELETE /api/v1/shares/{id}", id: "revokeShare", tag: tag, summary: "Revoke a shared page"},
		onID(a.app.Shares.Revoke))
}
