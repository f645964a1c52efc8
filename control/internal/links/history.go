package links

import (
	"context"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/paging"
	"waypost/shared/account"
)

// History lists who changed what in a link, newest first. A link that is in no workspace has none.
func (s *Service) History(ctx context.Context, actor access.Actor, id string, p paging.Request) (audit.Page, error) {
	l, err := s.Authorized(ctx, actor, id, account.Viewer)
	if err != nil || l.Workspace == "" {
		return audit.Page{}, err
	}
	return s.audit.History(ctx, audit.OfLink(&l), p)
}
