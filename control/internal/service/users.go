package service

import (
	"context"

	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/poll"
)

// Operator is whoever runs a command on the stores themselves: an administrator without an account,
// and an owner of the workspace, which may be "". No request can become this actor.
func Operator(workspace string) Actor {
	return Actor{User: &account.User{Admin: true}, Workspace: workspace, Role: account.Owner, sessionHash: "operator"}
}

// Users lists the accounts, oldest first.
func (s *Service) Users(ctx context.Context, actor Actor, p Paging) (List[account.User], error) {
	if err := actor.needAdmin(); err != nil {
		return List[account.User]{}, err
	}
	return pageOfTable(ctx, s.stores.Users, p, func(u account.User) string { return u.ID })
}

// AllWorkspaces lists every workspace, oldest first.
func (s *Service) AllWorkspaces(ctx context.Context, actor Actor, p Paging) (List[account.Workspace], error) {
	if err := actor.needAdmin(); err != nil {
		return List[account.Workspace]{}, err
	}
	return pageOfTable(ctx, s.stores.Workspaces, p, func(w account.Workspace) string { return w.ID })
}

// UserInput is an administrator's changes to an account.
type UserInput struct {
	Admin Field[bool]
	// Disabled ends the user's sessions, and stops their API keys and invitations.
	Disabled Field[bool]
	// ContentBlocked blocks, or unblocks, every link and poll in the workspaces that the user alone owns.
	ContentBlocked Field[bool]
}

// EditUser changes an account. Administrators cannot lock themselves out.
func (s *Service) EditUser(ctx context.Context, actor Actor, id string, in UserInput) (account.User, error) {
	if err := actor.needAdmin(); err != nil {
		return account.User{}, err
	}
	if id == actor.User.ID && (in.Disabled.Value || (in.Admin.Set && !in.Admin.Value)) {
		return account.User{}, fault.New(fault.Conflict, "You cannot disable or demote yourself. Ask another administrator.")
	}
	user, err := s.stores.Users.Update(ctx, id, func(u *account.User) error {
		in.Admin.applyTo(&u.Admin)
		if in.Disabled.applyTo(&u.Disabled); in.Disabled.Value {
			u.SessionEpoch++
		}
		return nil
	})
	if err != nil || !in.ContentBlocked.Set {
		return user, orNotFound(err, "user")
	}
	return user, s.blockContent(ctx, actor, id, in.ContentBlocked.Value)
}

func (s *Service) blockContent(ctx context.Context, admin Actor, userID string, blocked bool) error {
	memberships, err := s.stores.Members.All(ctx, byUser(userID))
	if err != nil {
		return err
	}
	for _, m := range memberships {
		members, err := s.stores.Members.All(ctx, byWorkspace(m.Workspace))
		if err == nil && !otherOwner(members, userID) {
			err = s.blockWorkspace(ctx, admin, m.Workspace, blocked)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) blockWorkspace(ctx context.Context, admin Actor, workspace string, blocked bool) error {
	err := s.changeEachLink(ctx, workspace, func(ctx context.Context, l link.Link) error {
		if l.Blocked == blocked {
			return nil
		}
		return s.BlockLink(ctx, admin, l.ID, blocked)
	})
	if err != nil {
		return err
	}
	return s.eachPoll(ctx, workspace, func(ctx context.Context, p poll.Poll) error { return s.BlockPoll(ctx, admin, p.ID, blocked) })
}
