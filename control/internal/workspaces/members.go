package workspaces

import (
	"context"
	"errors"
	"slices"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/secret"
	"waypost/shared/store"
)

const maxMembers = 500

// Member is a membership with the details of its user.
type Member struct {
	account.Member
	Email    string
	Disabled bool
	// Personal says that the workspace came with this member's account, which stays its owner.
	Personal bool
	// ContentBlocked says that an administrator has blocked the account's links, polls and domains.
	ContentBlocked bool
}

// Members lists the members of the actor's workspace.
func (s *Service) Members(ctx context.Context, actor access.Actor) ([]Member, error) {
	if err := actor.NeedLogin(); err != nil {
		return nil, err
	}
	return s.MembersOf(ctx, actor.Workspace)
}

// MembersOf lists a workspace's members. It checks no rights.
func (s *Service) MembersOf(ctx context.Context, workspace string) ([]Member, error) {
	stored, err := s.stores.Members.All(ctx, record.ByWorkspace(workspace))
	if err != nil {
		return nil, err
	}
	var members []Member
	for _, m := range stored {
		user, err := s.stores.Users.Get(ctx, m.User)
		if err == nil {
			members = append(members, Member{Member: m, Email: user.Email, Disabled: user.Disabled, Personal: user.Workspace == workspace, ContentBlocked: user.Block != nil})
		} else if !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	return members, nil
}

// SetRole gives a member of the actor's workspace another role.
func (s *Service) SetRole(ctx context.Context, actor access.Actor, userID string, role account.Role) error {
	if err := actor.Need(account.Owner); err != nil {
		return err
	}
	if err := access.CheckRole(role); err != nil {
		return err
	}
	was, err := s.stores.Members.Get(ctx, account.MemberID(actor.Workspace, userID))
	if err != nil {
		return record.OrNotFound(err, "member")
	}
	next, write := was, s.demote
	if next.Role = role; role == account.Owner {
		write = s.writeRole
	}
	return s.audit.Around(ctx, actor, func() error { return write(ctx, actor.Workspace, userID, role) }, audit.Updated(audit.OfMember(was), audit.OfMember(next)))
}

// RemoveMember takes a member, and their own API keys, out of the actor's workspace. Anyone may remove themselves.
func (s *Service) RemoveMember(ctx context.Context, actor access.Actor, userID string) error {
	if err := actor.NeedSelfOrOwner(userID); err != nil {
		return err
	}
	member, err := s.stores.Members.Get(ctx, account.MemberID(actor.Workspace, userID))
	if err != nil {
		return record.OrNotFound(err, "member")
	}
	return s.audit.Around(ctx, actor, func() error {
		if err := s.demote(ctx, actor.Workspace, userID, account.Viewer); err != nil {
			return err
		}
		return s.Leave(ctx, actor.Workspace, userID)
	}, audit.Deleted(audit.OfMember(member)).As("removed"))
}

// Leave deletes a membership and the member's API keys in that workspace. It checks no rights.
func (s *Service) Leave(ctx context.Context, workspace, userID string) error {
	err := record.DeleteWhere(ctx, s.stores.APIKeys, record.ByUser(userID), func(k account.APIKey) (string, bool) { return k.ID, k.Workspace == workspace })
	if err != nil {
		return err
	}
	return record.IgnoreNotFound(s.stores.Members.Delete(ctx, account.MemberID(workspace, userID)))
}

func (s *Service) writeRole(ctx context.Context, workspace, userID string, role account.Role) error {
	_, err := s.stores.Members.Update(ctx, account.MemberID(workspace, userID), func(m *account.Member) error {
		if m.Role != role {
			m.Role, m.Grant = role, secret.NewID()
		}
		return nil
	})
	return record.OrNotFound(err, "member")
}

// demote gives a member a role below owner, unless that leaves the workspace without an owner.
func (s *Service) demote(ctx context.Context, workspace, userID string, role account.Role) error {
	members, err := s.MembersOf(ctx, workspace)
	if err != nil {
		return err
	}
	if err := CheckStepDown(members, userID); err != nil {
		return err
	}
	if !owns(members, userID) {
		return s.writeRole(ctx, workspace, userID, role)
	}
	return s.StepDown(ctx, workspace, userID, role)
}

// StepDown gives an owner a lesser role, and undoes that if no owner is left.
// It checks after the write, because two owners may step down at the same time.
func (s *Service) StepDown(ctx context.Context, workspace, userID string, role account.Role) error {
	if err := s.writeRole(ctx, workspace, userID, role); err != nil {
		return err
	}
	members, err := s.MembersOf(ctx, workspace)
	if err == nil && HasOtherOwner(members, userID) {
		return nil
	} else if err == nil {
		err = needsOwner()
	}
	return errors.Join(err, s.writeRole(context.WithoutCancel(ctx), workspace, userID, account.Owner))
}

// CheckStepDown returns why one of a workspace's members can neither leave it nor take a lesser role.
func CheckStepDown(members []Member, userID string) error {
	switch {
	case slices.ContainsFunc(members, func(m Member) bool { return m.User == userID && m.Personal }):
		return fault.New(fault.Conflict, "This workspace came with that account, which stays its owner.")
	case owns(members, userID) && !HasOtherOwner(members, userID):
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

// HasOtherOwner reports whether someone else can log in and manage the workspace.
func HasOtherOwner(members []Member, userID string) bool {
	return slices.ContainsFunc(members, func(m Member) bool { return m.Role == account.Owner && m.User != userID && !m.Disabled })
}
