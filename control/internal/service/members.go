package service

import (
	"context"
	"errors"
	"slices"

	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/store"
)

const mostMembers = 500

// Member is one of a workspace's people.
type Member struct {
	account.Member
	Email string
}

// Members lists the members of the actor's workspace.
func (s *Service) Members(ctx context.Context, actor Actor) ([]Member, error) {
	if err := actor.needLogin(); err != nil {
		return nil, err
	}
	return s.membersOf(ctx, actor.Workspace)
}

func (s *Service) membersOf(ctx context.Context, workspace string) ([]Member, error) {
	stored, err := s.stores.Members.All(ctx, byWorkspace(workspace))
	if err != nil {
		return nil, err
	}
	var members []Member
	for _, m := range stored {
		user, err := s.stores.Users.Get(ctx, m.User)
		if err == nil {
			members = append(members, Member{Member: m, Email: user.Email})
		} else if !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	return members, nil
}

// SetRole gives a member of the actor's workspace another role.
func (s *Service) SetRole(ctx context.Context, actor Actor, userID string, role account.Role) error {
	if err := actor.need(account.Owner); err != nil {
		return err
	}
	if err := checkRole(role); err != nil {
		return err
	}
	return s.setRole(ctx, actor.Workspace, userID, role)
}

// RemoveMember takes a member, and the API keys they made, out of the actor's workspace. Anyone may remove themselves.
func (s *Service) RemoveMember(ctx context.Context, actor Actor, userID string) error {
	if !actor.LoggedIn() || actor.User.ID != userID {
		if err := actor.need(account.Owner); err != nil {
			return err
		}
	}
	if err := s.setRole(ctx, actor.Workspace, userID, account.Viewer); err != nil {
		return err
	}
	return s.leave(ctx, actor.Workspace, userID)
}

func (s *Service) leave(ctx context.Context, workspace, userID string) error {
	err := deleteWhere(ctx, s.stores.APIKeys, byUser(userID), func(k account.APIKey) (string, bool) { return k.ID, k.Workspace == workspace })
	if err != nil {
		return err
	}
	return unlessGone(s.stores.Members.Delete(ctx, account.MemberID(workspace, userID)))
}

// setRole never leaves a workspace without an owner.
func (s *Service) setRole(ctx context.Context, workspace, userID string, role account.Role) error {
	var was account.Role
	write := func(role account.Role) error {
		_, err := s.stores.Members.Update(ctx, account.MemberID(workspace, userID), func(m *account.Member) error {
			was, m.Role = m.Role, role
			return nil
		})
		return orNotFound(err, "member")
	}
	if role == account.Owner {
		return write(role)
	}
	if err := s.mayStepDown(ctx, workspace, userID); err != nil {
		return err
	}
	if err := write(role); err != nil {
		return err
	}
	// Two owners may have stepped down at once, each counting on the other.
	if err := s.mayStepDown(ctx, workspace, userID); err != nil {
		return errors.Join(err, write(was))
	}
	return nil
}

func (s *Service) mayStepDown(ctx context.Context, workspace, userID string) error {
	switch holder, err := s.holderOf(ctx, workspace); {
	case err != nil:
		return err
	case holder == userID:
		return fault.New(fault.Conflict, "This workspace came with that account, which stays its owner.")
	}
	members, err := s.stores.Members.All(ctx, byWorkspace(workspace))
	if err == nil && !otherOwner(members, userID) {
		return fault.New(fault.Conflict, "A workspace needs an owner. Make someone else an owner first, or delete the workspace.")
	}
	return err
}

func otherOwner(members []account.Member, userID string) bool {
	return slices.ContainsFunc(members, func(m account.Member) bool { return m.Role == account.Owner && m.User != userID })
}

func checkRole(role account.Role) error {
	if rank(role) < 0 {
		return fault.Invalid("role", "The role is owner, editor or viewer.")
	}
	return nil
}
