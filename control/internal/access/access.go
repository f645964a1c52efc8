// Package access finds out who is behind a request, and decides what they may do. Every operation of
// a feature package takes the Actor who asks, and checks it with this package before it acts.
package access

import (
	"context"
	"errors"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"waypost/control/internal/batch"
	"waypost/control/internal/config"
	"waypost/control/internal/paging"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// Service authenticates and authorizes actors.
type Service struct {
	*config.Settings
	stores    stores
	passwords *secret.Passwords
	// guessing is a semaphore for the password checks that count against the rate limits.
	guessing chan struct{}
	// keyReads lets concurrent requests with one API key share the reads of its records.
	keyReads *batch.Group[string, keyRecords]
	policy   atomic.Pointer[cachedPolicy]
}

type stores struct {
	Users    store.Table[account.User]
	Members  store.Table[account.Member]
	APIKeys  store.Table[account.APIKey]
	Sessions store.Sessions
	Limits   store.Limits
	Policy   store.Table[account.LoginPolicy]
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores) *Service {
	own := stores{all.Users, all.Members, all.APIKeys, all.Sessions, all.Limits, all.LoginPolicy}
	s := &Service{Settings: settings, stores: own, passwords: secret.NewPasswords(min(runtime.GOMAXPROCS(0), 4)), guessing: make(chan struct{}, guessesAtOnce)}
	s.keyReads = batch.NewGroup(s.readKey)
	return s
}

// The prefix of a token tells its kind.
const (
	managePrefix  = "wpm"
	sessionPrefix = "wps"
	APIKeyPrefix  = "wpk"
)

// Credentials are what a request says about who sent it.
type Credentials struct {
	Address   netip.Addr
	UserAgent string
	// Token is a session token, an API key, a manage token, or empty for an anonymous caller.
	Token string
	// Workspace picks one of the user's workspaces in place of their own.
	Workspace string
	// AllowSetup admits a login that has to set up a second factor. The caller keeps it to that, by Actor.MustSetUp.
	AllowSetup bool
}

// Authenticate finds out who is behind the credentials. It reads the user and the
// membership on every call, so a revoked right ends at once, for API keys too.
func (s *Service) Authenticate(ctx context.Context, c Credentials) (Actor, error) {
	anonymous := Actor{Address: c.Address, UserAgent: c.UserAgent}
	actor := anonymous
	var err error
	switch prefix, _, _ := strings.Cut(c.Token, "_"); {
	case c.Token == "":
	case prefix == managePrefix:
		actor.manageToken = c.Token
	case prefix == sessionPrefix:
		err = s.bySession(ctx, &actor, secret.Hash(c.Token))
	case prefix == APIKeyPrefix:
		err = s.byAPIKey(ctx, &actor, secret.Hash(c.Token))
	default:
		err = store.ErrNotFound
	}
	if errors.Is(err, store.ErrNotFound) {
		err = fault.New(fault.Unauthorized, "This token is unknown or has ended. Log in again, or use another API key.")
	}
	if err == nil && !c.AllowSetup {
		err = actor.NeedSecondFactor()
	}
	if err == nil && c.Workspace != "" {
		actor, err = s.inWorkspace(ctx, actor, c.Workspace, "workspace")
	}
	if err != nil {
		return anonymous, err
	}
	return actor, nil
}

func (s *Service) byAPIKey(ctx context.Context, actor *Actor, hash string) error {
	r, err := s.keyReads.Do(ctx, hash, hash)
	if err != nil {
		return err
	}
	if r.user.Disabled || r.key.Blocked() || r.key.Expired(s.Now()) {
		return store.ErrNotFound
	}
	actor.User, actor.Key, actor.Workspace, actor.Role = &r.user, &r.key, r.key.Workspace, account.Viewer
	if slices.Contains(r.key.Scopes, account.Write) && r.member.Role != account.Viewer {
		actor.Role = account.Editor
	}
	return nil
}

// keyRecords is an API key with its creator's account and membership.
type keyRecords struct {
	key    account.APIKey
	user   account.User
	member account.Member
}

// readKey answers a batch of requests, which all have the same hash.
func (s *Service) readKey(ctx context.Context, hashes []string) (_ []keyRecords, err error) {
	var r keyRecords
	if r.key, err = s.stores.APIKeys.GetUnique(ctx, hashes[0]); err != nil {
		return nil, err
	}
	if r.key.OfWorkspace() {
		r.user, r.member.Role = account.User{ID: r.key.ID, CreatedAt: r.key.CreatedAt}, account.Editor
	} else if r.user, err = s.stores.Users.Get(ctx, r.key.User); err == nil {
		r.member, err = s.stores.Members.Get(ctx, account.MemberID(r.key.Workspace, r.key.User))
	}
	return slices.Repeat([]keyRecords{r}, len(hashes)), err
}

// HasAdmin reports whether there is an enabled administrator whose id is not except.
func (s *Service) HasAdmin(ctx context.Context, except string) (bool, error) {
	return s.AnyAdmin(ctx, func(admin account.User) (bool, error) { return admin.ID != except, nil })
}

// AnyAdmin reports whether an enabled administrator fits. It reads the oldest accounts first, which nearly always include one.
func (s *Service) AnyAdmin(ctx context.Context, fits func(account.User) (bool, error)) (bool, error) {
	for after := ""; ; {
		users, err := s.stores.Users.Find(ctx, store.Where{}, after, paging.MaxSize)
		if err != nil || len(users) == 0 {
			return false, err
		}
		after = users[len(users)-1].ID
		for _, admin := range slices.DeleteFunc(users, func(u account.User) bool { return !u.Administers() }) {
			if found, err := fits(admin); found || err != nil {
				return found, err
			}
		}
	}
}
