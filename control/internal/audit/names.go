package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"waypost/control/internal/record"
	"waypost/shared/store"
)

// names looks up what entries hold only by id, each once.
type names struct {
	stores stores
	known  map[store.AuditParty]string
}

func (n names) fill(ctx context.Context, e *store.AuditEntry) (err error) {
	for _, party := range []*store.AuditParty{&e.Actor, &e.Subject} {
		if party.Name, err = n.of(ctx, *party); err != nil {
			return err
		}
	}
	for i, c := range e.Changes {
		var id string
		if c.User && json.Unmarshal(c.After, &id) == nil {
			email, err := n.of(ctx, store.AuditParty{Type: User, ID: id})
			if err != nil {
				return err
			}
			e.Changes[i].After = Value(c.Field, cmp.Or(email, id)).value
		}
	}
	return nil
}

func (n names) of(ctx context.Context, party store.AuditParty) (string, error) {
	if name, ok := n.known[party]; ok || party.Name != "" {
		return cmp.Or(party.Name, name), nil
	}
	switch party.Type {
	case User, memberType:
		user, err := n.stores.Users.Get(ctx, party.ID)
		n.known[party] = user.Email
		return user.Email, record.IgnoreNotFound(err)
	case workspaceType:
		workspace, err := n.stores.Workspaces.Get(ctx, party.ID)
		n.known[party] = workspace.Name
		return workspace.Name, record.IgnoreNotFound(err)
	}
	return "", nil
}

// MakerName says in words who a link's CreatedBy is. It is empty if that is.
func (s *Service) MakerName(ctx context.Context, id string) (string, error) {
	if id == "" {
		return "", nil
	}
	if user, err := s.stores.Users.Get(ctx, id); !errors.Is(err, store.ErrNotFound) {
		return user.Email, err
	}
	if key, err := s.stores.APIKeys.Get(ctx, id); !errors.Is(err, store.ErrNotFound) {
		return "the API key “" + key.Name + "”", err
	}
	return "an account or API key that is deleted", nil
}
