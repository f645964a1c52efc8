package dashboard

import (
	"net/http"
	"regexp"
	"testing"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

type record struct{ ID, Workspace, Ticket, URL string }

func post(t *testing.T, c stack.Client, path, body string) record {
	t.Helper()
	return stack.Decode[record](t, c.Post(t, path, body).Expect(t, http.StatusCreated))
}

// invite brings a member into one of an owner's workspaces.
func invite(t *testing.T, owner, member stack.Client, workspace, role string) {
	t.Helper()
	ticket := post(t, owner, "/api/v1/invitations?workspace="+workspace, `{"role":"`+role+`"}`).Ticket
	member.Post(t, "/api/v1/invitations/accept", `{"ticket":"`+ticket+`"}`).Expect(t, http.StatusOK)
}

func (p person) logIn(email string) {
	p.t.Helper()
	p.open("/app/login")
	p.submit("#credentials", "email", email, "password", stack.Password)
}

var apiWords = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:|\b[a-z]+_(url|at|in|zone|blocked)\b|API key, the scope|not with an API key`)

// offersNo fails if the page has one of the elements, or speaks as the API does.
func (p person) offersNo(selector string) {
	p.t.Helper()
	if text := p.Text("main"); p.Count(selector) > 0 || apiWords.MatchString(text) {
		p.t.Errorf("%s has %s or the API's words:\n%s", p.URL(), selector, text)
	}
}

func TestAccountPagesOfferAndClaimOnlyWhatIsSo(t *testing.T) {
	t.Parallel()
	chromium := browser.Start(t)
	stack.Each(t, stack.Options{}, func(t *testing.T, s *stack.Stack) {
		api, spammer, colleague := s.Admin(t), s.SignUp(t, "spammer@example.com"), s.SignUp(t, "colleague@example.com")
		own, team := stack.Decode[struct{ User record }](t, spammer.Get(t, "/api/v1/me")).User.Workspace, post(t, spammer, "/api/v1/workspaces", `{"name":"Team"}`).ID
		invite(t, spammer, colleague, team, "owner")
		invite(t, spammer, api, own, "owner")
		invite(t, spammer, api, team, "viewer")
		post(t, api, "/api/v1/domains", `{"host":"team.example","workspace":"`+team+`"}`)
		spam := spammer.Shorten(t, "url=www.spam.example&alias=x")
		post(t, spammer, "/api/v1/links?workspace="+team, "url=example.com&alias=shared")
		admin := newPerson(t, chromium, s, browser.Profile{})
		admin.logIn("admin@example.com")
		audit := func(name string) {
			if s.Setup == stack.Standalone {
				admin.check(name)
			}
		}

		// The only administrator, a second owner of someone's own workspace, and a viewer.
		admin.open("/app/account")
		admin.Click("#deletion summary")
		admin.offersNo("#deletion form")
		admin.Expect("#deletion", "only administrator")
		audit("account-kept")
		admin.open("/app/w/" + own + "/members")
		admin.offersNo(`form[action$="/role"], form[action$="/delete"]`)
		for _, page := range []string{"members", "domains", "keys"} {
			admin.open("/app/w/" + team + "/" + page)
			admin.offersNo(`#invite, #workspace, form[action$="/role"], form[action*="/domains/"] :is(button, input:not([type="hidden"])):enabled, option[value*="write"]`)
		}
		admin.Visit(post(t, colleague, "/api/v1/invitations?workspace="+team, `{"role":"editor"}`).URL)
		admin.offersNo("#accept")
		admin.Expect("#obstacle", "a member of this workspace already")

		// A look-up, and blocks that have other causes.
		admin.open("/app/admin")
		admin.got(http.StatusNotFound, admin.send("#look-up", "url", "bit.ly/x"))
		admin.offersNo("#found")
		admin.Expect("#url-note", "bit.ly")
		for _, host := range []string{"spam.example", "www.spam.example"} {
			post(t, api, "/api/v1/admin/blocked-hosts", `{"host":"`+host+`"}`)
		}
		api.Do(t, "PATCH", spam.API(), `{"blocked":true}`).Expect(t, http.StatusOK)
		admin.submit("#look-up", "url", spam.ShortURL)
		admin.Expect("#found", "Host blocked")
		admin.press("#found button")
		admin.Expect(`[role="status"]`, "stays blocked while it leads to a blocked host: www.spam.example")
		admin.open("/app/admin/hosts")
		admin.press(`form[action*="/www.spam.example/"] button`)
		admin.Expect(`[role="status"]`, "stays blocked")

		// An account's block, and the workspace that it leaves.
		admin.open("/app/admin/users?email=spammer@example.com")
		admin.Click("#users summary")
		admin.press(`button[formaction$="/block"]`)
		admin.Expect(".left-workspace", "colleague@example.com")
		admin.offersNo(`button[name="reset"]`)
		audit("admin-workspace-left")
		s.Client().Get(t, "/shared").Expect(t, http.StatusFound)
		admin.press(".left-workspace button")
		admin.offersNo(".left-workspace")
		stack.Eventually(t, func() error { return s.Client().Get(t, "/shared").Is(http.StatusGone) })
		admin.open("/app/w/" + team + "/domains")
		admin.Expect("main", "has blocked this domain")
	})
}
