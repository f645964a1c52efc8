package upgrade

import (
	"net/http"
	"net/url"
	"testing"

	"waypost/e2e/stack"
)

// findOldLinks looks for the sample's links in ways that 1c6f27f did not index them for.
func findOldLinks(t *testing.T, s *stack.Stack) {
	owner := newSender(s)
	for _, search := range []string{"uber", "タワー", "München", "http://go.example.com/plain"} {
		r := owner.send(t, check{Login: ownerEmail, Path: "/api/v1/links?q=" + url.QueryEscape(search)}).Expect(t, http.StatusOK)
		if found := stack.Decode[struct{ Items []stack.Link }](t, r).Items; len(found) != 1 || found[0].Key != "plain" {
			t.Errorf("%q finds %v", search, found)
		}
	}
	stack.Must(t, s.Client().Do(t, http.MethodHead, "/spring", "").Leads("https://example.com/option?n=1"))
}
