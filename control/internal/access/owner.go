package access

import (
	"context"
	"time"

	"waypost/control/internal/input"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/peer"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// inWorkspace returns the actor with its role in a workspace. A non-member is told that what, such as "link", does not exist.
func (s *Service) inWorkspace(ctx context.Context, actor Actor, workspace, what string) (Actor, error) {
	switch {
	case actor.User == nil && actor.manageToken == "":
		return actor, actor.NeedAccount()
	case actor.User != nil && actor.Workspace == workspace:
		return actor, nil
	case !actor.LoggedIn():
		return actor, record.NotFound(what)
	}
	member, err := s.stores.Members.Get(ctx, account.MemberID(workspace, actor.User.ID))
	actor.Workspace, actor.Role = workspace, member.Role
	return actor, record.OrNotFound(err, what)
}

// Owner is who owns a link or a poll: a workspace or, without one, the holder of its manage token.
type Owner struct{ Workspace, ManageHash string }

// HasToken reports whether the link or poll has no workspace, and this is its manage token.
func (o Owner) HasToken(token string) bool {
	return o.Workspace == "" && secret.Matches(token, o.ManageHash)
}

// CheckOption refuses the link option named field, unless that is "", for a link without a workspace.
func (o Owner) CheckOption(field string) error {
	if field != "" && o.Workspace == "" {
		return fault.New(fault.Forbidden, "The option %s needs an account. Log in, or claim the link first.", field).On(field)
	}
	return nil
}

// CheckStats refuses statistics for a link without a workspace.
func (o Owner) CheckStats() error {
	if o.Workspace == "" {
		return fault.New(fault.Forbidden, "Statistics need an account. Log in and claim the link.")
	}
	return nil
}

// Authorize refuses an actor who has less than the role over something of this owner. what names it in the error.
func (s *Service) Authorize(ctx context.Context, actor Actor, o Owner, role account.Role, what string) error {
	if actor.manageToken != "" && o.HasToken(actor.manageToken) {
		return nil
	}
	actor, err := s.inWorkspace(ctx, actor, o.Workspace, what)
	if err != nil {
		return err
	}
	return actor.Need(role)
}

// AuthorizeOwnerOrAdmin refuses all but administrators and the owners of the workspace that holds what.
func (s *Service) AuthorizeOwnerOrAdmin(ctx context.Context, actor Actor, workspace, what string) error {
	if actor.Admin() {
		return nil
	}
	return s.Authorize(ctx, actor, Owner{Workspace: workspace}, account.Owner, what)
}

// AuthorizeAPIKey refuses all but the key's creator and the owners of its workspace. The actor must have an account.
func (s *Service) AuthorizeAPIKey(ctx context.Context, actor Actor, key account.APIKey) error {
	if key.User == actor.User.ID {
		return nil
	}
	return s.Authorize(ctx, actor, Owner{Workspace: key.Workspace}, account.Owner, "API key")
}

// NewOwner decides whether the actor may create a link or a poll, and whose it will be.
// An anonymous caller may if allowAnonymous is set, and gets a manage token, which is shown once.
func (s *Service) NewOwner(ctx context.Context, actor Actor, allowAnonymous bool) (o Owner, manageToken string, err error) {
	if actor.User != nil || !allowAnonymous {
		return Owner{Workspace: actor.Workspace}, "", actor.Need(account.Editor)
	}
	if err := s.Limit(ctx, "create", peer.Subscriber(actor.Address), store.Rate{Count: 120, Per: 10 * time.Minute}); err != nil {
		return Owner{}, "", err
	}
	manageToken = secret.NewToken(managePrefix)
	return Owner{ManageHash: secret.Hash(manageToken)}, manageToken, nil
}

// LatestExpiry returns how long a link or a poll may last. Zero is forever, as it always is in a workspace.
func (s *Service) LatestExpiry(o Owner, createdAt time.Time) time.Time {
	if o.Workspace != "" {
		return time.Time{}
	}
	return input.After(createdAt, s.LinkTTL)
}
