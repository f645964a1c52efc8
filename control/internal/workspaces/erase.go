package workspaces

import (
	"context"

	"waypost/control/internal/domains"
	"waypost/control/internal/record"
	"waypost/shared/account"
)

// Erase deletes a workspace and all that is in it. Everyone but the user who
// asked loses it first, so that nothing is added meanwhile and they can try again.
func (s *Service) Erase(ctx context.Context, id, askedBy string) error {
	in := record.ByWorkspace(id)
	for _, step := range []func() error{
		func() error {
			return record.DeleteWhere(ctx, s.stores.Tickets, in, func(t account.Ticket) (string, bool) { return t.ID, true })
		},
		func() error {
			return record.DeleteWhere(ctx, s.stores.APIKeys, in, func(k account.APIKey) (string, bool) { return k.ID, true })
		},
		func() error {
			return record.DeleteWhere(ctx, s.stores.Members, in, func(m account.Member) (string, bool) { return account.MemberID(id, m.User), m.User != askedBy })
		},
		func() error { return s.links.ChangeEach(ctx, id, s.links.Remove) },
		func() error { return s.polls.ChangeEach(ctx, id, s.polls.Remove) },
		func() error { return s.domains.ChangeEach(ctx, id, domains.Retire) },
		func() error { return s.stores.Analytics.EraseWorkspace(ctx, id) },
		func() error { return record.IgnoreNotFound(s.stores.Workspaces.Delete(ctx, id)) },
		func() error { return s.Leave(ctx, id, askedBy) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
