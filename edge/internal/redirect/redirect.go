// Package redirect answers a visit to a short link, and spools its click.
package redirect

import (
	"bytes"
	"embed"
	"net/url"
	"runtime"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/clicks"
	"waypost/edge/internal/clicks/spool"
	"waypost/edge/internal/lookup"
	"waypost/edge/internal/misses"
	"waypost/edge/internal/server"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/ops"
	"waypost/shared/page"
	"waypost/shared/poll"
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
	Classifier *clicks.Classifier
	Addrs      *server.AddrResolver
	Stores     store.Stores
}

// Handler is safe for concurrent use.
type Handler struct {
	Parts
	replies    *server.Replies
	passwords  *secret.Passwords
	baseURL    *url.URL
	rateLimits bool
}

// New returns a handler.
func New(parts Parts, env ops.Env) (*Handler, error) {
	replies, err := server.NewReplies(page.Source{Files: files}, env.Log)
	// Half the cores at most go to passwords, so that guessing cannot starve redirects.
	passwords := secret.NewPasswords(min(max(runtime.GOMAXPROCS(0)/2, 1), 4))
	return &Handler{Parts: parts, replies: replies, passwords: passwords, baseURL: env.BaseURL, rateLimits: env.RateLimits}, err
}

// Serve answers a request for /{key}. If the key is a poll's it answers nothing, and returns the poll.
func (h *Handler) Serve(ctx *fasthttp.RequestCtx) *poll.Poll {
	p, err := h.serve(ctx)
	if err != nil {
		h.replies.Error(ctx, err)
	}
	return p
}

func (h *Handler) serve(ctx *fasthttp.RequestCtx) (*poll.Poll, error) {
	site, err := h.Sites.Current()
	if err != nil {
		return nil, err
	}
	domain := site.Domain(ctx.Host())
	path, preview := bytes.CutSuffix(ctx.Path(), []byte("+"))
	e, err := h.find(ctx, domain, path)
	if e == nil && err == nil && ctx.IsGet() && !preview {
		h.Misses.Count(domain, path[1:])
	}
	switch {
	case err != nil:
		return nil, err
	case e == nil && domain != nil && !preview:
		return nil, redirectForDomain(ctx, domain)
	case e == nil:
		return nil, errUnknown
	case preview:
		return nil, h.preview(ctx, site, domain, e.Key(), e)
	case e.Poll != nil:
		return e.Poll, nil
	case site.Blocks(e):
		return nil, errEnded
	case e.Options != nil:
		return nil, h.decide(ctx, e)
	case expired(ctx, e):
		return nil, errEnded
	case ctx.IsPost():
		return nil, WrongMethod(ctx)
	}
	v := h.describe(ctx, e)
	h.send(ctx, &v, e.Location)
	return nil, nil
}

// find returns the entry for a path or, failing that, for a more forgiving spelling of it.
func (h *Handler) find(ctx *fasthttp.RequestCtx, domain *link.Domain, path []byte) (*lookup.Entry, error) {
	lookUp := func(path []byte) (*lookup.Entry, error) {
		if domain == nil {
			return h.Cache.Lookup(path, ctx.Time()) // on the default domain a path is a name
		}
		var room [128]byte
		e, err := h.Cache.Lookup(append(append(room[:0], domain.Host...), path...), ctx.Time())
		if e != nil {
			// A domain that went to another workspace does not take the links of the first along.
			if _, workspace, _, _ := e.Owner.Fields(); string(workspace) != domain.Workspace {
				return nil, nil
			}
		}
		return e, err
	}
	e, err := lookUp(path)
	if e != nil || err != nil {
		return e, err
	}
	for _, key := range link.Spellings(string(path[1:])) {
		if e, err := lookUp([]byte("/" + key)); e != nil || err != nil {
			return e, err
		}
	}
	return nil, nil
}

func (h *Handler) describe(ctx *fasthttp.RequestCtx, e *lookup.Entry) clicks.Visit {
	header := &ctx.Request.Header
	return clicks.Visit{
		UnixMilli: ctx.Time().UnixMilli(), Addr: h.Addrs.Addr(ctx), Owner: e.Owner,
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

// redirectForDomain answers for the root of a custom domain, or for a key that it does not have.
func redirectForDomain(ctx *fasthttp.RequestCtx, domain *link.Domain) error {
	location := domain.NotFoundURL
	if len(ctx.Path()) == 1 { // never NotFoundURL, which may be this very root
		location = domain.RootURL
	}
	if location == "" {
		return errUnknown
	}
	sendTo(ctx, []byte(location))
	return nil
}

func expired(ctx *fasthttp.RequestCtx, e *lookup.Entry) bool {
	return e.ExpiresAt != 0 && ctx.Time().UnixMilli() >= e.ExpiresAt
}

// WrongMethod refuses a method that a short link does not take.
func WrongMethod(ctx *fasthttp.RequestCtx) error {
	ctx.Response.Header.Set(fasthttp.HeaderAllow, "GET, HEAD, DELETE")
	return errMethod
}
