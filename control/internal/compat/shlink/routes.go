package shlink

import (
	"net/http"
	"slices"
	"strings"
)

// route has at most one placeholder in its path, which may stand for several segments, as short codes do.
// http.ServeMux allows that only at a path's end.
type route struct {
	method, path string
	handle       func(*request) error
}

// routes are tried in order, so a longer path comes before one whose placeholder would also take it.
var routes = []route{
	{http.MethodGet, "/health", (*request).health},
	{http.MethodGet, "/mercure-info", func(*request) error { return noMercure() }},

	{http.MethodGet, "/short-urls", (*request).listLinks},
	{http.MethodPost, "/short-urls", (*request).createLink},
	{http.MethodGet, "/short-urls/shorten", (*request).shorten},
	{http.MethodGet, "/short-urls/{shortCode}/visits", (*request).linkVisits},
	{http.MethodDelete, "/short-urls/{shortCode}/visits", unsupported("Waypost deletes visits only together with their short URL.")},
	{http.MethodGet, "/short-urls/{shortCode}/redirect-rules", (*request).listRules},
	{http.MethodPost, "/short-urls/{shortCode}/redirect-rules", (*request).setRules},
	{http.MethodPatch, "/short-urls/{shortCode}/redirect-rules", (*request).setRules},
	{http.MethodGet, "/short-urls/{shortCode}", (*request).getLink},
	{http.MethodPatch, "/short-urls/{shortCode}", (*request).editLink},
	{http.MethodDelete, "/short-urls/{shortCode}", (*request).deleteLink},

	{http.MethodGet, "/tags", (*request).listTags},
	{http.MethodDelete, "/tags", (*request).deleteTags},
	{http.MethodPut, "/tags", (*request).renameTag},
	{http.MethodGet, "/tags/stats", (*request).tagStats},
	{http.MethodGet, "/tags/{tag}/visits", (*request).tagVisits},

	{http.MethodGet, "/visits", (*request).visitTotals},
	{http.MethodGet, "/visits/non-orphan", (*request).allVisits},
	{http.MethodGet, "/visits/orphan", unsupported(noOrphans)},
	{http.MethodDelete, "/visits/orphan", unsupported(noOrphans)},

	{http.MethodGet, "/domains", (*request).listDomains},
	{http.MethodPatch, "/domains/redirects", unsupported("Only an owner of the workspace can change a domain, and not with an API key. Use the dashboard.")},
	{http.MethodGet, "/domains/{domain}/visits", (*request).domainVisits},
}

const noOrphans = "Waypost keeps no single orphan visits. Its dashboard counts them as missed keys."

// match returns the route for a request and what its placeholder stands for. If there is none, allowed has the path's other methods.
func match(method, path string) (found route, subject string, allowed []string) {
	if method == http.MethodHead {
		method = http.MethodGet
	}
	for _, r := range routes {
		value, ok := r.takes(path)
		if !ok {
			continue
		}
		if r.method == method && found.handle == nil {
			found, subject = r, value
		}
		if !slices.Contains(allowed, r.method) {
			allowed = append(allowed, r.method)
		}
	}
	return found, subject, allowed
}

func (r route) takes(path string) (subject string, ok bool) {
	before, rest, variable := strings.Cut(r.path, "{")
	if !variable {
		return "", path == r.path
	}
	_, after, _ := strings.Cut(rest, "}")
	rest, starts := strings.CutPrefix(path, before)
	subject, ends := strings.CutSuffix(rest, after)
	return subject, starts && ends && subject != ""
}
