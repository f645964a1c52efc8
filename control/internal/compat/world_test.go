package compat_test

import (
	"flag"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/app"
	"waypost/control/internal/caller"
	"waypost/control/internal/compat"
	"waypost/control/internal/config"
	"waypost/control/internal/input"
	"waypost/control/internal/links"
	"waypost/control/internal/workspaces"
	"waypost/e2e/stack"
	"waypost/shared/account"
	"waypost/shared/click"
	"waypost/shared/secret"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line, parsed later, may choose another
	os.Exit(m.Run())
}

// start is where the clock of a world begins.
var start = time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)

// world is one installation at https://sho.example. Its clock stands still between the links that a test adds.
type world struct {
	app     *app.App
	stores  store.Stores
	client  stack.Client
	elapsed atomic.Int64
}

func newWorld(t *testing.T, stores store.Stores, apis ...string) *world {
	t.Helper()
	w := &world{stores: stores, app: app.New(config.Settings{
		BaseURL: &url.URL{Scheme: "https", Host: "sho.example"}, Anonymous: config.AnonymousAll, LinkTTL: 365 * 24 * time.Hour, SessionIdle: time.Hour, Compat: apis,
		RootURL: "https://example.com/home", NotFoundURL: "https://example.com/lost", Schemes: []string{"mailto"},
	}, stores, slog.New(slog.DiscardHandler))}
	w.app.Clock = func() time.Time { return start.Add(time.Duration(w.elapsed.Load())) }
	handler, err := compat.New(w.app, "test", http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) { rw.WriteHeader(http.StatusTeapot) }))
	stack.Must(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		r, _ = caller.Begin(r, netip.MustParseAddr("192.0.2.1"))
		handler.ServeHTTP(rw, r)
	}))
	t.Cleanup(server.Close)
	w.client = stack.Client{Base: server.URL}
	return w
}

// team is a workspace with its owner.
type team struct {
	*world
	owner                 access.Actor
	session, key, readKey string
	// shlink calls with the key that may write.
	shlink stack.Client
}

func (w *world) team(t *testing.T) *team {
	t.Helper()
	ctx, m := t.Context(), &team{world: w}
	user := account.User{ID: secret.NewID(), Workspace: secret.NewID(), CreatedAt: start}
	user.Email = input.NormalizeEmail(user.ID + "@example.org")
	stack.Must(t, w.app.Workspaces.Insert(ctx, account.Workspace{ID: user.Workspace, Name: user.Email}, user.ID))
	stack.Must(t, w.stores.Users.Insert(ctx, user))
	login, err := w.app.Access.StartSession(ctx, access.Actor{}, user, account.ByPassword, func() error { return nil })
	stack.Must(t, err)
	m.session = login.Token
	m.owner, err = w.app.Access.Authenticate(ctx, access.Credentials{Token: login.Token})
	stack.Must(t, err)
	for scope, token := range map[account.Scope]*string{account.Write: &m.key, account.Read: &m.readKey} {
		_, *token, err = w.app.Workspaces.CreateAPIKey(ctx, m.owner, workspaces.APIKeyInput{Name: "script", Scopes: []account.Scope{scope}})
		stack.Must(t, err)
	}
	m.shlink = w.client.With("X-Api-Key", m.key)
	return m
}

// add makes a link, and puts the clock forward by a minute.
func (m *team) add(t *testing.T, alias, destination, title string, tags ...string) links.Link {
	t.Helper()
	l, err := m.app.Links.Create(t.Context(), m.owner, links.Input{Alias: alias, URL: input.Set(destination), Title: input.Set(title), Tags: input.Set(tags)})
	stack.Must(t, err)
	m.elapsed.Add(int64(time.Minute))
	return l
}

// visit stores clicks of a link, a second apart from start on.
func (m *team) visit(t *testing.T, l links.Link, people, bots int) {
	t.Helper()
	batch := click.Batch{ID: secret.NewID()}
	for i := range people + bots {
		c := click.Click{
			UnixMilli: start.UnixMilli() + int64(i)*1000 + 500, Workspace: l.Workspace, Link: l.ID, Domain: l.Domain,
			Browser: "Firefox", System: "Linux", Device: "desktop", Country: "DE", City: "Bonn", Referrer: "news.example", Language: "de",
		}
		if i >= people {
			c.Bot, c.Browser, c.Device, c.Country, c.Referrer = true, "curl", "bot", click.Unknown, click.Unknown
		}
		batch.Clicks = append(batch.Clicks, c)
	}
	stack.Must(t, m.stores.Analytics.Add(t.Context(), batch))
}

func (m *team) addDomain(t *testing.T, host string) {
	t.Helper()
	_, err := m.app.Domains.Add(t.Context(), access.Operator(m.owner.Workspace), host, "")
	stack.Must(t, err)
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// TestBothAPIs shares one installation of each set-up. Each part has a workspace of its own, and starts the clock again.
func TestBothAPIs(t *testing.T) {
	t.Parallel()
	storetest.BothSetups(t, func(t *testing.T, stores store.Stores) {
		w := newWorld(t, stores, "shlink", "yourls")
		for name, test := range map[string]func(*testing.T, *team){
			"YOURLS answers field for field":                            testYOURLSAnswers,
			"YOURLS has four formats":                                   testYOURLSFormats,
			"YOURLS reads requests as PHP does":                         testYOURLSRequests,
			"Shlink creates and edits":                                  testShlinkCreation,
			"Shlink refuses with problem details":                       testShlinkProblems,
			"Shlink pages, orders and filters":                          testShlinkLists,
			"Shlink lists visits":                                       testShlinkVisits,
			"a stand-in user agent reads as the real one":               testStandInAgents,
			"Shlink's rules are Waypost's":                              testShlinkRules,
			"a key has its own rights and no others":                    testRights,
			"scripts reach deep keys, other schemes and shared domains": testAddresses,
			"a script has a default domain and lifetime":                testDefaults,
		} {
			w.elapsed.Store(0)
			t.Run(name, func(t *testing.T) { test(t, w.team(t)) })
		}
	})
}

func TestOnlyTheNamedAPIsAreAnswered(t *testing.T) {
	t.Parallel()
	stores := storetest.Standalone(t)
	for api, answered := range map[string]string{"shlink": "/rest/health", "yourls": "/yourls-api.php"} {
		w := newWorld(t, stores, api)
		for _, path := range []string{"/rest/health", "/yourls-api.php", "/rest", "/restaurant", "/rest/other"} {
			equal(t, api+" answers "+path, w.client.Get(t, path).Status != http.StatusTeapot, path == answered)
		}
	}
}
