package web

import (
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"waypost/control/internal/access"
	"waypost/control/internal/accounts"
	"waypost/control/internal/app"
	"waypost/control/internal/caller"
	"waypost/control/internal/config"
	"waypost/control/internal/input"
	"waypost/control/internal/links"
	"waypost/control/internal/polls"
	"waypost/control/internal/rooms"
	"waypost/control/internal/shares"
	"waypost/control/internal/webhooks"
	"waypost/control/internal/workspaces"
	"waypost/shared/account"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

// installation is a workspace with one of everything, and people who stand outside it or only view it.
type installation struct {
	app                     *app.App
	pages                   http.Handler
	patterns                []string
	workspace               string
	ids                     map[string]string // by the path segment before {id}
	owner, outsider, viewer access.Login
}

func install(t *testing.T) installation {
	t.Helper()
	return installOn(t, storetest.Standalone(t))
}

func installOn(t *testing.T, stores store.Stores) installation {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, base := t.Context(), &url.URL{Scheme: "https", Host: "short.example"}
	settings := config.Settings{BaseURL: base, Signup: config.SignupOpen, PollMaxOptions: 10, SessionIdle: day}
	features := app.New(settings, stores, slog.New(slog.DiscardHandler))
	signUp := func(name, ticket string) access.Login {
		login, err := features.Accounts.SignUp(ctx, access.Actor{}, accounts.Signup{Email: name + "@example.com", Password: "long enough", Ticket: ticket})
		check(err)
		return login
	}
	login := signUp("owner", "")
	owner, err := features.Access.Authenticate(ctx, access.Credentials{Token: login.Token})
	check(err)
	l, err := features.Links.Create(ctx, owner, links.Input{URL: input.Set("example.com")})
	check(err)
	p, err := features.Polls.Create(ctx, owner, polls.Input{Title: input.Set("Lunch?"), Options: input.Set([]string{"a", "b"})})
	check(err)
	hall, err := features.Rooms.Create(ctx, owner, rooms.Input{Title: input.Set("Week 1")}, []polls.Input{{Title: input.Set("Lunch?"), Options: input.Set([]string{"a", "b"})}})
	check(err)
	key, _, err := features.Workspaces.CreateAPIKey(ctx, owner, workspaces.APIKeyInput{Name: "key", Scopes: []account.Scope{account.Read}})
	check(err)
	_, err = features.Domains.Add(ctx, access.Operator(""), "go.example", owner.Workspace)
	check(err)
	hook, err := features.Webhooks.Create(ctx, owner, webhooks.Input{URL: input.Set("http://localhost/"), Events: input.Set(webhooks.Events()), Disabled: input.Set(true)})
	check(err)
	used, err := features.Workspaces.Invite(ctx, owner, account.Viewer, "")
	check(err)
	open, err := features.Workspaces.Invite(ctx, owner, account.Viewer, "")
	check(err)

	in := installation{app: features, workspace: owner.Workspace, owner: login, outsider: signUp("outsider", ""), viewer: signUp("viewer", used.Token), ids: map[string]string{
		"links": l.ID, "{kind}": l.ID, "polls": p.ID, "rooms": hall.ID, "{poll}": hall.Questions[0], "keys": key.ID, "invitations": open.ID, "members": owner.User.ID, "users": owner.User.ID, "reports": "1", "webhooks": hook.ID,
	}}
	template, err := features.Links.CreateUTMTemplate(ctx, owner, links.UTMTemplateInput{Name: input.Set("Ads"), Source: input.Set("ads")})
	check(err)
	in.ids["utm-templates"] = template.ID
	share, err := features.Shares.Create(ctx, owner, shares.Input{Link: l.ID})
	check(err)
	in.ids["shares"] = share.ID
	s, err := newSite(features)
	check(err)
	in.patterns = slices.Sorted(maps.Keys(s.routes))
	in.pages, err = New(features)
	check(err)
	return in
}

// request fills in a pattern with the workspace's things, and posts fields that every form would accept.
func (in installation) request(pattern, workspace, session string) *http.Request {
	method, path, _ := strings.Cut(pattern, " ")
	for kind, id := range in.ids {
		path = strings.Replace(path, kind+"/{id}", kind+"/"+id, 1)
	}
	path = strings.NewReplacer("{workspace}", workspace, "{host}", "go.example", "{kind}", "link", "{poll}", in.ids["{poll}"], "{change}", "promote", "{$}", "").Replace(path)
	const form = "url=example.org&title=Dinner&options=a%0Ab&role=viewer&count=1&form=invite&host=a.example&name=n&scopes=write&expires_in=1d"
	r := httptest.NewRequest(method, path, strings.NewReader(form))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.Header.Set("Cookie", caller.CookieName+"="+session)
	return r
}

func (in installation) answer(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	in.pages.ServeHTTP(w, r)
	return w
}

func TestEveryRouteRefusesThoseWithoutTheRight(t *testing.T) {
	in := install(t)
	for _, pattern := range in.patterns {
		expect := func(who string, r *http.Request, statuses ...int) {
			if w := in.answer(r); !slices.Contains(statuses, w.Code) && !strings.HasPrefix(w.Header().Get("Location"), "/app/login?") {
				t.Errorf("%s answers %s with %d, want %v", pattern, who, w.Code, statuses)
			}
		}
		posts := strings.HasPrefix(pattern, post)
		if posts {
			r := in.request(pattern, in.outsider.User.Workspace, in.outsider.Token)
			r.Header.Set("Sec-Fetch-Site", "cross-site")
			expect("another site", r, http.StatusForbidden)
		}
		switch {
		case strings.Contains(pattern, managePrefix):
			expect("a user without the token", in.request(pattern, "", in.outsider.Token), http.StatusNotFound)
		case strings.Contains(pattern, adminRoot):
			expect("a stranger", in.request(pattern, "", ""), http.StatusUnauthorized)
			expect("a user", in.request(pattern, "", in.outsider.Token), http.StatusForbidden)
		case strings.Contains(pattern, "{workspace}"):
			expect("a stranger", in.request(pattern, in.workspace, ""), http.StatusUnauthorized)
			expect("an outsider", in.request(pattern, in.workspace, in.outsider.Token), http.StatusNotFound)
			if strings.Contains(pattern, "{id}") || strings.Contains(pattern, "{host}") {
				expect("an outsider in their own workspace", in.request(pattern, in.outsider.User.Workspace, in.outsider.Token), http.StatusNotFound)
			}
			if viewer := in.request(pattern, in.workspace, in.viewer.Token); posts {
				expect("a viewer", viewer, http.StatusForbidden, http.StatusNotFound, http.StatusBadRequest)
			} else if strings.HasSuffix(pattern, "/new") || strings.HasSuffix(pattern, "/edit") || strings.HasSuffix(pattern, "/audit") || strings.HasSuffix(pattern, "/missed") || strings.Contains(pattern, "/webhooks") {
				expect("a viewer", viewer, http.StatusForbidden)
			} else {
				expect("a viewer", viewer, http.StatusOK, http.StatusSeeOther)
			}
		}
	}
}

func TestAFormPastTheLimitIsRefusedByName(t *testing.T) {
	r := httptest.NewRequest(post, "/create", strings.NewReader("title="+strings.Repeat("a", maxForm)))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if w := install(t).answer(r); w.Code != http.StatusRequestEntityTooLarge || !strings.Contains(w.Body.String(), "64 KiB") {
		t.Errorf("got %d:\n%s", w.Code, w.Body)
	}
}

func TestALoginLeadsOnlyToThisSitesPages(t *testing.T) {
	for next, want := range map[string]string{
		"/app/w/1/overview?country=DE": "/app/w/1/overview?country=DE",
		"/create":                      "/create",
		"https://example.com/app/x":    "/app/x",
		"//example.com":                "",
		`/\example.com`:                "",
		`/app/..\sale`:                 "/app/..%5Csale",
		"/app/%2e%2e/sale":             "",
		"/sale":                        "",
	} {
		if got := localPage(next); got != want {
			t.Errorf("%s leads to %q, want %q", next, got, want)
		}
	}
}
