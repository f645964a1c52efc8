package api_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"waypost/e2e/stack"
	"waypost/shared/account"
	"waypost/shared/poll"
	"waypost/shared/secret"
	"waypost/shared/store"
)

const newPoll = `{"title":"Lunch?","options":["Soup","Salad"],"one_vote_per":"invite","show_results":"owner"}`

// accessTable gives the status that each caller gets. What is in angle brackets is made anew, in
// the team's workspace, for each request. The outsider and the administrator are no members of
// it, the keys are its owner's, and the manage token is that of <loose...> or else of another link.
// "edge" marks what only the edge serves, to everyone; it also serves the results that are not hidden.
// The last row ends the logins that the fixtures use.
const accessTable = `
stranger outsider viewer editor owner read write token admin
401 404 403 201 201 403 201 404 404  POST /createURL?workspace=<team> {"url":"example.com"}
201 201 201 201 201 403 201 201 201  POST /api/v1/links {"url":"example.com"}
401 404 200 200 200 200 200 404 404  GET /api/v1/links?workspace=<team>
401 404 200 200 200 200 200 404 404  GET /api/v1/links/<link>
401 404 404 404 404 404 404 200 404  GET /api/v1/links/<looseLink>
401 404 403 200 200 403 200 404 404  PATCH /api/v1/links/<link> {"title":"x"}
401 404 403 403 403 403 403 404 200  PATCH /api/v1/links/<link> {"blocked":true}
401 404 404 404 404 404 404 200 404  PATCH /api/v1/links/<looseLink> {"title":"x"}
401 404 403 204 204 403 204 404 404  DELETE /api/v1/links/<link>
401 404 403 204 204 403 204 404 404  DELETE /<key>
401 404 404 404 404 404 404 204 404  DELETE /<looseKey>
401 404 403 200 200 403 200 404 404  POST /api/v1/links/<looseLink>/claim?workspace=<team> {"manage_token":"<token>"}
401 404 403 404 404 403 404 404 404  POST /api/v1/links/<link>/claim?workspace=<team> {"manage_token":""}
401 404 403 403 200 403 403 404 404  POST /api/v1/links/<link>/move {"workspace":"<otherTeam>"}
401 404 200 200 200 200 200 404 404  GET /api/v1/links/<link>/qr
401 404 200 200 200 200 200 404 404  GET /api/v1/links/<link>/stats
401 404 404 404 404 404 404 403 404  GET /api/v1/links/<looseLink>/stats
401 404 200 200 200 200 200 404 404  GET /api/v1/stats?workspace=<team>
401 404 200 200 200 200 200 404 404  GET /api/v1/clicks?workspace=<team>
401 404 403 201 201 403 201 401 404  POST /api/v1/conversions {"click_id":"<clickID>","event":"signup"}
401 404 200 200 200 200 200 404 404  GET /api/v1/links/<splitLink>/split-test
401 404 403 200 200 403 200 404 404  POST /api/v1/links/<splitLink>/split-test/keep {"variant":2}
401 404 403 201 201 403 201 404 404  POST /api/v1/shares {"link":"<link>"}
401 404 404 404 404 404 404 403 404  POST /api/v1/shares {"link":"<looseLink>"}
401 404 403 201 201 403 201 404 404  POST /api/v1/shares?workspace=<team> {"tag":"<tag>"}
401 404 200 200 200 200 200 404 404  GET /api/v1/shares?workspace=<team>
401 404 403 204 204 403 204 401 404  DELETE /api/v1/shares/<share>
401 404 200 200 200 200 200 404 404  GET /api/v1/tags?workspace=<team>
401 404 403 200 200 403 200 404 404  PATCH /api/v1/tags/<tag>?workspace=<team> {"name":"x"}
401 404 403 204 204 403 204 404 404  DELETE /api/v1/tags/<tag>?workspace=<team>
401 404 403 200 200 403 200 404 404  POST /api/v1/links/bulk?workspace=<team> {"items":[{"url":"example.com"}]}
401 404 403 200 200 403 200 404 404  PATCH /api/v1/links/bulk?workspace=<team> {"items":[{"id":"<link>","title":"x"}]}
401 404 403 200 200 403 200 404 404  POST /api/v1/links/bulk-delete?workspace=<team> {"items":[{"id":"<link>"}]}
401 404 403 200 200 403 200 404 404  POST /api/v1/links/bulk-move?workspace=<team> {"items":[{"id":"<link>","workspace":"<otherTeam>"}]}
401 404 403 201 201 403 201 404 404  POST /api/v1/utm-templates?workspace=<team> {"name":"<key>","utm_source":"x"}
401 404 200 200 200 200 200 404 404  GET /api/v1/utm-templates?workspace=<team>
401 404 403 200 200 403 200 404 404  PATCH /api/v1/utm-templates/<template> {"utm_term":"x"}
401 404 403 204 204 403 204 404 404  DELETE /api/v1/utm-templates/<template>
401 404 403 200 200 403 200 404 404  PUT /api/v1/logo?workspace=<team> <picture>
401 404 200 200 200 200 200 404 404  GET /api/v1/logo?workspace=<logoTeam>
401 404 403 204 204 403 204 404 404  DELETE /api/v1/logo?workspace=<logoTeam>
401 404 403 200 200 403 200 404 404  POST /api/v1/imports?workspace=<team>&dry_run=true [{"url":"https://example.com/"}]
401 404 200 200 200 200 200 404 404  GET /api/v1/exports/links?workspace=<team>
401 404 403 201 201 403 201 404 404  POST /api/v1/polls?workspace=<team> ` + newPoll + `
401 404 200 200 200 200 200 404 404  GET /api/v1/polls?workspace=<team>
401 404 200 200 200 200 200 404 404  GET /api/v1/polls/<poll>
401 404 404 404 404 404 404 200 404  GET /api/v1/polls/<loosePoll>
401 404 403 200 200 403 200 404 404  PATCH /api/v1/polls/<poll> {"title":"Dinner?"}
401 404 403 204 204 403 204 404 404  DELETE /api/v1/polls/<poll>
401 404 403 200 200 403 200 404 404  POST /api/v1/polls/<poll>/close
401 404 403 200 200 403 200 404 404  POST /api/v1/polls/<closedPoll>/reopen
401 404 403 200 200 403 200 404 404  POST /api/v1/polls/<poll>/reset
401 404 403 201 201 403 201 404 404  POST /api/v1/polls/<poll>/duplicate
401 404 404 404 404 404 404 201 404  POST /api/v1/polls/<loosePoll>/duplicate
401 404 200 200 200 200 200 404 404  GET /api/v1/polls/<poll>/runs
401 404 200 200 200 200 200 404 404  GET /api/v1/polls/<poll>/runs/1
401 404 200 200 200 200 200 404 404  GET /api/v1/polls/<poll>/export
401 404 403 201 201 403 201 404 404  POST /api/v1/polls/<poll>/invites {"count":1}
401 404 403 200 200 403 200 404 404  POST /api/v1/polls/<loosePoll>/claim?workspace=<team> {"manage_token":"<token>"}
401 404 200 200 200 200 200 404 404  GET /api/v1/polls/<poll>/results
401 404 200 200 200 200 200 404 404  GET /api/v1/polls/<poll>/entries
401 404 403 200 200 403 200 404 404  PATCH /api/v1/polls/<asked>/entries/<entry> {"answered":true}
401 404 403 204 204 403 204 404 404  DELETE /api/v1/polls/<asked>/entries/<entry>
401 404 403 204 204 403 204 404 404  DELETE /api/v1/polls/<cloud>/words?text=rude
401 404 403 204 204 403 204 404 404  DELETE /api/v1/polls/<quiz>/nicknames?text=rude
401 404 403 201 201 403 201 404 404  POST /api/v1/rooms?workspace=<team> ` + twoQuestions + `
401 404 200 200 200 200 200 404 404  GET /api/v1/rooms?workspace=<team>
401 404 200 200 200 200 200 404 404  GET /api/v1/rooms/<room>
401 404 404 404 404 404 404 200 404  GET /api/v1/rooms/<looseRoom>
401 404 403 200 200 403 200 404 404  PATCH /api/v1/rooms/<room> {"results_shown":true}
401 404 403 204 204 403 204 404 404  DELETE /api/v1/rooms/<room>
401 404 403 201 201 403 201 404 404  POST /api/v1/rooms/<room>/questions ` + roomQuestion + `
401 404 403 204 204 403 204 404 404  DELETE /api/v1/rooms/<room>/questions/<question>
401 404 403 201 201 403 201 404 404  POST /api/v1/rooms/<room>/duplicate
401 404 403 200 200 403 200 404 404  POST /api/v1/rooms/<room>/reset
401 404 403 200 200 403 200 404 404  POST /api/v1/rooms/<looseRoom>/claim?workspace=<team> {"manage_token":"<token>"}
401 404 200 200 200 200 200 404 404  GET /api/v1/rooms/<room>/export
401 403 403 403 403 403 403 401 204  PATCH /api/v1/admin/rooms/<room> {"blocked":true}
edge  GET /api/v1/rooms/id/events
edge  GET /api/v1/rooms/id/leaderboard
400 400 400 400 400 400 400 400 400  POST /api/v1/auth/signup {"email":"","password":""}
400 400 400 400 400 400 400 400 400  POST /api/v1/auth/login {}
404 404 404 404 404 404 404 404 404  POST /api/v1/auth/reset {"ticket":"<ticket>","password":"long enough"}
401 204 204 204 204 403 403 401 204  POST /api/v1/auth/logout
401 200 200 200 200 200 200 401 200  GET /api/v1/me
401 200 200 200 200 403 403 401 200  PATCH /api/v1/me {"time_zone":"UTC"}
401 400 400 400 400 403 403 401 400  POST /api/v1/me/password {"current_password":"wrong","new_password":"long enough"}
401 400 400 400 400 403 403 401 400  DELETE /api/v1/me {"password":"wrong"}
401 200 200 200 200 403 403 401 200  GET /api/v1/me/second-factor
401 400 400 400 400 403 403 401 400  POST /api/v1/me/second-factor {"code":"1"}
401 400 400 400 400 403 403 401 400  DELETE /api/v1/me/second-factor {"code":"1"}
401 400 400 400 400 403 403 401 400  POST /api/v1/me/second-factor/recovery-codes {"code":"1"}
401 200 200 200 200 403 403 401 200  GET /api/v1/me/logins
401 404 404 404 404 403 403 401 404  DELETE /api/v1/me/logins/none
401 200 200 200 200 403 403 401 200  GET /api/v1/me/identities
401 404 404 404 404 403 403 401 404  DELETE /api/v1/me/identities/none
401 403 403 403 403 403 403 401 409  DELETE /api/v1/admin/users/<member>/second-factor
401 403 403 403 403 403 403 401 200  GET /api/v1/admin/login-policy
401 403 403 403 403 403 403 401 409  PATCH /api/v1/admin/login-policy {"require_second_factor":true}
401 200 200 200 200 200 200 401 200  GET /api/v1/workspaces
401 201 201 201 201 403 403 401 201  POST /api/v1/workspaces {"name":"x"}
401 404 403 403 200 403 403 404 404  PATCH /api/v1/workspaces/<team> {"name":"x"}
401 404 403 403 409 403 403 404 404  DELETE /api/v1/workspaces/<team>
401 404 200 200 200 403 403 404 404  GET /api/v1/members?workspace=<team>
401 404 403 403 204 403 403 404 404  PATCH /api/v1/members/<member>?workspace=<team> {"role":"editor"}
401 404 403 403 204 403 403 404 404  DELETE /api/v1/members/<member>?workspace=<team>
401 404 403 403 201 403 403 404 404  POST /api/v1/invitations?workspace=<team> {"role":"viewer"}
401 404 403 403 200 403 403 404 404  GET /api/v1/invitations?workspace=<team>
401 404 403 403 204 403 403 401 204  DELETE /api/v1/invitations/<invitation>
401 404 404 404 404 403 403 401 404  POST /api/v1/invitations/accept {"ticket":"wpt_guess"}
401 404 403 201 201 403 403 404 404  POST /api/v1/keys?workspace=<team> {"name":"x","scopes":["write"]}
401 404 200 200 200 403 403 404 404  GET /api/v1/keys?workspace=<team>
401 404 403 403 204 403 403 401 404  DELETE /api/v1/keys/<apiKey>
401 404 403 403 201 403 403 404 404  POST /api/v1/webhooks?workspace=<team> <newWebhook>
401 404 403 403 200 403 403 404 404  GET /api/v1/webhooks?workspace=<team>
401 404 403 403 200 403 403 401 404  GET /api/v1/webhooks/<webhook>
401 404 403 403 200 403 403 401 404  PATCH /api/v1/webhooks/<webhook> {"disabled":true}
401 404 403 403 204 403 403 401 404  DELETE /api/v1/webhooks/<webhook>
401 404 403 403 200 403 403 401 404  POST /api/v1/webhooks/<webhook>/test
401 404 403 403 200 403 403 401 404  GET /api/v1/webhooks/<webhook>/deliveries
401 404 200 200 200 200 200 404 404  GET /api/v1/domains?workspace=<team>
401 403 403 403 403 403 403 401 201  POST /api/v1/domains {"host":"new.example"}
401 404 403 403 200 403 403 401 200  PATCH /api/v1/domains/<domain> {"root_url":"example.com"}
401 403 403 403 403 403 403 401 204  DELETE /api/v1/domains/<domain>
401 404 403 403 200 403 403 401 200  GET /api/v1/missed-keys?domain=<domain>
401 404 403 403 204 403 403 401 204  DELETE /api/v1/missed-keys?domain=<domain>
401 403 403 403 403 403 403 401 200  GET /api/v1/missed-keys
200 200 200 200 200 200 200 200 200  GET /api/v1/domains/check?domain=<domain>
204 204 204 204 204 204 204 204 204  POST /api/v1/reports {"key":"<key>","reason":"x"}
401 403 403 403 403 403 403 401 200  GET /api/v1/admin/reports
401 403 403 403 403 403 403 401 404  DELETE /api/v1/admin/reports/none
401 403 403 403 403 403 403 401 200  GET /api/v1/admin/lookup?url=go.example.net/<key>
401 403 403 403 403 403 403 401 204  PATCH /api/v1/admin/links/<link> {"blocked":true}
401 403 403 403 403 403 403 401 204  PATCH /api/v1/admin/polls/<poll> {"blocked":true}
401 403 403 403 403 403 403 401 200  GET /api/v1/admin/blocked-hosts
401 403 403 403 403 403 403 401 201  POST /api/v1/admin/blocked-hosts {"host":"bad.example"}
401 403 403 403 403 403 403 401 204  DELETE /api/v1/admin/blocked-hosts/bad.example
401 403 403 403 403 403 403 401 200  GET /api/v1/admin/users
401 403 403 403 403 403 403 401 200  PATCH /api/v1/admin/users/<member> {"disabled":true}
401 403 403 403 403 403 403 401 201  POST /api/v1/admin/users/<member>/reset
401 403 403 403 403 403 403 401 201  POST /api/v1/admin/invitations
401 403 403 403 403 403 403 401 200  GET /api/v1/admin/workspaces
401 403 403 403 403 403 403 401 200  GET /api/v1/admin/domains
401 403 403 403 403 403 403 401 200  GET /api/v1/admin/certificates
401 403 403 403 403 403 403 401 200  GET /api/v1/admin/jobs
401 403 403 403 403 403 403 401 404  POST /api/v1/admin/jobs/none/retry
401 404 403 403 200 403 403 404 404  GET /api/v1/audit?workspace=<team>
401 404 200 200 200 200 200 404 404  GET /api/v1/links/<link>/history
401 403 403 403 403 403 403 401 200  GET /api/v1/admin/audit
401 403 403 403 403 403 403 401 204  POST /api/v1/admin/workspaces/<spare>/handover {"email":"person1@example.org"}
409 409 409 409 409 409 409 409 409  POST /api/v1/auth/forgot {"email":"a@example.org"}
401 409 409 409 409 403 403 401 409  POST /api/v1/me/confirmation
401 404 404 404 404 403 403 401 404  POST /api/v1/me/confirmation/accept {"ticket":"<ticket>"}
401 403 403 403 403 403 403 401 200  GET /api/v1/admin/mail
401 403 403 403 403 403 403 401 409  POST /api/v1/admin/mail/test
200 200 200 200 200 200 200 200 200  GET /health
200 200 200 200 200 200 200 200 200  GET /api/v1/openapi.json
200 200 200 200 200 200 200 200 200  GET /api/v1/docs
edge  GET /key
edge  HEAD /key
edge  POST /key
edge  GET /key+
edge  POST /api/v1/polls/id/vote
edge  GET /api/v1/polls/id/events
edge  POST /api/v1/polls/id/entries
edge  POST /api/v1/polls/id/entries/entry/upvote
401 204 204 204 204 403 403 401 204  POST /api/v1/me/logins/end-others`

