package api_test

import (
	"strings"
	"testing"

	"waypost/deploy/local"
	"waypost/deploy/local/enginetest"
	"waypost/e2e/stack"
	"waypost/shared/fault"
	"waypost/shared/store/storetest"
)

func TestWhatIsNoRouteGetsTheErrorShape(t *testing.T) {
	w := newWorld(t, storetest.Standalone(t))
	for _, method := range []string{"GET", "POST", "DELETE"} {
		refused(t, w.stranger.Do(t, method, "/api/v1/nothing", ""), fault.NotFound, "")
	}
	refused(t, w.stranger.Get(t, "/api/v1/links/%ff"), fault.NotFound, "")
	for request, allowed := range map[string]string{"GET /createURL": "POST", "DELETE /createURL": "POST", "PUT /api/v1/links/x": "GET, HEAD, PATCH, DELETE"} {
		method, path, _ := strings.Cut(request, " ")
		r := w.stranger.Do(t, method, path, "")
		refused(t, r, fault.WrongMethod, "")
		equal(t, "Allow of "+path, r.Header.Get("Allow"), allowed)
	}
	for _, header := range []string{"Bearer nonsense", "Bearer wpk_unknown", "wpk_bare"} {
		refused(t, w.stranger.With("Authorization", header).Post(t, "/createURL", aliased("")), fault.Unauthorized, "")
	}
	page := w.stranger.With("Accept", "text/html,*/*").Post(t, "/createURL", "url=ftp://example.com").Expect(t, 400)
	contains(t, page.Header.Get("Content-Type"), "text/html")
	contains(t, page.Body, "Only http and https")
}

func TestOnlyThePollAPIAnswersOtherOrigins(t *testing.T) {
	foreign := newWorld(t, storetest.Standalone(t)).stranger.With("Origin", "https://other.example")
	for path, status := range map[string]int{"/api/v1/polls": 204, "/api/v1/polls/abc/close": 204, "/api/v1/links": 405} {
		r := foreign.Do(t, "OPTIONS", path, "").Expect(t, status)
		equal(t, "CORS of "+path, r.Header.Get("Access-Control-Allow-Origin") == "*", status == 204)
		equal(t, "credentials", r.Header.Get("Access-Control-Allow-Credentials"), "")
	}
	equal(t, "CORS of an error", foreign.Post(t, "/api/v1/polls", "{}").Expect(t, 400).Header.Get("Access-Control-Allow-Origin"), "*")
}

func TestLinksAreManagedWhileClickHouseIsAway(t *testing.T) {
	t.Parallel()
	engines, clickHouse := storetest.Engines(t), enginetest.Start(t, local.StartClickHouse)
	engines.ClickHouseURL = clickHouse.URL
	owner := newWorld(t, storetest.Cluster(t, engines)).signUp(t, "")
	stack.Must(t, clickHouse.Kill())

	made := shorten(t, owner.Client, aliased("a"))
	equal(t, "clicks_unknown of an edit", patch(t, owner.Client, made.api(), `{"title":"x"}`).ClicksUnknown, true)
	equal(t, "clicks_unknown in a list", read[list](t, owner.Client, "/api/v1/links").Items[0].ClicksUnknown, true)
	away := owner.Get(t, "/api/v1/stats")
	equal(t, "the message", refused(t, away, fault.Unavailable, ""), fault.Away(nil).Message)
	equal(t, "Retry-After", away.Header.Get("Retry-After"), "1")
}

func TestAnEditThatCannotBeAnnouncedChangesNothing(t *testing.T) {
	t.Parallel()
	engines, cache := storetest.Engines(t), enginetest.Start(t, local.StartRedis)
	engines.CacheURL = cache.URL
	owner := newWorld(t, storetest.Cluster(t, engines)).signUp(t, "")
	made := shorten(t, owner.Client, aliased("a"))
	stack.Must(t, cache.Kill())

	refused(t, owner.Do(t, "PATCH", made.api(), `{"url":"example.org"}`), fault.Unavailable, "")
	refused(t, owner.Do(t, "DELETE", made.api(), ""), fault.Unavailable, "")
	equal(t, "the destination", read[thing](t, owner.Client, made.api()).URL, made.URL)
	shorten(t, owner.Client, aliased("b"))
}

func TestValidationErrorsAreWordedByTheAPI(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.Standalone(t))
	for _, c := range []struct{ path, body, field, want string }{
		{"/api/v1/auth/login", `{"email":"a@example.org"}`, "password", "The field password is required."},
		{"/api/v1/links", `{"url":"example.com","variants":[{"weight":1}]}`, "variants[0].url", "The field variants[0].url is required."},
		{"/api/v1/links", `{"url":"example.com","titel":"x"}`, "titel", `There is no field "titel".`},
		{"/api/v1/links", `{"url":"example.com","expires_at":"tomorrow"}`, "expires_at", "Write a time as RFC 3339"},
		// huma accepts this time once it is unescaped, and encoding/json does not unescape it.
		{"/api/v1/links", `{"url":"example.com","expires_at":"\u0032030-01-31T12:00:00Z"}`, "", "Write a time as RFC 3339"},
		{"/api/v1/links", `{"url":7}`, "url", "The value of url does not fit: expected string."},
		{"/api/v1/links", `[]`, "", "The body must be a JSON object"},
	} {
		contains(t, refused(t, w.stranger.Post(t, c.path, c.body), fault.InvalidRequest, c.field), c.want)
	}
}
