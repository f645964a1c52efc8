// Package origin settles which address a request to the edge came from.
package origin

import (
	"log/slog"
	"net"
	"net/netip"
	"sync/atomic"

	"github.com/valyala/fasthttp"

	"waypost/shared/peer"
)

var forwardedFor = []byte(fasthttp.HeaderXForwardedFor)

// Resolver is safe for concurrent use.
type Resolver struct {
	proxies peer.Proxies
	log     *slog.Logger
	warned  atomic.Bool
}

// New returns a resolver that believes the proxies' X-Forwarded-For, and nobody else's.
func New(proxies peer.Proxies, log *slog.Logger) *Resolver {
	return &Resolver{proxies: proxies, log: log}
}

// Addr returns the client's address. It allocates nothing.
func (r *Resolver) Addr(ctx *fasthttp.RequestCtx) netip.Addr {
	var remote netip.Addr
	if tcp, ok := ctx.RemoteAddr().(*net.TCPAddr); ok {
		remote, _ = netip.AddrFromSlice(tcp.IP)
		remote = remote.Unmap()
	}
	if r.proxies.Trusts(remote) {
		return r.proxies.Client(remote, ctx.Request.Header.PeekAll(fasthttp.HeaderXForwardedFor))
	}
	if !r.warned.Load() && len(ctx.Request.Header.PeekCanonical(forwardedFor)) > 0 && !r.warned.Swap(true) {
		r.log.Warn("ignoring X-Forwarded-For from a peer that is not in --trusted-proxies", "peer", remote.String())
	}
	return remote
}
