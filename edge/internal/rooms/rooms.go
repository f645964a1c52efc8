// Package rooms serves a room to its audience: the phones' page, the projector, and the API's event stream and leaderboard.
// It needs neither control nor, for a cached room, the catalog.
package rooms

import (
	"crypto/rand"
	"embed"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/valyala/fasthttp"

	"waypost/edge/internal/lookup"
	"waypost/edge/internal/polls/pages"
	"waypost/edge/internal/polls/results"
	"waypost/edge/internal/polls/voting"
	"waypost/edge/internal/proxy"
	"waypost/edge/internal/server"
	"waypost/edge/internal/sse"
	"waypost/shared/ballotbox"
	"waypost/shared/fault"
	"waypost/shared/ops"
	"waypost/shared/page"
	"waypost/shared/room"
	"waypost/shared/store"
)

//go:embed templates assets
var files embed.FS

// What may follow a room's key in a path.
const (
	projectorPage pages.Page = "/present"
	// livePage is the stream from which the two pages update themselves.
	livePage pages.Page = "/live"
)

// Parts are what a Handler works with.
type Parts struct {
	Cache   *lookup.Cache
	Votes   *voting.Service
	Results *results.Service
	Streams *sse.Server
	Control *proxy.Proxy
	Stores  store.Stores
}

// Handler is safe for concurrent use.
type Handler struct {
	Parts
	env     ops.Env
	box     ballotbox.Box
	replies *server.Replies
	hub     *sse.Hub[state]
	// scoreboards has the standings of the rooms that were last asked for.
	scoreboards *lru.Cache[string, *scoreboard]
	// name tells this process's reports of its audiences from those of other edges.
	name string
}

// New returns a handler.
func New(parts Parts, env ops.Env) (_ *Handler, err error) {
	h := &Handler{Parts: parts, env: env, box: ballotbox.New(parts.Stores), name: rand.Text()}
	h.hub = sse.NewHub(parts.Streams, h.feed)
	if h.scoreboards, err = lru.New[string, *scoreboard](maxScoreboards); err != nil {
		return nil, err
	}
	h.replies, err = server.NewReplies(page.Source{Files: files, AssetPrefix: page.AssetPrefix + "room/", Extends: new(pages.Source())}, env.Log)
	return h, err
}

// Asset answers with one of the pages' scripts or styles, and reports whether the path is one.
func (h *Handler) Asset(ctx *fasthttp.RequestCtx) bool { return h.replies.Asset(ctx) }

// Serve answers a request for one of a room's pages.
func (h *Handler) Serve(ctx *fasthttp.RequestCtx, r *room.Room, which pages.Page) {
	err := r.CheckPublic(ctx.Time())
	switch {
	case err != nil:
	case which == pages.Ballot && ctx.IsPost():
		err = h.vote(ctx, r)
	case ctx.IsPost():
		err = wrongMethod(ctx)
	case which == pages.Ballot:
		err = h.showPhone(ctx, r, nil)
	case which == projectorPage:
		err = h.showProjector(ctx, r)
	case which == livePage:
		err = h.follow(ctx, r)
	default: // a page that only polls have
		h.replies.Error(ctx, fault.New(fault.NotFound, "A room has no such page."))
	}
	if err != nil {
		h.refuse(ctx, err)
	}
}

// refuse answers with an error. The usual pages of 404 and 410 would speak of a link.
func (h *Handler) refuse(ctx *fasthttp.RequestCtx, err error) {
	h.replies.Error(ctx, err)
	refusal, l := fault.From(err), server.Language(ctx)
	if status := refusal.Code.Status(); server.WantsPage(ctx) && (status == fasthttp.StatusNotFound || status == fasthttp.StatusGone) {
		h.replies.Page(ctx, status, page.Strict, page.NoticePage, page.NewNotice(status, l.T("This room is closed"), refusal.In(l)))
	}
}

func wrongMethod(ctx *fasthttp.RequestCtx) error {
	ctx.Response.Header.Set(fasthttp.HeaderAllow, "GET, HEAD")
	return fault.New(fault.WrongMethod, "This route takes GET, HEAD.")
}
