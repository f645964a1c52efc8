// Package demo fills empty stores with made-up links, polls and clicks, so that the dashboard has something to show.
package demo

import (
	"context"
	"crypto/rand"
	"errors"
	mathrand "math/rand/v2"
	"strings"
	"time"

	"waypost/shared/account"
	"waypost/shared/link"
	"waypost/shared/secret"
	"waypost/shared/store"
)

const day = 24 * time.Hour

// Login opens the demo's account.
type Login struct {
	Email, Password string
	// Key is an API key that may read and write.
	Key string
	// Shared is the path of a shared page, which needs no login.
	Shared string
}

// filler makes up one workspace.
type filler struct {
	stores    store.Stores
	workspace string
	now       time.Time
	// dice has a fixed seed, so that every demo looks much the same. Secrets do not come from it.
	dice *mathrand.Rand
}

// Fill creates an administrator with a random password, and a workspace whose history ends at now.
func Fill(ctx context.Context, stores store.Stores, now time.Time) (Login, error) {
	f := filler{stores: stores, workspace: secret.NewID(), now: link.Stored(now), dice: mathrand.New(mathrand.NewPCG(1, 2))}
	login := Login{Email: "demo@example.com", Password: strings.ToLower(rand.Text()[:16]), Key: secret.NewToken("wpk")}
	if err := f.account(ctx, login); err != nil {
		return Login{}, err
	}
	if err := f.links(ctx, login.Password); err != nil {
		return Login{}, err
	}
	shared, err := f.share(ctx)
	if login.Shared = shared; err != nil {
		return Login{}, err
	}
	if err := f.room(ctx); err != nil {
		return Login{}, err
	}
	return login, f.polls(ctx)
}

func (f *filler) daysAgo(days int) time.Time { return f.now.Add(-time.Duration(days) * day) }

func (f *filler) account(ctx context.Context, login Login) error {
	hash, err := secret.NewPasswords(1).Hash(ctx, login.Password)
	if err != nil {
		return err
	}
	user, since := secret.NewID(), f.daysAgo(70)
	return errors.Join(
		f.stores.Users.Insert(ctx, account.User{ID: user, Email: login.Email, PasswordHash: hash, Workspace: f.workspace, Admin: true, CreatedAt: since}),
		f.stores.Workspaces.Insert(ctx, account.Workspace{ID: f.workspace, Name: "Demo (made-up data)", CreatedAt: since}),
		f.stores.Members.Insert(ctx, account.Member{Workspace: f.workspace, User: user, Role: account.Owner, CreatedAt: since}),
		f.stores.APIKeys.Insert(ctx, account.APIKey{
			ID: secret.NewID(), Hash: secret.Hash(login.Key), Workspace: f.workspace, User: user,
			Name: "Command line", Scopes: []account.Scope{account.Read, account.Write}, CreatedAt: since,
		}),
	)
}

// share is a value and how often it comes up among its kind.
type share[T any] struct {
	weight int
	value  T
}

func draw[T any](dice *mathrand.Rand, shares []share[T]) T {
	total := 0
	for _, s := range shares {
		total += s.weight
	}
	i := 0
	for left := dice.IntN(total); left >= shares[i].weight; i++ {
		left -= shares[i].weight
	}
	return shares[i].value
}
