package link

import (
	"bytes"
	"strings"
)

// The parameters that Waypost itself puts in an address.
const (
	// ScanMark in a short link's query says that the visitor scanned a QR code.
	ScanMark = "wp_qr"
	// ClickIDParameter gives a destination the id with which it reports a conversion.
	ClickIDParameter = "wp_id"
)

// HasScanMark reports whether a raw query has the ScanMark, with or without a value. It allocates nothing.
func HasScanMark(query []byte) bool {
	for len(query) > 0 {
		var pair []byte
		pair, query, _ = bytes.Cut(query, []byte("&"))
		if name, _, _ := bytes.Cut(pair, []byte("=")); string(name) == ScanMark {
			return true
		}
	}
	return false
}

// WithoutScanMark returns a raw query without the ScanMark. Every other pair keeps its bytes and its order.
func WithoutScanMark(query string) string {
	var kept []string
	for pair := range strings.SplitSeq(query, "&") {
		if parameterName(pair) != ScanMark {
			kept = append(kept, pair)
		}
	}
	return strings.Join(kept, "&")
}

// WithClickID gives a destination the id, in place of any that it has. An address such as tel:123, which has no slash
// after its scheme, stays as it is: no server sees it, and a query could break it.
func WithClickID(destination, id string) string {
	if _, rest, _ := strings.Cut(destination, ":"); !strings.HasPrefix(rest, "/") {
		return destination
	}
	if !strings.ContainsAny(destination, "?#") {
		return destination + "?" + ClickIDParameter + "=" + id
	}
	return WithQuery(destination, ClickIDParameter+"="+id)
}
