package links

import (
	"context"

	"waypost/control/internal/access"
	"waypost/shared/account"
	"waypost/shared/link"
)

// FindReusable returns the link that Create would reuse for an input that names its domain, and creates none.
// It is for callers that compare fewer fields than they would store.
func (s *Service) FindReusable(ctx context.Context, actor access.Actor, in Input) (_ Link, found bool, _ error) {
	if err := actor.Need(account.Editor); err != nil {
		return Link{}, false, err
	}
	hosts, err := s.domains.Hosts(ctx)
	if err != nil {
		return Link{}, false, err
	}
	now := s.Now()
	wanted, err := s.applyInput(ctx, hosts, actor, link.Link{Workspace: actor.Workspace, CreatedAt: now}, in, now)
	if err != nil {
		return Link{}, false, err
	}
	existing, err := s.reusable(ctx, hosts, &in, &wanted)
	if err != nil || existing == nil {
		return Link{}, false, err
	}
	return *existing, true, nil
}
