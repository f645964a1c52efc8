package api_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"waypost/control/internal/api"
	"waypost/control/internal/app"
	"waypost/control/internal/caller"
	"waypost/control/internal/config"
	"waypost/e2e/stack"
	"waypost/shared/fault"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

const (
	day      = 24 * time.Hour
	password = "correct horse"
	// addressHeader stands in for the middleware, which finds the client's address.
	addressHeader = "Test-Address"
)

// world is the API of one installation, with a clock that can be put forward.
type world struct {
	app      *app.App
	stores   store.Stores
	stranger stack.Client
	skew     atomic.Int64
	people   atomic.Int64
}

func bothSetups(t *testing.T, test func(*testing.T, *world), changes ...func(*config.Settings)) {
	t.Helper()
	t.Parallel()
	storetest.BothSetups(t, func(t *testing.T, stores store.Stores) { test(t, newWorld(t, stores, changes...)) })
}

func newWorld(t *testing.T, stores store.Stores, changes ...func(*config.Settings)) *world {
	t.Helper()
	settings := config.Settings{
		BaseURL: &url.URL{Scheme: "https", Host: "go.example.net"}, Anonymous: config.AnonymousAll, Signup: config.SignupOpen,
		LinkTTL: 365 * day, PollTTL: 7 * day, PollMaxOptions: 10, SessionIdle: time.Hour,
	}
	for _, change := range changes {
		change(&settings)
	}
	w := &world{app: app.New(settings, stores, slog.New(slog.DiscardHandler)), stores: stores}
	w.app.Clock = func() time.Time { return time.Now().Add(time.Duration(w.skew.Load())) }
	handler, err := api.New(w.app, "test")
	stack.Must(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		address, _ := netip.ParseAddr(r.Header.Get(addressHeader))
		r, _ = caller.Begin(r, address)
		handler.ServeHTTP(rw, r)
	}))
	t.Cleanup(server.Close)
	w.stranger = stack.Client{Base: server.URL}
	return w
}

func (w *world) pass(d time.Duration) { w.skew.Add(int64(d)) }

func (w *world) runJob(t *testing.T, name string) {
	t.Helper()
	stack.Must(t, w.app.Jobs.RunOnce(t.Context(), name))
}

// thing has the fields that the tests read from any answer.
type thing struct {
	ID, Key, URL, Title, Status, Ticket, Token, Domain, Workspace, Email, Role string

	ShortURL      string     `json:"short_url"`
	ManageToken   string     `json:"manage_token"`
	CreatedAt     time.Time  `json:"created_at"`
	ExpiresAt     *time.Time `json:"expires_at"`
	ClicksUnknown bool       `json:"clicks_unknown"`
	Clicks        int64
	Tags          []string
	Admin         bool
}

func (l thing) api() string { return "/api/v1/links/" + l.ID }

type list struct {
	Items      []thing
	NextCursor string `json:"next_cursor"`
}

// person is a user who is logged in.
type person struct {
	stack.Client
	thing
}

func (w *world) signUp(t *testing.T, ticket string) person {
	t.Helper()
	body := fmt.Sprintf(`{"email":"person%d@example.org","password":%q,"ticket":%q}`, w.people.Add(1), password, ticket)
	return w.personOf(t, w.stranger.Post(t, "/api/v1/auth/signup", body).Expect(t, 201))
}

func (w *world) personOf(t *testing.T, r stack.Response) person {
	t.Helper()
	login := stack.Decode[struct {
		Token string
		User  thing
	}](t, r)
	return person{w.stranger.As(login.Token), login.User}
}

func (w *world) logIn(t *testing.T, email, password string) stack.Response {
	t.Helper()
	return w.stranger.Post(t, "/api/v1/auth/login", fmt.Sprintf(`{"email":%q,"password":%q}`, email, password))
}

func (w *world) setupTicket(t *testing.T) string {
	t.Helper()
	link, err := w.app.Tickets.SetupLink(t.Context())
	stack.Must(t, err)
	return strings.TrimPrefix(link, "https://go.example.net/app/setup/")
}

func (w *world) admin(t *testing.T) person { t.Helper(); return w.signUp(t, w.setupTicket(t)) }

// member signs up someone whom the owner has invited to a workspace.
func (w *world) member(t *testing.T, owner person, workspace, role string) person {
	t.Helper()
	return w.signUp(t, create(t, owner.Client, "/api/v1/invitations?workspace="+workspace, `{"role":"`+role+`"}`).Ticket)
}

func apiKey(t *testing.T, maker person, workspace, scope string) stack.Client {
	t.Helper()
	return maker.As(create(t, maker.Client, "/api/v1/keys?workspace="+workspace, `{"name":"test","scopes":["`+scope+`"]}`).Key)
}

func create(t *testing.T, c stack.Client, path, body string) thing {
	t.Helper()
	return stack.Decode[thing](t, c.Post(t, path, body).Expect(t, 201))
}

func shorten(t *testing.T, c stack.Client, body string) thing {
	t.Helper()
	return create(t, c, "/api/v1/links", body)
}

// aliased is the body of a new link with the alias.
func aliased(alias string) string { return `{"url":"https://example.com/","alias":"` + alias + `"}` }

func read[T any](t *testing.T, c stack.Client, path string) T {
	t.Helper()
	return stack.Decode[T](t, c.Get(t, path).Expect(t, 200))
}

func patch(t *testing.T, c stack.Client, path, body string) thing {
	t.Helper()
	return stack.Decode[thing](t, c.Do(t, "PATCH", path, body).Expect(t, 200))
}

// refused checks that an answer is the API's error with the code and the field, and returns its message.
func refused(t *testing.T, r stack.Response, code fault.Code, field string) string {
	t.Helper()
	got := stack.Decode[fault.Error](t, r.Expect(t, code.Status()))
	if got.Code != code || got.Field != field || !strings.HasSuffix(got.Message, ".") || r.Header.Get("Content-Type") != "application/json" {
		t.Errorf("got %s as %s, want %s on %q with a sentence", r.Body, r.Header.Get("Content-Type"), code, field)
	}
	return got.Message
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%.600q does not contain %q", text, part)
	}
}

// atOnce sends n posts together, and counts the answers by status.
func atOnce(t *testing.T, n int, c stack.Client, path string, body func(i int) string) map[int]int {
	t.Helper()
	statuses := make(chan int, n)
	for i := range n {
		go func() {
			r, err := c.Try(t.Context(), "POST", path, body(i))
			if err != nil {
				t.Error(err)
			}
			statuses <- r.Status
		}()
	}
	counts := map[int]int{}
	for range n {
		counts[<-statuses]++
	}
	return counts
}
