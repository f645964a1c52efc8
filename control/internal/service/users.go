package service

import (
	"context"
	"errors"
	"slices"

	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/store"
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
	// Disabled ends the user's sessions and tickets, and stops their API keys.
	Disabled Field[bool]
	// ContentBlocked blocks the links, polls and domains of the user's own workspace and of those that
	// they own with nobody in good standing, or lifts that block. Blocks with other causes stay.
	ContentBlocked Field[bool]
	// BlockWorkspaces names further workspaces of the user to block with them.
	BlockWorkspaces []string
	// LiftDirectBlocks makes an unblock lift the direct blocks in the same workspaces too.
	LiftDirectBlocks bool
}

// EditedUser is an account after a change.
type EditedUser struct {
	account.User
	// Left is what a block of its content has left alone.
	Left []LeftWorkspace
	// StillBlocked is how many links and polls an unblock has left blocked, for other causes.
	StillBlocked int64
}

// EditUser changes an account. Administrators cannot lock themselves out.
func (s *Service) EditUser(ctx context.Context, actor Actor, id string, in UserInput) (edited EditedUser, err error) {
	if err := s.checkUserInput(ctx, actor, id, in); err != nil {
		return edited, err
	}
	if edited.User, err = s.changeRights(ctx, id, in.Admin, in.Disabled); err != nil {
		return edited, err
	}
	if in.ContentBlocked.Value {
		edited.User, err = s.blockContent(ctx, edited.User, in.BlockWorkspaces)
	} else if in.ContentBlocked.Set {
		edited.User, edited.StillBlocked, err = s.unblockContent(ctx, edited.User, in.LiftDirectBlocks)
	}
	if err != nil {
		return edited, err
	}
	edited.Left, err = s.WorkspacesLeft(ctx, actor, edited.User)
	return edited, err
}

func (s *Service) checkUserInput(ctx context.Context, actor Actor, id string, in UserInput) error {
	switch err := actor.needAdmin(); {
	case err != nil:
		return err
	case id == actor.User.ID && (in.Disabled.Value || in.Admin == Set(false)):
		return fault.New(fault.Conflict, "You cannot disable or demote yourself. Ask another administrator.")
	case len(in.BlockWorkspaces) > 0 && !in.ContentBlocked.Value:
		return fault.Invalid("block_workspaces", "Send block_workspaces with content_blocked set to true.")
	case in.LiftDirectBlocks && in.ContentBlocked != Set(false):
		return fault.Invalid("lift_direct_blocks", "Send lift_direct_blocks with content_blocked set to false.")
	}
	return s.checkMemberships(ctx, id, union(in.BlockWorkspaces))
}

// changeRights never leaves the server without an administrator. It checks after
// the write, because two of them may go at once, each counting on the other.
func (s *Service) changeRights(ctx context.Context, id string, admin, disabled Field[bool]) (account.User, error) {
	var administered bool
	write := func(ctx context.Context, admin, disabled Field[bool]) (account.User, error) {
		user, err := s.stores.Users.Update(ctx, id, func(u *account.User) error {
			administered = u.Administers()
			if admin.Set {
				u.SetAdmin(admin.Value)
			}
			if disabled.Set {
				u.SetDisabled(disabled.Value)
			}
			return nil
		})
		return user, orNotFound(err, "user")
	}
	user, err := write(ctx, admin, disabled)
	if err != nil || !administered || user.Administers() {
		return user, err
	}
	if err := s.needOtherAdmin(ctx, id); err != nil {
		_, undoErr := write(context.WithoutCancel(ctx), Set(true), Set(false))
		return user, errors.Join(err, undoErr)
	}
	return user, s.dropUnattributedResets(ctx)
}

func (s *Service) needOtherAdmin(ctx context.Context, id string) error {
	if found, err := s.hasAdmin(ctx, id); found || err != nil {
		return err
	}
	return fault.New(fault.Conflict, "This is the only administrator's account, and the server needs one. Make someone else an administrator first.")
}

// hasAdmin reports whether anyone but the user except administers.
// It reads the oldest accounts first, among which an administrator nearly always is.
func (s *Service) hasAdmin(ctx context.Context, except string) (bool, error) {
	for after := ""; ; {
		users, err := s.stores.Users.Find(ctx, store.Where{}, after, MaxPage)
		if err != nil || len(users) == 0 {
			return false, err
		}
		if slices.ContainsFunc(users, func(u account.User) bool { return u.Administers() && u.ID != except }) {
			return true, nil
		}
		after = users[len(users)-1].ID
	}
}
