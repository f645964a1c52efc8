package link

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

// WithQuery adds a visitor's raw query to a destination's, before its fragment. Where both
// name a parameter the visitor's value wins. Every pair keeps its bytes and its order.
func WithQuery(destination, query string) string {
	query = strings.Trim(strings.ReplaceAll(escape(query), "#", "%23"), "&")
	if query == "" {
		return destination
	}
	given := map[string]bool{}
	for pair := range strings.SplitSeq(query, "&") {
		given[parameterName(pair)] = true
	}
	rest, fragment, hasFragment := strings.Cut(destination, "#")
	path, own, _ := strings.Cut(rest, "?")

	var out strings.Builder
	out.WriteString(path + "?")
	for pair := range strings.SplitSeq(own, "&") {
		if pair != "" && !given[parameterName(pair)] {
			out.WriteString(pair + "&")
		}
	}
	out.WriteString(query)
	if hasFragment {
		out.WriteString("#" + fragment)
	}
	return out.String()
}

// QueryValue returns the first value of a parameter in an address's query, or "".
// One that does not decode to plain text, such as 50%off, is taken as it is written.
func QueryValue(address, name string) string {
	address, _, _ = strings.Cut(address, "#")
	_, query, _ := strings.Cut(address, "?")
	for pair := range strings.SplitSeq(query, "&") {
		if parameterName(pair) != name {
			continue
		}
		_, value, _ := strings.Cut(pair, "=")
		if decoded, err := url.QueryUnescape(value); err == nil && utf8.ValidString(decoded) && !strings.ContainsFunc(decoded, unicode.IsControl) {
			return decoded
		}
		return value
	}
	return ""
}

func parameterName(pair string) string {
	name, _, _ := strings.Cut(pair, "=")
	if decoded, err := url.QueryUnescape(name); err == nil {
		return decoded
	}
	return name
}
