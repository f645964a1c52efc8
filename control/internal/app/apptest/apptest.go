// Package apptest is the fixture of the feature packages' tests: an installation on SQLite with a clock
// that the test moves. The suites of package api run the same features in both set-ups.
package apptest

import (
	"log/slog"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/accounts"
	"waypost/control/internal/app"
	"waypost/control/internal/config"
	"waypost/control/internal/input"
	"waypost/control/internal/links"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/secret"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

// Day is 24 hours.
const Day = 24 * time.Hour

// Site is one installation at https://short.example. A test may change its settings before it uses them.
type Site struct {
	*app.App
	Stores  store.Stores
	t       *testing.T
	elapsed atomic.Int64
}

// New returns an empty installation that is open to everyone, and marks the test as parallel.
func New(t *testing.T) *Site {
	t.Helper()
	t.Parallel()
	s := &Site{Stores: storetest.Standalone(t), t: t}
	s.App = app.New(config.Settings{
		BaseURL: &url.URL{Scheme: "https", Host: "short.example"}, Anonymous: config.AnonymousAll, Signup: config.SignupOpen,
		LinkTTL: 365 * Day, PollTTL: 7 * Day, PollMaxOptions: 10, SessionIdle: time.Hour,
	}, s.Stores, slog.New(slog.DiscardHandler))
	start := time.Now()
	s.Clock = func() time.Time { return start.Add(time.Duration(s.elapsed.Load())) }
	return s
}

// Pass moves the clock forward. It stands still otherwise.
func (s *Site) Pass(d time.Duration) { s.elapsed.Add(int64(d)) }

// User returns a new user, logged in and in their own workspace. It has no password, which would take long to hash.
func (s *Site) User() access.Actor {
	s.t.Helper()
	user := account.User{ID: secret.NewID(), Workspace: secret.NewID(), CreatedAt: s.Now()}
	user.Email = input.NormalizeEmail(user.ID + "@example.org")
	s.Must(s.Workspaces.Insert(s.t.Context(), account.Workspace{ID: user.Workspace, Name: user.Email}, user.ID))
	s.Must(s.Stores.Users.Insert(s.t.Context(), user))
	return s.In(access.Actor{User: &user}, user.Workspace)
}

// Admin returns a new administrator.
func (s *Site) Admin() access.Actor {
	s.t.Helper()
	user := s.User()
	_, err := s.Accounts.Edit(s.t.Context(), access.Operator(""), user.User.ID, accounts.Input{Admin: input.Set(true)})
	s.Must(err)
	return s.In(user, user.Workspace)
}

// Team returns the owner of a new workspace that is nobody's own.
func (s *Site) Team() access.Actor {
	s.t.Helper()
	user := s.User()
	team, err := s.Workspaces.Create(s.t.Context(), user, "Team")
	s.Must(err)
	return s.In(user, team.ID)
}

// Member returns a new user who has the role in the workspace of owner.
func (s *Site) Member(owner access.Actor, role account.Role) access.Actor {
	s.t.Helper()
	user := s.User()
	s.Must(s.Workspaces.Join(s.t.Context(), account.Ticket{Workspace: owner.Workspace, Role: role}, user.User.ID))
	return s.In(user, owner.Workspace)
}

// In logs a user in again, with the rights that they have now, and acts in the workspace.
func (s *Site) In(user access.Actor, workspace string) access.Actor {
	s.t.Helper()
	stored, err := s.Stores.Users.Get(s.t.Context(), user.User.ID)
	s.Must(err)
	login, err := s.Access.StartSession(s.t.Context(), access.Actor{}, stored, account.ByPassword, func() error { return nil })
	s.Must(err)
	actor, err := s.Access.Authenticate(s.t.Context(), access.Credentials{Token: login.Token, Workspace: workspace})
	s.Must(err)
	return actor
}

// Link returns a new link to https://example.com/. An empty alias gives a generated key.
func (s *Site) Link(actor access.Actor, alias string) links.Link {
	s.t.Helper()
	l, err := s.Links.Create(s.t.Context(), actor, links.Input{URL: input.Set("https://example.com/"), Alias: alias})
	s.Must(err)
	return l
}

// Must ends the test on an error.
func (s *Site) Must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// Expect fails the test unless err has the code. The empty code stands for no error.
func (s *Site) Expect(what string, err error, code fault.Code) {
	s.t.Helper()
	if code == "" && err != nil || code != "" && !fault.Is(err, code) {
		s.t.Errorf("%s: got the error %v, want %q", what, err, code)
	}
}

// Err returns the error of a call that also returns a value.
func Err[T any](_ T, err error) error { return err }
