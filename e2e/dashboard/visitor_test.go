package dashboard

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

// A browser applies the policy of a form's page to every hop of the answer, which no HTTP client does.
func TestTheRightPasswordLeadsABrowserToAnotherSite(t *testing.T) {
	t.Parallel()
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<h1>Arrived</h1>")
	}))
	t.Cleanup(elsewhere.Close)
	s := stack.Start(t, stack.Options{})
	protected := s.SignUp(t, "owner@example.com").Shorten(t, "password=sesame&url="+elsewhere.URL+"/plans")

	visitor := newPerson(t, browser.Start(t), s, browser.Profile{})
	visitor.open(protected.Path())
	visitor.got(http.StatusForbidden, visitor.send("main form", "password", "barley"))
	visitor.Expect("#password-note", "not the password")
	visitor.check("gate-refused")
	visitor.submit("main form", "password", "sesame")
	visitor.Expect("h1", "Arrived")
}
