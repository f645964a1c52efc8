package edge

import (
	"bytes"
	"context"
	"fmt"
	"net"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/certificates"
	"waypost/edge/internal/lookup"
	"waypost/edge/internal/server"
	"waypost/shared/ops"
	"waypost/shared/store"
)

func openCertificates(stopping context.Context, cfg Config, env ops.Env, stores store.Stores, sites *lookup.SitesCache) (source certificates.Source, err error) {
	if cfg.TLSCert != "" {
		if source.Files, err = certificates.OpenFiles(cfg.TLSCert, cfg.TLSKey, env.Log); err != nil {
			return source, err
		}
	}
	if env.AutoTLS() {
		if source.Ordered, err = certificates.NewOrdered(stopping, cfg.DataDir, sites, stores, env); err != nil {
			return source, err
		}
	}
	source.Register(env.Metrics)
	return source, nil
}

// listenPlain opens the port for plain HTTP beside TLS, or returns nil if there is none.
func listenPlain(ctx context.Context, cfg Config, env ops.Env) (net.Listener, error) {
	address := cfg.HTTPListen
	if address == "" && env.AutoTLS() {
		address = ":80"
	}
	switch {
	case address == "":
		return nil, nil
	case cfg.TLSCert == "" && !env.AutoTLS():
		return nil, fmt.Errorf("--http-listen: it goes with --tls=auto or --tls-cert; without TLS, give --listen %s", address)
	}
	listener, err := ops.Listen(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("--http-listen: %w", err)
	}
	return listener, nil
}

// serveBesideTLS is the handler of an edge with both ports. Over plain HTTP a short link leads to its destination in one hop.
// Whatever would show a page, set a cookie or take a secret goes to HTTPS.
func (r *routes) serveBesideTLS(ctx *fasthttp.RequestCtx) server.Route {
	if server.Encrypted(ctx) {
		return r.serve(ctx)
	}
	if !ctx.IsGet() && !ctx.IsHead() {
		server.CloseAfterReply(ctx) // its body stays unread
	} else if r.certificates.AnswerChallenge(ctx) {
		return server.Other
	} else if path := ctx.Path(); !r.reserved(ctx, path) {
		if e, _ := r.serveLink(ctx, path); e == nil && ctx.Response.StatusCode() != fasthttp.StatusOK {
			return server.Redirect
		}
		ctx.Response.Reset() // of a preview or a password form
	}
	r.sendToHTTPS(ctx)
	return server.Other
}

// sendToHTTPS keeps the request's host only if it is a custom domain, since no other has a certificate.
func (r *routes) sendToHTTPS(ctx *fasthttp.RequestCtx) {
	site, err := r.sites.Current()
	if err != nil {
		r.replies.Error(ctx, err)
		return
	}
	host := r.baseURL.Host
	if domain := site.Domain(ctx.Host()); domain != nil {
		if host = domain.Host; r.baseURL.Port() != "" {
			host += ":" + r.baseURL.Port()
		}
	}
	target := ctx.Request.Header.RequestURI()
	if !bytes.HasPrefix(target, []byte("/")) { // a whole URL, or *
		target = ctx.URI().RequestURI()
	}
	ctx.SetStatusCode(fasthttp.StatusPermanentRedirect)
	ctx.Response.Header.Set(fasthttp.HeaderLocation, "https://"+host+string(target))
	ctx.Response.Header.Set(fasthttp.HeaderCacheControl, "private, no-store")
}
