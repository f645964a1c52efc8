package accounts

import (
	"fmt"
	"strings"
	"testing"

	"waypost/e2e/stack"
)

func TestMissedKeysAreCountedForTheirDomain(t *testing.T) {
	t.Parallel()
	stack.Each(t, stack.Options{Edges: 2}, func(t *testing.T, s *stack.Stack) {
		admin, owner := s.Admin(t), s.SignUp(t, "owner@example.com")
		workspace := stack.Decode[struct{ User struct{ Workspace string } }](t, owner.Get(t, "/api/v1/me")).User.Workspace
		admin.Post(t, "/api/v1/domains", `{"host": "go.example", "workspace": "`+workspace+`"}`).Expect(t, 201)
		l := owner.Shorten(t, `{"url": "https://example.com/", "alias": "there", "domain": "go.example"}`)
		for _, edge := range s.Edges {
			custom := edge.Client().With("Host", "go.example")
			stack.Eventually(t, func() error { return custom.Do(t, "HEAD", l.Path(), "").Is(302) })
		}
		for i := range 7 {
			edge := s.Edges[i%len(s.Edges)].Client()
			edge.With("Host", "go.example").Get(t, "/"+[]string{"menu", "menu", "Old/Page"}[i%3]+"?secret=1").Expect(t, 404)
			edge.Get(t, "/sale").Expect(t, 404)
		}
		expect := func(c stack.Client, query, want string) {
			t.Helper()
			stack.Eventually(t, func() error {
				if got := c.Get(t, "/api/v1/missed-keys"+query).Expect(t, 200).Body; !strings.Contains(got, `"items":[`+want+`]`) {
					return fmt.Errorf("got %s, want %s", got, want)
				}
				return nil
			})
		}
		const old = `{"key":"Old/Page","domain":"go.example","visits":2}`
		expect(owner, "?domain=go.example", `{"key":"menu","domain":"go.example","visits":5},`+old)
		expect(admin, "", `{"key":"sale","domain":"","visits":7}`)
		owner.Shorten(t, `{"url": "https://example.com/", "alias": "menu", "domain": "go.example"}`)
		expect(owner, "?domain=go.example", old)

		admin.Do(t, "DELETE", "/api/v1/domains/go.example", "").Expect(t, 204)
		admin.Post(t, "/api/v1/domains", `{"host": "go.example"}`).Expect(t, 201)
		expect(admin, "?domain=go.example", "")
		admin.Do(t, "DELETE", "/api/v1/missed-keys", "").Expect(t, 204)
		expect(admin, "", "")
	})
}
