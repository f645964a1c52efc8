package web

import (
	"net/url"
	"slices"
	"strings"

	"waypost/control/internal/links"
	"waypost/shared/link"
)

// utmNames are both fields of the link form and parameters of its addresses, which alone are stored.
func utmNames() []string {
	return []string{"utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content"}
}

// applyUTM writes the UTM fields that were changed into the destination. Rules and variants follow the destination,
// except where they have a value of their own. was is the link as it is stored, or the zero link.
func (f *fields) applyUTM(in *links.Input, was *link.Link) {
	var followers []*string
	for i := range in.Options.Rules {
		followers = append(followers, &in.Options.Rules[i].URL)
	}
	for i := range in.Options.Variants {
		followers = append(followers, &in.Options.Variants[i].URL)
	}
	for _, name := range utmNames() {
		if f.Has(name) && f.text(name) != parameter(was.URL, name) {
			in.URL.Value = withParameter(in.URL.Value, name, f.text(name))
		}
	}
	for _, address := range followers {
		added := !slices.Contains(was.Destinations(), *address)
		for _, name := range utmNames() {
			own, before, now := parameter(*address, name), parameter(was.URL, name), parameter(in.URL.Value, name)
			if own == before || own == "" && (added || now != before) {
				*address = withParameter(*address, name, now)
			}
		}
	}
}

// parameter returns a value from an address's query, as a field would show it.
func parameter(address, name string) string {
	beforeFragment, _, _ := strings.Cut(address, "#")
	_, query, _ := strings.Cut(beforeFragment, "?")
	values, _ := url.ParseQuery(query) // what does not parse says nothing
	return strings.Join(strings.Fields(values.Get(name)), " ")
}

// withParameter sets a parameter of an address, or removes it for an empty value. The other bytes stay.
func withParameter(address, name, value string) string {
	if address == "" || parameter(address, name) == strings.Join(strings.Fields(value), " ") {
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