// unlogged matches the requests that succeed and leave no audit entry: they change no account and nothing in a workspace.
var unlogged = regexp.MustCompile(`dry_run|/auth/logout|POST /api/v1/(reports|conversions)|(PATCH|DELETE) .*<loose|<loose\w+>/duplicate`)

func (w *world) newestEntry(t *testing.T) string {
	t.Helper()
	entries, err := w.stores.Audit.Find(t.Context(), store.Where{}, "", 1)
	stack.Must(t, err)
	return entries[0].ID
}

type accessRow struct {
	statuses           []string
	method, path, body string
}

func accessRows() (callers []string, rows []accessRow) {
	lines := strings.Split(strings.TrimSpace(accessTable), "\n")
	for _, line := range lines[1:] {
		statuses, request, _ := strings.Cut(line, "  ")
		parts := strings.SplitN(request+" ", " ", 3)
		rows = append(rows, accessRow{strings.Fields(statuses), parts[0], parts[1], strings.TrimSpace(parts[2])})
	}
	return strings.Fields(lines[0]), rows
}

func TestEveryRouteAsEveryCaller(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		owner := w.signUp(t, "")
		f := fixtures{w: w, owner: owner, admin: w.admin(t), token: shorten(t, w.stranger, aliased("another")).ManageToken}
		users := map[string]person{
			"outsider": w.signUp(t, ""), "viewer": w.member(t, owner, owner.Workspace, "viewer"),
			"editor": w.member(t, owner, owner.Workspace, "editor"), "owner": owner, "admin": f.admin,
		}
		keys := map[string]stack.Client{"stranger": w.stranger, "read": apiKey(t, owner, owner.Workspace, "read"), "write": apiKey(t, owner, owner.Workspace, "write")}
		callers, rows := accessRows()
		for _, row := range slices.DeleteFunc(rows, func(r accessRow) bool { return r.statuses[0] == "edge" }) {
			var path, body string
			changed, logged := false, false
			for i, name := range callers {
				// A read or a refusal leaves the things as they are, for the next caller.
				if i == 0 || (row.method != "GET" && row.statuses[i-1][0] == '2') {
					path, body = f.fill(t, row.path), f.fill(t, row.body)
				}
				client, ok := keys[name]
				if user, loggedIn := users[name]; loggedIn {
					client = f.newSession(t, user)
				} else if !ok {
					client = w.stranger.As(f.token)
				}
				before := w.newestEntry(t)
				if got := client.Do(t, row.method, path, body); strconv.Itoa(got.Status) != row.statuses[i] {
					t.Errorf("%s %s as %s: %d, want %s: %.150s", row.method, row.path, name, got.Status, row.statuses[i], got.Body)
				}
				succeeded, grew := row.statuses[i][0] == '2', w.newestEntry(t) != before
				if grew && !succeeded {
					t.Errorf("%s %s as %s was refused, and left an audit entry", row.method, row.path, name)
				}
				changed, logged = changed || succeeded && row.method != "GET", logged || grew
			}
			if request := row.method + " " + row.path; logged != (changed && !unlogged.MatchString(request)) {
				t.Errorf("%s left an audit entry: %v", request, logged)
			}
		}
	})
}

