package edge

import (
	"bytes"
	"cmp"
	"net/url"

	"github.com/fasthttp/router"
	"github.com/valyala/fasthttp"

	"waypost/edge/internal/certificates"
	"waypost/edge/internal/lookup"
	"waypost/edge/internal/polls/api"
	"waypost/edge/internal/polls/pages"
	"waypost/edge/internal/proxy"
	"waypost/edge/internal/redirect"
	"waypost/edge/internal/rooms"
	"waypost/edge/internal/server"
	"waypost/shared/link"
	"waypost/shared/page"
	"waypost/shared/setting"
)

// defaultRobots lets crawlers follow short links, and keeps them out of the dashboard and the API.
const defaultRobots = "User-agent: *\nDisallow: /app/\nDisallow: /api/\nDisallow: /_/manage/\n"

// routes decides who answers a request. Keys never pass through the router, which would allocate.
type routes struct {
	fixed     *router.Router
	redirects *redirect.Handler
	control   *proxy.Proxy
	sites     *lookup.SitesCache
	replies   *server.Replies
	cache     *lookup.Cache
	pollAPI   *api.Handler
	pollPages *pages.Handler
	rooms     *rooms.Handler

	baseURL      *url.URL
	compat       setting.Compat
	certificates certificates.Source
}

func (r *routes) addFixed() {
	r.fixed = router.New()
	r.get("/health", func(ctx *fasthttp.RequestCtx) {
		ctx.Response.Header.Set(fasthttp.HeaderAccessControlAllowOrigin, "*") // it is part of the poll API
		server.ReplyJSON(ctx, fasthttp.StatusOK, []byte(`{"status":"ok"}`+"\n"))
	})
	r.get("/robots.txt", r.robots)
	r.get("/favicon.ico", r.asset)
	r.get(page.AssetPrefix+"{file:*}", r.asset)
}

func (r *routes) get(path string, handler fasthttp.RequestHandler) {
	r.fixed.GET(path, handler)
	r.fixed.HEAD(path, handler)
}

func (r *routes) serve(ctx *fasthttp.RequestCtx) server.Route {
	path := ctx.Path()
	switch {
	case r.reserved(ctx, path):
		if r.pollAPI.Serve(ctx) || r.rooms.ServeAPI(ctx) {
			return server.Poll
		}
		if handler, _ := r.fixed.Lookup(string(ctx.Method()), string(path), ctx); handler != nil {
			handler(ctx)
			return server.Other
		}
	case ctx.IsGet() || ctx.IsHead() || ctx.IsPost():
		return r.serveKey(ctx, path)
	case !ctx.IsDelete():
		r.replies.Error(ctx, redirect.WrongMethod(ctx))
		return server.Other
	}
	r.control.Serve(ctx)
	return server.Forwarded
}

// mayTakeShortWay reports whether a request is a vote, or a visit to a link or a ballot. No answer to those is a stream.
func (r *routes) mayTakeShortWay(ctx *fasthttp.RequestCtx) bool {
	path := ctx.Path()
	if ctx.IsPost() {
		return api.IsVote(path)
	}
	_, which := pages.Cut(path)
	return len(path) > 1 && which == pages.Ballot && !link.ReservedKey(path[1:]) && !r.compat.Takes(path[1:])
}

// serveKey answers for a link, a poll or a room.
func (r *routes) serveKey(ctx *fasthttp.RequestCtx, path []byte) server.Route {
	e, which := r.serveLink(ctx, path)
	switch {
	case e == nil:
		if ctx.Response.StatusCode() == fasthttp.StatusNotFound {
			r.pollPages.Missing(ctx)
		}
		return server.Redirect
	case e.Room != nil:
		r.rooms.Serve(ctx, e.Room, which)
	default:
		r.pollPages.Serve(ctx, e.Poll, which)
	}
	return server.Poll
}

// serveLink answers for a link or an unknown key. For a page of a poll or a room it answers nothing, and returns those.
func (r *routes) serveLink(ctx *fasthttp.RequestCtx, path []byte) (*lookup.Entry, pages.Page) {
	if e, which := r.pollAt(ctx, path); e != nil {
		return e, which
	}
	return r.redirects.Serve(ctx)
}

// pollAt returns the poll that has a page at path, below its id on the default domain, or nil. Unlike the pages below
// an alias, those win over a link whose key has a slash. If the stores cannot be asked, the path is tried as a key, which gives the 503.
func (r *routes) pollAt(ctx *fasthttp.RequestCtx, path []byte) (*lookup.Entry, pages.Page) {
	name, which, ok := pages.Split(path)
	if !ok {
		return nil, pages.Ballot
	}
	if site, err := r.sites.Current(); err == nil && site.Domain(ctx.Host()) == nil {
		if e, _ := r.cache.Lookup(name, ctx.Time()); e != nil && e.Poll != nil && e.Poll.ID == string(name[1:]) {
			return e, which
		}
	}
	return nil, pages.Ballot
}

// reserved reports whether a path is one of Waypost's own, and so never a key.
func (r *routes) reserved(ctx *fasthttp.RequestCtx, path []byte) bool {
	key := bytes.TrimPrefix(path, []byte("/"))
	if len(key) > 0 && !link.ReservedKey(key) {
		return r.compat.Takes(key)
	}
	if len(key) > 0 && !dashboardPath(key) {
		return true
	}
	site, err := r.sites.Current()
	if err != nil { // as a key the path gets a 503, but on its own host the dashboard may still work
		return string(ctx.Host()) == r.baseURL.Host
	}
	domain := site.Domain(ctx.Host())
	if len(key) == 0 {
		return domain == nil && r.redirects.Default.RootURL == ""
	}
	// If the operator has made a custom domain the base URL, the dashboard has no other host.
	return domain == nil || domain.Host == r.baseURL.Hostname()
}

// dashboardPath reports whether a reserved path is a page that only the default domain shows.
func dashboardPath(key []byte) bool {
	return link.DashboardKey(key) || string(key) == "_/shorten" || string(key) == "_/join" || string(key) == "_/rooms/new" || bytes.HasPrefix(key, []byte("_/manage/"))
}

func (r *routes) robots(ctx *fasthttp.RequestCtx) {
	site, err := r.sites.Current()
	if err != nil {
		r.replies.Error(ctx, err)
		return
	}
	own := r.redirects.Default.Robots
	if domain := site.Domain(ctx.Host()); domain != nil {
		own = domain.Robots
	}
	ctx.SuccessString("text/plain; charset=utf-8", cmp.Or(own, defaultRobots))
	ctx.Response.Header.Set(fasthttp.HeaderXContentTypeOptions, "nosniff")
}

// asset serves the edge's own files. One that it lacks may be that of a control of another version.
func (r *routes) asset(ctx *fasthttp.RequestCtx) {
	if !r.pollPages.Asset(ctx) && !r.rooms.Asset(ctx) {
		r.control.Serve(ctx)
	}
}
