// Package redirect answers a visit to a short link, and spools its click.
package redirect

import (
	"bytes"
	"embed"
	"net/url"
	"runtime"
	"strings"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/clicks"
	"waypost/edge/internal/clicks/spool"
	"waypost/edge/internal/lookup"
	"waypost/edge/internal/misses"
	"waypost/edge/internal/polls/pages"
	"waypost/edge/internal/server"
	"waypost/shared/click/classify"
	"waypost/shared/clickid"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/ops"
	"waypost/shared/page"
	"waypost/shared/secret"
	"waypost/shared/store"
)

//go:embed templates
var files embed.FS

var (
	errUnknown = fault.New(fault.NotFound, "No link has this address. Check it for a typing mistake.")
	errEnded   = fault.New(fault.Gone, "This link has expired, reached its limit or been turned off.")
	errMethod  = fault.New(fault.WrongMethod, "Visit a short link with GET.")
)

// Converted once, because a conversion that fasthttp is handed would allocate.
var (
	acceptLanguage = []byte(fasthttp.HeaderAcceptLanguage)
	locationHeader = []byte(fasthttp.HeaderLocation)
	cacheControl   = []byte(fasthttp.HeaderCacheControl)
	noStore        = []byte("private, no-store")
)

// Parts are what a Handler works with.
type Parts struct {
	Cache      *lookup.Cache
	Sites      *lookup.SitesCache
	Spool      *spool.Spool
	Misses     *misses.Counter
	Classifier *classify.Classifier
	Addrs      *server.AddrResolver
	Stores     store.Stores
	// Default has the addresses and files of the default domain.
	Default link.Domain
}

// Handler is safe for concurrent use.
type Handler struct {
	Parts
	replies    *server.Replies
	passwords  *secret.Passwords
	clickIDs   clickid.Codec
	baseURL    *url.URL
	rateLimits bool
}

// New returns a handler.
func New(parts Parts, env ops.Env) (*Handler, error) {
	replies, err := server.NewReplies(page.Source{Files: files}, env.Log)
	// Half the cores at most go to passwords, so that guessing cannot starve redirects.
	passwords := secret.NewPasswords(min(max(runtime.GOMAXPROCS(0)/2, 1), 4))
	return &Handler{
		Parts: parts, replies: replies, passwords: passwords, clickIDs: clickid.New(env.Secret), baseURL: env.BaseURL, rateLimits: env.RateLimits,
	}, err
}

// Serve answers a request for /{key}. If the path is a page of a poll or a room it answers nothing, and returns those.
func (h *Handler) Serve(ctx *fasthttp.RequestCtx) (*lookup.Entry, pages.Page) {
	e, which, err := h.serve(ctx)
	if err != nil {
		h.replies.Error(ctx, err)
	}
	return e, which
}

func (h *Handler) serve(ctx *fasthttp.RequestCtx) (_ *lookup.Entry, which pages.Page, _ error) {
	site, err := h.Sites.Current()
	if err != nil {
		return nil, which, err
	}
	domain := site.Domain(ctx.Host())
	path, preview := bytes.CutSuffix(ctx.Path(), []byte("+"))
	e, err := h.find(ctx, domain, path)
	if e == nil && err == nil {
		e, which, err = h.findPage(ctx, domain, path)
	}
	var rest string
	if e == nil && err == nil && bytes.IndexByte(path[1:], '/') > 0 {
		e, rest, err = h.findParent(ctx, domain)
		if e != nil { // here a plus sign that is encoded is part of the path
			rest, preview = strings.CutSuffix(rest, "+")
		}
	}
	switch {
	case err != nil:
	case e == nil && preview:
		err = errUnknown
	case e == nil:
		err = h.noKey(ctx, domain)
	case preview:
		err = h.preview(ctx, site, domain, e, rest)
	case e.IsPage():
		return e, which, nil
	case site.Blocks(e):
		err = errEnded
	case e.Options != nil:
		err = h.decide(ctx, domain, e, rest)
	case expired(ctx, e):
		err = errEnded
	case ctx.IsPost():
		err = WrongMethod(ctx)
	default:
		v := h.describe(ctx, e)
		h.send(ctx, &v, e.Location)
	}
	return nil, which, err
}

func (h *Handler) describe(ctx *fasthttp.RequestCtx, e *lookup.Entry) clicks.Visit {
	header := &ctx.Request.Header
	return clicks.Visit{
		UnixMilli: ctx.Time().UnixMilli(), Addr: h.Addrs.Addr(ctx), Owner: e.Owner, Scan: link.HasScanMark(ctx.URI().QueryString()),
		Agent: header.UserAgent(), Referrer: header.Referer(), Language: header.PeekCanonical(acceptLanguage),
	}
}

// send spools the click and then answers, in that order, so that no answered redirect can be lost.
func (h *Handler) send(ctx *fasthttp.RequestCtx, v *clicks.Visit, location []byte) {
	if !ctx.IsHead() {
		v.AppendTo(h.Spool)
	}
	sendTo(ctx, location)
}

// sendTo sets Location itself, because ctx.Redirect would rewrite the URL.
func sendTo(ctx *fasthttp.RequestCtx, location []byte) {
	status := fasthttp.StatusFound
	if ctx.IsPost() {
		status = fasthttp.StatusSeeOther
	}
	ctx.SetStatusCode(status)
	ctx.Response.Header.SetCanonical(locationHeader, location)
	ctx.Response.Header.SetCanonical(cacheControl, noStore)
}

func expired(ctx *fasthttp.RequestCtx, e *lookup.Entry) bool {
	return e.ExpiresAt != 0 && ctx.Time().UnixMilli() >= e.ExpiresAt
}

// WrongMethod refuses a method that a short link does not take.
func WrongMethod(ctx *fasthttp.RequestCtx) error {
	ctx.Response.Header.Set(fasthttp.HeaderAllow, "GET, HEAD, DELETE")
	return errMethod
}
