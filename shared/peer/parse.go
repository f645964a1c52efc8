package peer

import (
	"net/netip"
	"unsafe"
)

// parseAddr reads an address, with or without the port that some load balancers add.
// It reads text in place, so that a redirect behind a proxy allocates nothing; the result keeps none of it.
func parseAddr(text []byte) (netip.Addr, bool) {
	view := unsafe.String(unsafe.SliceData(text), len(text))
	if addr, err := netip.ParseAddr(view); err == nil {
		return addr.WithZone(""), true
	}
	withPort, err := netip.ParseAddrPort(view)
	return withPort.Addr().WithZone(""), err == nil
}