func TestTheAccessTableHasEveryRoute(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		paths := read[struct {
			Paths map[string]map[string]json.RawMessage
		}](t, w.stranger, "/api/v1/openapi.json").Paths
		_, rows := accessRows()
		page := w.stranger.Get(t, "/api/v1/docs").Expect(t, 200).Body
		for path, operations := range paths {
			pattern := regexp.MustCompile("^" + regexp.MustCompile(`\\\{\w+\\\}`).ReplaceAllString(regexp.QuoteMeta(path), `[^/+]+`) + "$")
			for method := range operations {
				if !slices.ContainsFunc(rows, func(r accessRow) bool {
					tried, _, _ := strings.Cut(r.path, "?")
					_, isRoute := paths[tried]
					return strings.EqualFold(r.method, method) && (tried == path || !isRoute && pattern.MatchString(tried))
				}) {
					t.Errorf("the access table has no row for %s %s", method, path)
				}
			}
			contains(t, page, "<code>"+strings.ReplaceAll(path, "+", "&#43;")+"</code>")
		}
		if len(paths) < 40 {
			t.Errorf("the document has only %d paths", len(paths))
		}
	})
}

// fixtures makes what the table names in angle brackets.
type fixtures struct {
	w            *world
	owner, admin person
	// token is the manage token of the last thing made without an account.
	token string
	// entry is the id of the question in the last poll of questions.
	entry string
}

