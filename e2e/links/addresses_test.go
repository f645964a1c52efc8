package links

import (
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"waypost/e2e/stack"
)

func TestOldAddresses(t *testing.T) {
	options := stack.Options{
		Flags:        []string{"--root-url=example.com/home", "--not-found-url=example.com/lost", "--compat=yourls", "--log-level=debug"},
		EdgeFlags:    []string{"--access-log"},
		ControlFlags: []string{"--alias-length=40", "--schemes=mailto,myapp"},
	}
	stack.Each(t, options, func(t *testing.T, s *stack.Stack) {
		admin, guest := s.Admin(t), s.SignUp(t, "guest@example.com")
		for name, test := range map[string]func(*testing.T, *stack.Stack, stack.Client, stack.Client){
			"the settings reach their planes":           theSettingsApply,
			"a forwarded path follows edits and counts": aForwardedPathFollowsEdits,
			"a shared domain outlasts its owner":        aSharedDomainOutlastsItsOwner,
			"no log holds a query":                      noLogHoldsAQuery,
		} {
			t.Run(name, func(t *testing.T) { t.Parallel(); test(t, s, admin, guest) })
		}
	})
}

func theSettingsApply(t *testing.T, s *stack.Stack, owner, _ stack.Client) {
	mail := owner.Shorten(t, `{"url": "mailto:team@example.com", "alias": "contact/the-whole-team.html"}`)
	chained := owner.Shorten(t, `{"url": "`+mail.ShortURL+`"}`)
	for path, want := range map[string]string{
		"/": "https://example.com/home", "/no/such/key": "https://example.com/lost", mail.Path(): mail.URL, chained.Path(): mail.ShortURL,
	} {
		stack.Must(t, s.Client().Get(t, path).Leads(want))
	}
	refused(t, owner.Post(t, "/api/v1/links", `{"url": "example.com", "alias": "yourls-api.php"}`), http.StatusBadRequest, "invalid_request")
	refused(t, owner.Do(t, http.MethodPatch, mail.API(), `{"url": "`+chained.ShortURL+`"}`), http.StatusBadRequest, "invalid_url")
}

func aForwardedPathFollowsEdits(t *testing.T, s *stack.Stack, owner, other stack.Client) {
	docs := owner.Shorten(t, `{"url": "example.com/manual", "alias": "docs", "forward_path": true}`)
	stack.Must(t, s.Client().Get(t, "/docs/v2/a").Leads(docs.URL+"/v2/a"))
	v2 := owner.Shorten(t, `{"url": "v2.example", "alias": "docs/v2", "forward_path": true}`)
	stack.Must(t, s.Client().Get(t, "/docs/v2/a").Leads(v2.URL+"/a"))
	owner.AwaitClicks(t, docs, 1)
	owner.Do(t, http.MethodPatch, v2.API(), `{"forward_path": false}`).Expect(t, http.StatusOK)
	stack.Eventually(t, func() error { return s.Client().Get(t, "/docs/v2/a").Leads(docs.URL + "/v2/a") })

	report := other.With("Content-Type", "text/csv").Post(t, "/api/v1/imports", "key,url\ndocs/mine,https://example.org\n").Expect(t, http.StatusOK)
	if !strings.Contains(report.Body, "alias_taken") {
		t.Errorf("another workspace imports a key beneath it: %s", report.Body)
	}
}

func aSharedDomainOutlastsItsOwner(t *testing.T, s *stack.Stack, admin, guest stack.Client) {
	const domain = "/api/v1/domains/go.example"
	team := stack.Decode[struct{ ID string }](t, admin.Post(t, "/api/v1/workspaces", `{"name": "Team"}`).Expect(t, http.StatusCreated)).ID
	guests := stack.Decode[struct{ Workspaces []struct{ ID string } }](t, guest.Get(t, "/api/v1/me")).Workspaces[0].ID
	admin.Post(t, "/api/v1/domains", `{"host": "go.example", "workspace": "`+team+`"}`).Expect(t, http.StatusCreated)
	admin.Do(t, http.MethodPatch, domain, `{"shared_with": ["`+guests+`"], "assetlinks_json": "[]"}`).Expect(t, http.StatusOK)
	guest.With("Content-Type", "text/csv").Post(t, "/api/v1/imports", "domain,key,url\ngo.example,app,https://example.com/app\n").Expect(t, http.StatusOK)
	visitor := s.Client().With("Host", "go.example")
	stack.Eventually(t, func() error { return visitor.Get(t, "/app").Leads("https://example.com/app") })
	visitor.Get(t, "/.well-known/assetlinks.json").Expect(t, http.StatusOK)
	if page := visitor.Get(t, "/_/reported").Expect(t, http.StatusOK).Body; strings.Contains(page, "/app/login") {
		t.Errorf("a custom domain offers a login:\n%s", page)
	}

	admin.Do(t, http.MethodDelete, "/api/v1/workspaces/"+team, "").Expect(t, http.StatusNoContent)
	stack.Eventually(t, func() error { return visitor.Get(t, "/.well-known/assetlinks.json").Is(http.StatusNotFound) })
	stack.Must(t, visitor.Get(t, "/app").Leads("https://example.com/app"))
	admin.Do(t, http.MethodPatch, domain, `{"shared_with": null}`).Expect(t, http.StatusOK)
	stack.Eventually(t, func() error { return visitor.Get(t, "/app").Is(http.StatusNotFound) })
}

func noLogHoldsAQuery(t *testing.T, s *stack.Stack, _, _ stack.Client) {
	const query = "?signature=sesame"
	for _, start := range []string{
		"GET /yourls-api.php" + query + " HTTP/1.1", "GET /logged" + query + " HTTP/1.1", "GET /yourls-api.php?title=a b&signature=sesame HTTP/1.1",
		"GET /yourls-api.php?title=a b&signature=sesame", "GET http://[" + query + " HTTP/1.1", "GET /a" + query + " HTTP/1.1\r\nReferer " + query,
	} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		stack.Must(t, err)
		_, err = io.WriteString(conn, start+"\r\nHost: localhost\r\nConnection: close\r\n\r\n")
		stack.Must(t, err)
		_, _ = io.Copy(io.Discard, conn) // a refusal may end in a reset
		stack.Must(t, conn.Close())
	}
	for _, server := range []*stack.Server{s.Edges[0], s.Control} {
		if log := server.Output(); strings.Contains(log, "sesame") || server == s.Edges[0] && !strings.Contains(log, "/logged") {
			t.Errorf("the log of %s has a query, or lacks the request:\n%s", server.Name, log)
		}
	}
}
