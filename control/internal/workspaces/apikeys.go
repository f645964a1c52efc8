package workspaces

import (
	"context"
	"slices"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/input"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/secret"
)

const maxAPIKeys = 200

// APIKeyInput is a new API key. A zero ExpiresAt is never.
type APIKeyInput struct {
	Name      string
	Scopes    []account.Scope
	ExpiresAt time.Time
	// OfWorkspace makes a key that belongs to the workspace, and so outlives its maker's membership. That is for owners.
	OfWorkspace bool
}

// CreateAPIKey makes a key for the actor's workspace, and returns its token, which is shown once.
// A key cannot make keys, since the new one could outlast it.
func (s *Service) CreateAPIKey(ctx context.Context, actor access.Actor, in APIKeyInput) (key account.APIKey, token string, err error) {
	if err := actor.NeedLogin(); err != nil {
		return key, "", err
	}
	token = secret.NewToken(access.APIKeyPrefix)
	key = account.APIKey{ID: secret.NewID(), Hash: secret.Hash(token), Workspace: actor.Workspace, User: actor.User.ID, CreatedAt: s.Now()}
	if in.OfWorkspace {
		if err := actor.Need(account.Owner); err != nil {
			return key, "", err
		}
		key.User = ""
	}
	if key.Name, err = input.Text("name", in.Name, input.MaxName); err != nil {
		return key, "", err
	}
	key.Scopes = slices.Compact(slices.Sorted(slices.Values(in.Scopes)))
	if len(key.Scopes) == 0 || slices.ContainsFunc(key.Scopes, func(s account.Scope) bool { return s != account.Read && s != account.Write }) {
		return key, "", fault.Invalid("scopes", "Give the scopes read, write or both.").OnPages("Choose what the key may do.")
	}
	if err := actor.CheckScopes(key.Scopes); err != nil {
		return key, "", err
	}
	if key.ExpiresAt, err = (input.Expiry{At: input.Set(in.ExpiresAt)}).Resolve(time.Time{}, key.CreatedAt, time.Time{}); err != nil {
		return key, "", err
	}
	if err := record.CheckLimit(ctx, s.stores.APIKeys, record.ByWorkspace(key.Workspace), maxAPIKeys, "API keys in a workspace"); err != nil {
		return key, "", err
	}
	return key, token, audit.Logged(s.audit, s.stores.APIKeys, audit.OfAPIKey).Insert(ctx, actor, key)
}

// APIKeys lists the keys of the actor's workspace: all for an owner, and their own for others.
func (s *Service) APIKeys(ctx context.Context, actor access.Actor) ([]account.APIKey, error) {
	if err := actor.NeedLogin(); err != nil {
		return nil, err
	}
	keys, err := s.stores.APIKeys.All(ctx, record.ByWorkspace(actor.Workspace))
	return slices.DeleteFunc(keys, func(k account.APIKey) bool { return !actor.SeesAPIKey(k) }), err
}

// DeleteAPIKey revokes a key at once. Its creator and the workspace's owners may.
func (s *Service) DeleteAPIKey(ctx context.Context, actor access.Actor, id string) error {
	if err := actor.NeedLogin(); err != nil {
		return err
	}
	key, err := s.stores.APIKeys.Get(ctx, id)
	if err != nil {
		return record.OrNotFound(err, "API key")
	}
	if err := s.access.AuthorizeAPIKey(ctx, actor, key); err != nil {
		return err
	}
	return record.OrNotFound(audit.Logged(s.audit, s.stores.APIKeys, audit.OfAPIKey).Delete(ctx, actor, id), "API key")
}

// ChangeOwnKeys applies change to each key that belongs to the workspace itself. It checks no rights.
func (s *Service) ChangeOwnKeys(ctx context.Context, workspace string, change func(*account.APIKey)) error {
	keys, err := s.stores.APIKeys.All(ctx, record.ByWorkspace(workspace))
	if err != nil {
		return err
	}
	for _, key := range slices.DeleteFunc(keys, func(k account.APIKey) bool { return !k.OfWorkspace() }) {
		_, err := s.stores.APIKeys.Update(ctx, key.ID, func(k *account.APIKey) error { change(k); return nil })
		if record.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
