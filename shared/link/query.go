package link

import (
	"net/url"
	"strings"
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

func parameterName(pair string) string {
	name, _, _ := strings.Cut(pair, "=")
	if decoded, err := url.QueryUnescape(name); err == nil {
		return decoded
	}
	return name
}
