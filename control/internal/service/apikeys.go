package service

import (
	"context"
	"slices"
	"time"

	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/secret"
)

const mostAPIKeys = 200

// APIKeyInput is a new API key. A zero ExpiresAt is never.
type APIKeyInput struct {
	Name      string
	Scopes    []account.Scope
	ExpiresAt time.Time
}

// CreateAPIKey makes a key for the actor's workspace, and returns its token, which is shown once.
// A key cannot make keys, since the new one could outlast it.
func (s *Service) CreateAPIKey(ctx context.Context, actor Actor, in APIKeyInput) (key account.APIKey, token string, err error) {
	if err := actor.needLogin(); err != nil {
		return key, "", err
	}
	token = secret.NewToken(keyPrefix)
	key = account.APIKey{ID: secret.NewID(), Hash: secret.Hash(token), Workspace: actor.Workspace, User: actor.User.ID, CreatedAt: s.now()}
	if key.Name, err = parseText("name", in.Name, longestName); err != nil {
		return key, "", err
	}
	key.Scopes = slices.Compact(slices.Sorted(slices.Values(in.Scopes)))
	if len(key.Scopes) == 0 || slices.ContainsFunc(key.Scopes, func(s account.Scope) bool { return s != account.Read && s != account.Write }) {
		return key, "", fault.Invalid("scopes", "Give the scopes read, write or both.").OnPages("Choose what the key may do.")
	}
	if slices.Contains(key.Scopes, account.Write) && !actor.Can(account.Editor) {
		return key, "", fault.New(fault.Forbidden, "A viewer's key can have only the scope read.").OnPages("A viewer's key may only read.").On("scopes")
	}
	if key.ExpiresAt, err = s.expiresAt(Expiry{At: Set(in.ExpiresAt)}, owner{workspace: key.Workspace}, key.CreatedAt, key.CreatedAt, time.Time{}); err != nil {
		return key, "", err
	}
	if err := needRoom(ctx, s.stores.APIKeys, byWorkspace(key.Workspace), mostAPIKeys, "API keys in a workspace"); err != nil {
		return key, "", err
	}
	return key, token, s.stores.APIKeys.Insert(ctx, key)
}

// APIKeys lists the keys of the actor's workspace: all for an owner, and their own for others.
func (s *Service) APIKeys(ctx context.Context, actor Actor) ([]account.APIKey, error) {
	if err := actor.needLogin(); err != nil {
		return nil, err
	}
	keys, err := s.stores.APIKeys.All(ctx, byWorkspace(actor.Workspace))
	return slices.DeleteFunc(keys, func(k account.APIKey) bool { return k.User != actor.User.ID && !actor.Can(account.Owner) }), err
}

// DeleteAPIKey ends a key at once. Its maker and the workspace's owners may.
func (s *Service) DeleteAPIKey(ctx context.Context, actor Actor, id string) error {
	if err := actor.needLogin(); err != nil {
		return err
	}
	key, err := s.stores.APIKeys.Get(ctx, id)
	if err != nil {
		return orNotFound(err, "API key")
	}
	if key.User != actor.User.ID {
		if err := s.authorize(ctx, actor, owner{workspace: key.Workspace}, account.Owner, "API key"); err != nil {
			return err
		}
	}
	return orNotFound(s.stores.APIKeys.Delete(ctx, id), "API key")
}
