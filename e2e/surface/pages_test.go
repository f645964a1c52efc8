package surface

import (
	"net/http"
	"strings"
	"testing"

	"waypost/e2e/stack"
)

// The addresses outside the OpenAPI document that people share, embed, bookmark or probe. Add a release's new ones before
// recording it. What forms post to is left out, since the forms come from the same program.
const (
	publicPages = `/ /create /robots.txt /favicon.ico /app/login /app/signup /{key} /{key}+
		/{poll} /{poll}/embed /{poll}/results /{poll}/results.csv /{poll}/present`
	dashboardPages = `/app /app/account /app/workspaces/new /app/admin /app/admin/hosts /app/admin/domains /app/admin/users`
	workspacePages = `/links /links/new /links/{link} /links/{link}/statistics.csv /links/{link}/share /links/{link}/edit
		/links/{link}/qr.svg /links/{link}/qr.png /overview /overview/statistics.csv /polls /polls/new /polls/{poll}
		/polls/{poll}/qr.svg /polls/{poll}/qr.png /polls/{poll}/results.csv /members /keys /domains /import`
	opsPages = `/healthz /readyz /metrics /debug/pprof/`
)

// addPages notes what each page answers. On its way it uses enough of the stack for every metric to appear.
func (f facts) addPages(t *testing.T, s *stack.Stack) {
	owner := s.Admin(t)
	link := owner.Shorten(t, `{"url": "https://example.com"}`)
	poll := stack.Decode[struct {
		ID string `json:"poll_id"`
	}](t, owner.Post(t, "/api/v1/polls", `{"title": "Lunch?", "options": ["Soup", "Pie"]}`).Expect(t, http.StatusCreated)).ID
	s.Client().Post(t, "/api/v1/polls/"+poll+"/vote", `{"option_indices": [0]}`).Expect(t, http.StatusOK)
	user := stack.Decode[struct{ User struct{ Workspace string } }](t, owner.Get(t, "/api/v1/me")).User

	names := strings.NewReplacer("{key}", link.Key, "{link}", link.ID, "{poll}", poll, "{workspace}", user.Workspace)
	visit := func(as stack.Client, prefix, pages string) {
		for page := range strings.FieldsSeq(pages) {
			r := as.Get(t, names.Replace(prefix+page))
			if r.Status >= http.StatusBadRequest {
				t.Errorf("%s: %v", s.Setup, r.Is(http.StatusOK))
			}
			mediaType, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
			if r.Status != http.StatusOK {
				mediaType = "redirect"
			}
			f.add("page %s answers %d %s", prefix+page, r.Status, mediaType)
		}
	}
	loggedIn := s.Client().With("Cookie", "waypost_session="+owner.Token)
	visit(s.Client(), "", publicPages)
	visit(loggedIn, "", dashboardPages)
	visit(loggedIn, "/app/w/{workspace}", workspacePages)
	visit(stack.Client{Base: s.Edges[0].OpsURL}, "", opsPages)
}
