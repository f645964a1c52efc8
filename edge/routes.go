package edge

import (
	"bytes"

	"github.com/fasthttp/router"
	"github.com/valyala/fasthttp"

	"waypost/edge/internal/lookup"
	"waypost/edge/internal/proxy"
	"waypost/edge/internal/redirect"
	"waypost/edge/internal/server"
	"waypost/shared/link"
	"waypost/shared/page"
)

// robots lets crawlers follow short links, and keeps them out of the dashboard and the API.
const robots = "User-agent: *\nDisallow: /app/\nDisallow: /api/\nDisallow: /_/manage/\n"

// routes decides who answers a request. Keys never pass through the router, which would allocate.
type routes struct {
	fixed     *router.Router
	redirects *redirect.Handler
	control   *proxy.Proxy
	sites     *lookup.SitesCache
	replies   *server.Replies
	polls
}

func (r *routes) addFixed() {
	r.fixed = router.New()
	r.get("/health", func(ctx *fasthttp.RequestCtx) {
		ctx.Response.Header.Set(fasthttp.HeaderAccessControlAllowOrigin, "*") // it is part of the poll API
		server.ReplyJSON(ctx, fasthttp.StatusOK, []byte(`{"status":"ok"}`+"\n"))
	})
	r.get("/robots.txt", func(ctx *fasthttp.RequestCtx) { ctx.SuccessString("text/plain; charset=utf-8", robots) })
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
	case r.ownPath(ctx, path):
		if r.pollAPI.Serve(ctx) {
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

// serveKey answers for a link or a poll. A poll's pages win over a link whose key has a slash.
func (r *routes) serveKey(ctx *fasthttp.RequestCtx, path []byte) server.Route {
	p, which := r.pollAt(ctx, path, r.sites)
	if p == nil {
		if p = r.redirects.Serve(ctx); p == nil {
			if ctx.Response.StatusCode() == fasthttp.StatusNotFound {
				r.pollPages.Missing(ctx)
			}
			return server.Redirect
		}
	}
	r.pollPages.Serve(ctx, p, which)
	return server.Poll
}

// ownPath reports whether a path is one of Waypost's own, and so never a key.
func (r *routes) ownPath(ctx *fasthttp.RequestCtx, path []byte) bool {
	first, _, _ := bytes.Cut(path[1:], []byte("/"))
	switch string(path) {
	case "/": // on a custom domain it is the domain's to send somewhere
		site, err := r.sites.Current()
		return err != nil || site.Domain(ctx.Host()) == nil
	case "/robots.txt", "/favicon.ico":
		return true
	}
	return len(first) <= len("createURL") && link.Reserved(string(first))
}

// asset serves the edge's own files. One that it lacks may be that of a control of another version.
func (r *routes) asset(ctx *fasthttp.RequestCtx) {
	if !r.pollPages.Asset(ctx) {
		r.control.Serve(ctx)
	}
}
