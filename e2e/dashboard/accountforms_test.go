package dashboard

import (
	"fmt"
	"net/http"
	"testing"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

func TestAccountFormsActOnce(t *testing.T) {
	t.Parallel()
	chromium := browser.Start(t)
	stack.Each(t, stack.Options{}, func(t *testing.T, s *stack.Stack) {
		admin := s.Admin(t)
		var p person
		for i, c := range []struct {
			profile browser.Profile
			address string
		}{
			{browser.Profile{NoScript: true}, s.URL + "/app/signup"},
			{browser.Profile{NoScript: s.Setup == stack.Cluster}, post(t, admin, "/api/v1/admin/invitations", "").URL},
			{browser.Profile{}, s.URL + "/app/signup"},
		} {
			email := fmt.Sprintf("person%d@example.com", i)
			p = newPerson(t, chromium, s, c.profile)
			p.Visit(c.address)
			p.fill("#credentials", "email", email, "password", stack.Password)
			p.got(http.StatusOK, p.DoubleTap("#credentials button"))
			p.Expect(".switcher", email)
		}

		p.Show(browser.Phone, browser.Light)
		workspace := browser.Eval[string](p.Tab, `location.pathname.split("/")[3]`)
		root := s.URL + "/app/w/" + workspace
		for _, c := range []struct {
			page, form, made string
			fields           []string
		}{
			{"/keys", "#new-key", "#keys > li", []string{"name", "Newsletter"}},
			{"/members", "#invite", `form[action$="/revoke"]`, nil},
		} {
			p.Visit(root + c.page)
			p.submit(c.form, c.fields...)
			p.ExpectInView("#secret input")
			p.got(http.StatusOK, p.Reload())
			if made := p.Count(c.made); made != 1 {
				t.Errorf("%s has %d after a reload, want 1", c.page, made)
			}
		}
	})
}
