package service

import (
	"context"
	"errors"
	"slices"

	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/secret"
	"waypost/shared/store"
)

const mostMembers = 500

// Member is one of a workspace's people.
type Member struct {
	account.Member
	Email    string
	Disabled bool
	// Holder says that the workspace came with this member's account, which stays its owner.
	Holder bool

	contentBlocked bool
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
			members = append(members, Member{Member: m, Email: user.Email, Disabled: user.Disabled, Holder: user.Workspace == workspace, contentBlocked: user.Block != nil})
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
	if role == account.Owner {
		return s.writeRole(ctx, actor.Workspace, userID, role)
	}
	return s.demote(ctx, actor.Workspace, userID, role)
}

// RemoveMember takes a member, and the API keys they made, out of the actor's workspace. Anyone may remove themselves.
func (s *Service) RemoveMember(ctx context.Context, actor Actor, userID string) error {
	if !actor.LoggedIn() || actor.User.ID != userID {
		if err := actor.need(account.Owner); err != nil {
			return err
		}
	}
	if err := s.demote(ctx, actor.Workspace, userID, account.Viewer); err != nil {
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

func (s *Service) writeRole(ctx context.Context, workspace, userID string, role account.Role) error {
	_, err := s.stores.Members.Update(ctx, account.MemberID(workspace, userID), func(m *account.Member) error {
		if m.Role != role {
			m.Role, m.Grant = role, secret.NewID()
		}
		return nil
	})
	return orNotFound(err, "member")
}

// demote gives a member a role below owner, if the workspace can do without them as one.
func (s *Service) demote(ctx context.Context, workspace, userID string, role account.Role) error {
	members, err := s.membersOf(ctx, workspace)
	if err != nil {
		return err
	}
	if err := CheckStepDown(members, userID); err != nil {
		return err
	}
	if !owns(members, userID) {
		return s.writeRole(ctx, workspace, userID, role)
	}
	return s.stepDown(ctx, workspace, userID, role)
}

// stepDown takes an owner's role, and gives it back if no owner is left:
// two may have stepped down at once, each counting on the other.
func (s *Service) stepDown(ctx context.Context, workspace, userID string, role account.Role) error {
	if err := s.writeRole(ctx, workspace, userID, role); err != nil {
		return err
	}
	members, err := s.membersOf(ctx, workspace)
	if err == nil && otherOwner(members, userID) {
		return nil
	} else if err == nil {
		err = needsOwner()
	}
	return errors.Join(err, s.writeRole(context.WithoutCancel(ctx), workspace, userID, account.Owner))
}

// CheckStepDown returns why one of a workspace's members can neither leave it nor take a lesser role.
func CheckStepDown(members []Member, userID string) error {
	switch {
	case slices.ContainsFunc(members, func(m Member) bool { return m.User == userID && m.Holder }):
		return fault.New(fault.Conflict, "This workspace came with that account, which stays its owner.")
	case owns(members, userID) && !otherOwner(members, userID):
		return needsOwner()
	}
	return nil
}

func needsOwner() error {
	return fault.New(fault.Conflict, "A workspace needs an owner whose account is not disabled. Make someone else an owner first, or delete the workspace.")
}

func owns(members []Member, userID string) bool {
	return slices.ContainsFunc(members, func(m Member) bool { return m.Role == account.Owner && m.User == userID })
}

// otherOwner reports whether someone else can log in and manage the workspace.
func otherOwner(members []Member, userID string) bool {
	return slices.ContainsFunc(members, func(m Member) bool { return m.Role == account.Owner && m.User != userID && !m.Disabled })
}

func checkRole(role account.Role) error {
	if rank(role) < 0 {
		return fault.Invalid("role", "The role is owner, editor or viewer.")
	}
	return nil
}
