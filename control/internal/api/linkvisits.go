package api

import "github.com/danielgtaylor/huma/v2"

// describeVisits documents the routes on which the edge serves visitors.
func (a *API) describeVisits() {
	const unknown, ended = "The key is unknown or deleted, or the link has not started.", "The link is expired, used up, disabled or blocked."
	const found = "Location is the destination. A link with redirect_status answers with that status instead."
	password := &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{"application/x-www-form-urlencoded": {Schema: &huma.Schema{
		Type: huma.TypeObject, Required: []string{"password"}, Properties: map[string]*huma.Schema{"password": {Type: huma.TypeString}},
	}}}}
	for _, visit := range []struct {
		operation
		body    *huma.RequestBody
		answers map[string]string
	}{
		{operation{route: "GET /{key}", id: "visit", summary: "Follow a short link", about: "Each redirect is counted once."}, nil, map[string]string{
			"302": found, "200": "The form of a link with a password, or a poll's ballot.", "404": unknown, "410": ended,
		}},
		{operation{route: "HEAD /{key}", id: "peek", summary: "Check a short link without a click"}, nil, map[string]string{
			"302": found, "200": "The link has a password or a visit limit. No visit is spent.", "404": unknown, "410": ended,
		}},
		{operation{route: "POST /{key}", id: "unlock", summary: "Follow a link that has a password", about: "Attempts are limited. A link with the status 307 or 308, and no password or visit limit, answers any POST with that status."}, password, map[string]string{
			"303": "Location is the destination.", "404": unknown, "410": ended,
		}},
		{operation{route: "GET /{key}+", id: "preview", summary: "Show where a link leads, with a form to report it"}, nil, map[string]string{
			"200": "The page. It reveals no more than a plain visit would.", "404": unknown, "410": ended,
		}},
	} {
		visit.tag, visit.auth = "Visits", public
		described := a.describe(visit.operation)
		described.Parameters, described.RequestBody = []*huma.Param{parameter("path", "key", "The link's key, on the domain in Host. With forward_path, a path may follow it.")}, visit.body
		for status, about := range visit.answers {
			described.Responses[status] = &huma.Response{Description: about}
		}
		a.huma.OpenAPI().AddOperation(&described)
	}
}
