// Package peer determines which address a request came from.
package peer

import (
	"bytes"
	"fmt"
	"net/netip"
	"strings"
)

// Proxies are the networks whose X-Forwarded-For is trusted.
type Proxies struct {
	networks []netip.Prefix
}

// UnmarshalText reads a list of networks or single addresses, separated by commas.
func (p *Proxies) UnmarshalText(text []byte) error {
	for _, item := range strings.FieldsFunc(string(text), func(r rune) bool { return r == ',' || r == ' ' }) {
		network, err := netip.ParsePrefix(item)
		if addr, addrErr := netip.ParseAddr(item); addrErr == nil {
			network, err = addr.Prefix(addr.BitLen())
		}
		if err != nil {
			return fmt.Errorf("%q is not a network such as 10.0.0.0/8", item)
		}
		p.networks = append(p.networks, network)
	}
	return nil
}

// WithLoopback also trusts this machine, as control does for the edge beside it.
func (p Proxies) WithLoopback() Proxies {
	loopback := []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("::1/128")}
	return Proxies{append(loopback, p.networks...)}
}

// Trusts reports whether addr is one of the proxies.
func (p Proxies) Trusts(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	for _, network := range p.networks {
		if network.Contains(addr) {
			return true
		}
	}
	return false
}

// Client returns the first address that is not a trusted proxy, starting at the connection's
// remote address and going leftwards through the X-Forwarded-For lines. Anything further
// left is the client's own claim. It allocates nothing.
func (p Proxies) Client(remote netip.Addr, forwardedFor [][]byte) netip.Addr {
	client := remote
	for i := len(forwardedFor) - 1; i >= 0; i-- {
		for line := forwardedFor[i]; len(line) > 0; {
			comma := bytes.LastIndexByte(line, ',')
			if !p.Trusts(client) {
				return client.Unmap()
			}
			next, ok := parseAddr(bytes.TrimSpace(line[comma+1:]))
			if !ok {
				return client.Unmap()
			}
			client, line = next, line[:max(comma, 0)]
		}
	}
	return client.Unmap()
}

// Subscriber names whoever is behind addr, for rate limits and one vote per address:
// an IPv4 address, or the /64 network that one IPv6 subscriber holds.
func Subscriber(addr netip.Addr) string {
	if addr = addr.Unmap(); addr.Is6() {
		network, _ := addr.Prefix(64)
		return network.String()
	}
	return addr.String()
}
