package server

import (
	"log/slog"
	"net"
	"net/netip"
	"sync/atomic"

	"github.com/valyala/fasthttp"

	"waypost/shared/peer"
)

var forwardedFor = []byte(fasthttp.HeaderXForwardedFor)

// AddrResolver finds the address of a request's client. It is safe for concurrent use.
type AddrResolver struct {
	proxies peer.Proxies
	log     *slog.Logger
	warned  atomic.Bool
}

// NewAddrResolver returns a resolver that trusts the proxies' X-Forwarded-For, and nobody else's.
func NewAddrResolver(proxies peer.Proxies, log *slog.Logger) *AddrResolver {
	return &AddrResolver{proxies: proxies, log: log}
}

// Addr returns the client's address. It allocates nothing.
func (r *AddrResolver) Addr(ctx *fasthttp.RequestCtx) netip.Addr {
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
