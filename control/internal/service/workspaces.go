package service

import (
	"context"
	"errors"

	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/secret"
	"waypost/shared/store"
)

const mostWorkspaces = 100

// Workspace is a workspace as one member sees it.
type Workspace struct {
	account.Workspace
	Role account.Role
	// Own says that it came with the user's account, and is their default.
	Own bool
}

// Workspaces lists the actor's workspaces, their own first. An API key has only the one that it acts in.
func (s *Service) Workspaces(ctx context.Context, actor Actor) ([]Workspace, error) {
	if err := actor.need(account.Viewer); err != nil {
		return nil, err
	}
	members := []account.Member{{Workspace: actor.Workspace, Role: actor.Role}}
	if actor.LoggedIn() {
		var err error
		if members, err = s.stores.Members.All(ctx, byUser(actor.User.ID)); err != nil {
			return nil, err
		}
	}
	var own, others []Workspace
	for _, m := range members {
		switch w, err := s.stores.Workspaces.Get(ctx, m.Workspace); {
		case errors.Is(err, store.ErrNotFound): // being deleted
		case err != nil:
			return nil, err
		case w.ID == actor.User.Workspace:
			own = append(own, Workspace{Workspace: w, Role: m.Role, Own: true})
		default:
			others = append(others, Workspace{Workspace: w, Role: m.Role})
		}
	}
	return append(own, others...), nil
}

// CreateWorkspace makes a workspace that the actor owns.
func (s *Service) CreateWorkspace(ctx context.Context, actor Actor, name string) (_ Workspace, err error) {
	if err := actor.needLogin(); err != nil {
		return Workspace{}, err
	}
	w := account.Workspace{ID: secret.NewID(), CreatedAt: s.now()}
	if w.Name, err = parseText("name", name, longestName); err != nil {
		return Workspace{}, err
	}
	if err := s.needRoomForWorkspace(ctx, actor.User.ID); err != nil {
		return Workspace{}, err
	}
	return Workspace{Workspace: w, Role: account.Owner}, s.createWorkspace(ctx, w, actor.User.ID)
}

func (s *Service) needRoomForWorkspace(ctx context.Context, userID string) error {
	return needRoom(ctx, s.stores.Members, byUser(userID), mostWorkspaces, "workspaces for one account")
}

func (s *Service) createWorkspace(ctx context.Context, w account.Workspace, ownerID string) error {
	if err := s.stores.Workspaces.Insert(ctx, w); err != nil {
		return err
	}
	return s.stores.Members.Insert(ctx, account.Member{Workspace: w.ID, User: ownerID, Role: account.Owner, CreatedAt: w.CreatedAt})
}

// RenameWorkspace renames a workspace that the actor owns.
func (s *Service) RenameWorkspace(ctx context.Context, actor Actor, id, name string) (Workspace, error) {
	if err := s.authorize(ctx, actor, owner{workspace: id}, account.Owner, "workspace"); err != nil {
		return Workspace{}, err
	}
	w, err := s.stores.Workspaces.Update(ctx, id, func(w *account.Workspace) (err error) {
		w.Name, err = parseText("name", name, longestName)
		return err
	})
	return Workspace{Workspace: w, Role: account.Owner, Own: id == actor.User.Workspace}, orNotFound(err, "workspace")
}

// DeleteWorkspace deletes a workspace that the actor owns, with all that is in it.
func (s *Service) DeleteWorkspace(ctx context.Context, actor Actor, id string) error {
	if err := s.authorize(ctx, actor, owner{workspace: id}, account.Owner, "workspace"); err != nil {
		return err
	}
	switch holder, err := s.holderOf(ctx, id); {
	case err != nil:
		return err
	case holder != "":
		return fault.New(fault.Conflict, "This workspace came with an account, and is deleted only with it.")
	}
	return s.eraseWorkspace(ctx, id, actor.User.ID)
}

// holderOf returns the id of the user whose own workspace this is, or "".
func (s *Service) holderOf(ctx context.Context, workspace string) (string, error) {
	users, err := s.stores.Users.Find(ctx, byWorkspace(workspace), "", 1)
	if err != nil || len(users) == 0 {
		return "", err
	}
	return users[0].ID, nil
}
