package abuse

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/record"
	"waypost/control/internal/workspaces"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/poll"
	"waypost/shared/room"
	"waypost/shared/store"
)

// LeftWorkspace is a shared workspace that was not blocked with an account, though that account may have made links in it.
type LeftWorkspace struct {
	account.Workspace
	// Role is the blocked account's, and Owners are the others who own it.
	Role   account.Role
	Owners []workspaces.Member
}

// WorkspacesLeft lists the workspaces that the block of a user's content does not cover. It is empty for a user who has no such block.
func (s *Service) WorkspacesLeft(ctx context.Context, actor access.Actor, user account.User) ([]LeftWorkspace, error) {
	if err := actor.NeedAdmin(); err != nil || user.Block == nil {
		return nil, err
	}
	memberships, err := s.stores.Members.All(ctx, record.ByUser(user.ID))
	if err != nil {
		return nil, err
	}
	var left []LeftWorkspace
	for _, m := range memberships {
		if m.Role == account.Viewer || slices.Contains(user.BlockedWorkspaces(), m.Workspace) {
			continue
		}
		workspace, err := s.stores.Workspaces.Get(ctx, m.Workspace)
		if errors.Is(err, store.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		members, err := s.workspaces.MembersOf(ctx, m.Workspace)
		if err != nil {
			return nil, err
		}
		others := slices.DeleteFunc(members, func(o workspaces.Member) bool { return o.Role != account.Owner || o.User == user.ID })
		left = append(left, LeftWorkspace{Workspace: workspace, Role: m.Role, Owners: others})
	}
	return left, nil
}

// controlledBy lists the user's own workspace, and those that they own whose other owners are all disabled or blocked.
func (s *Service) controlledBy(ctx context.Context, user account.User) ([]string, error) {
	memberships, err := s.stores.Members.All(ctx, record.ByUser(user.ID))
	if err != nil {
		return nil, err
	}
	controlled := []string{user.Workspace}
	for _, m := range memberships {
		if m.Role != account.Owner || m.Workspace == user.Workspace {
			continue
		}
		members, err := s.workspaces.MembersOf(ctx, m.Workspace)
		if err != nil {
			return nil, err
		}
		if !workspaces.HasOtherOwner(slices.DeleteFunc(members, func(o workspaces.Member) bool { return o.ContentBlocked }), user.ID) {
			controlled = append(controlled, m.Workspace)
		}
	}
	return controlled, nil
}

// CheckMemberships refuses a workspace that the user is not in, and so cannot be blocked with them.
func (s *Service) CheckMemberships(ctx context.Context, userID string, workspaces []string) error {
	for _, workspace := range union(workspaces) {
		_, err := s.stores.Members.Get(ctx, account.MemberID(workspace, userID))
		if errors.Is(err, store.ErrNotFound) {
			return fault.Invalid("block_workspaces", "The account is not a member of the workspace %.40q.", workspace)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// BlockContent blocks what the user controls, and the further workspaces. They are
// recorded first, so that an unblock finds them all, even after a block that was interrupted.
func (s *Service) BlockContent(ctx context.Context, actor access.Actor, user account.User, further []string) (account.User, error) {
	workspaces, err := s.controlledBy(ctx, user)
	if err != nil {
		return user, err
	}
	user, err = audit.Logged(s.audit, s.stores.Users, audit.OfUser).Update(ctx, actor, user.ID, func(u *account.User) error {
		u.Block = &account.ContentBlock{Workspaces: union(u.BlockedWorkspaces(), workspaces, further)}
		return nil
	})
	if err != nil {
		return user, record.OrNotFound(err, "user")
	}
	_, err = s.changeBlocks(ctx, user.BlockedWorkspaces(), func(b blockable) { b.SetBlock(link.BlockCause(user.ID), true) })
	return user, err
}

// UnblockContent lifts the user's block and, if asked, the direct blocks in the same workspaces.
// It returns how many links and polls stay blocked there.
func (s *Service) UnblockContent(ctx context.Context, actor access.Actor, user account.User, direct bool) (_ account.User, still int64, err error) {
	workspaces, err := s.controlledBy(ctx, user)
	if err != nil {
		return user, 0, err
	}
	workspaces = union(workspaces, user.BlockedWorkspaces())
	if direct {
		if err := s.audit.Append(ctx, actor, audit.Did("direct_blocks_lifted", audit.AboutUser(user.ID, audit.Value("workspaces", workspaces)))); err != nil {
			return user, 0, err
		}
	}
	still, err = s.changeBlocks(ctx, workspaces, func(b blockable) {
		b.SetBlock(link.BlockCause(user.ID), false)
		if direct {
			b.SetBlock(link.DirectBlock, false)
		}
	})
	if err != nil {
		return user, 0, err
	}
	user, err = audit.Logged(s.audit, s.stores.Users, audit.OfUser).Update(ctx, actor, user.ID, func(u *account.User) error { u.Block = nil; return nil })
	return user, still, record.OrNotFound(err, "user")
}

// DetachBlocks turns the blocks of an account that is being deleted into direct ones, which can still be lifted afterwards.
func (s *Service) DetachBlocks(ctx context.Context, user account.User) error {
	_, err := s.changeBlocks(ctx, user.BlockedWorkspaces(), func(b blockable) {
		b.SetBlock(link.DirectBlock, true)
		b.SetBlock(link.BlockCause(user.ID), false)
	})
	return err
}

// blockable is a link, a poll, a room, a domain or a workspace's API key.
type blockable interface {
	SetBlock(cause link.BlockCause, on bool)
}

// changeBlocks applies change to all that is in the workspaces, and returns how many links and polls are then blocked.
func (s *Service) changeBlocks(ctx context.Context, workspaces []string, change func(blockable)) (int64, error) {
	var blocked atomic.Int64
	count := func(isBlocked bool, err error) error {
		if isBlocked && err == nil {
			blocked.Add(1)
		}
		return err
	}
	changeLink := func(ctx context.Context, was link.Link) (err error) {
		next := was
		if change(&next); !slices.Equal(was.BlockCauses.Given(was.Blocked), next.BlockCauses) {
			err = s.links.Replace(ctx, was, next)
		}
		return count(next.Blocked, err)
	}
	changePoll := func(ctx context.Context, was poll.Poll) (err error) {
		next := was
		if change(&next); !slices.Equal(was.BlockCauses.Given(was.Blocked), next.BlockCauses) {
			read := func() (poll.Poll, error) { return s.stores.Polls.Get(ctx, was.ID) }
			next, err = s.polls.Change(ctx, read, func(p *poll.Poll) error { change(p); return nil })
		}
		return count(next.Blocked, record.IgnoreNotFound(err))
	}
	for _, workspace := range workspaces {
		if err := s.workspaces.ChangeOwnKeys(ctx, workspace, func(k *account.APIKey) { change(k) }); err != nil {
			return 0, err
		}
		if err := s.domains.ChangeEach(ctx, workspace, func(d *link.Domain) { change(d) }); err != nil {
			return 0, err
		}
		if err := s.links.ChangeEach(ctx, workspace, changeLink); err != nil {
			return 0, err
		}
		// Before the polls, since a room's questions are blocked with it.
		if err := s.rooms.ChangeEach(ctx, workspace, func(r *room.Room) { change(r) }); err != nil {
			return 0, err
		}
		if err := s.polls.ChangeEach(ctx, workspace, changePoll); err != nil {
			return 0, err
		}
	}
	return blocked.Load(), nil
}

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
