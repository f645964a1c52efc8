package links

import (
	"net/url"
	"slices"
	"strings"

	"waypost/shared/link"
)

// Parameter returns a value from an address's query, as a field would show it.
func Parameter(address, name string) string {
	return strings.Join(strings.Fields(link.QueryValue(address, name)), " ")
}

// WithParameter sets a parameter of an address, or removes it for an empty value. The other bytes stay.
func WithParameter(address, name, value string) string {
	if address == "" || Parameter(address, name) == strings.Join(strings.Fields(value), " ") {
		return address
	}
	if value != "" {
		return link.WithQuery(address, name+"="+url.QueryEscape(value))
	}
	rest, _, _ := strings.Cut(address, "#")
	base, query, _ := strings.Cut(rest, "?")
	if kept := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool { return strings.HasPrefix(pair, name+"=") }); len(kept) > 0 {
		base += "?" + strings.Join(kept, "&")
	}
	return base + address[len(rest):]
}

// Alternatives points to the addresses of the rules and variants, which take the destination's campaign parameters.
func Alternatives(o *link.Options) (addresses []*string) {
	for i := range o.Rules {
		addresses = append(addresses, &o.Rules[i].URL)
	}
	for i := range o.Variants {
		addresses = append(addresses, &o.Variants[i].URL)
	}
	return addresses
}