func (f *fixtures) fill(t *testing.T, text string) string {
	t.Helper()
	own := func(path, body string) thing { return create(t, f.owner.Client, "/api/v1/"+path, body) }
	loose := func(path, body string) thing {
		made := create(t, f.w.stranger, "/api/v1/"+path, body)
		f.token = made.ManageToken
		return made
	}
	// It names the test's own server, which the guard then refuses.
	newWebhook := fmt.Sprintf(`{"url":%q,"events":["link.clicked"]}`, strings.Replace(f.w.stranger.Base, "127.0.0.1", "localhost", 1))
	const oneQuestion = `{"title":"x","questions":[` + roomQuestion + `]}`
	var last hall
	makers := map[string]func() string{
		"<otherTeam>":  func() string { return own("workspaces", `{"name":"x"}`).ID },
		"<newWebhook>": func() string { return newWebhook },
		"<webhook>":    func() string { return own("webhooks", newWebhook).ID },
		"<team>":       func() string { return f.owner.Workspace },
		"<token>":      func() string { return f.token },
		"<link>":       func() string { return own("links", aliased("")).ID },
		"<splitLink>":  func() string { return own("links", splitLink).ID },
		"<clickID>":    func() string { return f.w.idOf(f.w.clickOn(own("links", splitLink))) },
		"<key>":        func() string { return own("links", aliased("")).Key },
		"<tag>":        func() string { return own("links", `{"url":"example.com","tags":["old"]}`).Tags[0] },
		"<share>":      func() string { return own("shares", `{"link":"`+own("links", aliased("")).ID+`"}`).ID },
		"<poll>":       func() string { return own("polls", newPoll).ID },
		"<room>":       func() string { last = openRoom(t, f.owner.Client, oneQuestion); return last.ID },
		"<question>":   func() string { return last.Questions[0].ID },
		"<looseRoom>":  func() string { return loose("rooms", oneQuestion).ID },
		"<looseLink>":  func() string { return loose("links", aliased("")).ID },
		"<looseKey>":   func() string { return loose("links", aliased("")).Key },
		"<loosePoll>":  func() string { return loose("polls", newPoll).ID },
		"<apiKey>":     func() string { return own("keys", `{"name":"x","scopes":["read"]}`).ID },
		"<invitation>": func() string { return own("invitations", `{"role":"viewer"}`).ID },
		"<spare>":      func() string { return own("workspaces", `{"name":"x"}`).ID },
		"<ticket>":     func() string { return own("invitations", `{"role":"viewer"}`).Ticket },
		"<member>":     func() string { return f.w.member(t, f.owner, f.owner.Workspace, "viewer").ID },
		"<cloud>":      func() string { return own("polls", `{"title":"Words?","kind":"words"}`).ID },
		"<quiz>":       func() string { return own("polls", `{"title":"Quiz?","options":["a","b"],"correct":[0]}`).ID },
		"<entry>":      func() string { return f.entry },
		"<asked>": func() string {
			p, err := f.w.stores.Polls.Get(t.Context(), own("polls", `{"title":"Ask!","kind":"questions"}`).ID)
			stack.Must(t, err)
			entry, marks, err := p.NewEntry("Why?", "key", time.Now())
			stack.Must(t, err)
			stack.Must(t, f.w.stores.Tallies.Resume(t.Context(), p.Gate(), poll.Tally{Stamp: poll.Stamp{Epoch: 1}}))
			f.w.stores.Tallies.Cast(t.Context(), []store.Batch{{Gate: p.Gate(), Votes: []*store.Vote{{Marks: marks}}}})
			f.entry = entry.ID
			return p.ID
		},
		"<picture>":  func() string { return redLogo(1, 1) },
		"<template>": func() string { return own("utm-templates", `{"name":"`+secret.NewID()+`","utm_source":"x"}`).ID },
		"<logoTeam>": func() string {
			f.owner.Do(t, "PUT", logoPath, redLogo(1, 1)).Expect(t, 200)
			return f.owner.Workspace
		},
		"<closedPoll>": func() string {
			id := own("polls", newPoll).ID
			f.owner.Post(t, "/api/v1/polls/"+id+"/close", "").Expect(t, 200)
			return id
		},
		"<domain>": func() string {
			host := secret.NewID() + ".example"
			create(t, f.admin.Client, "/api/v1/domains", fmt.Sprintf(`{"host":%q,"workspace":%q}`, host, f.owner.Workspace))
			return host
		},
	}
	return regexp.MustCompile(`<\w+>`).ReplaceAllStringFunc(text, func(name string) string { return makers[name]() })
}

// newSession logs a user in without the cost of a password, so that each request may end its own session.
func (f *fixtures) newSession(t *testing.T, p person) stack.Client {
	t.Helper()
	token := secret.NewToken("wps")
	stack.Must(t, f.w.stores.Sessions.Put(t.Context(), secret.Hash(token), account.Session{User: p.ID}, time.Hour))
	return p.As(token)
}
