package release

import (
	"context"
	"errors"
	"time"

	"waypost/shared/link"
	"waypost/shared/store"
)

// aliasDelay is longer than any request that claims an alias takes to store the address.
const aliasDelay = 30 * time.Second

// aliasCheck is the payload of the job that frees those of the names that their target does not use.
type aliasCheck struct {
	Target string      `json:"target"`
	Names  []link.Name `json:"names"`
}

// ScheduleAliases stores that job. Call it before a write that leaves one of the names unused.
func (s *Service) ScheduleAliases(ctx context.Context, target string, names ...link.Name) error {
	return s.aliasChecks.Add(ctx, aliasCheck{target, names}, aliasDelay)
}

func (s *Service) checkAliases(ctx context.Context, job aliasCheck) error {
	for _, name := range job.Names {
		if err := s.FreeAlias(ctx, job.Target, name); err != nil {
			return err
		}
	}
	return nil
}

// FreeAlias deletes the alias that has the name, if it leads to target and that poll or room is gone or has another address.
func (s *Service) FreeAlias(ctx context.Context, target string, name link.Name) error {
	if name == (link.Name{Key: target}) {
		return nil
	}
	holders, err := s.stores.Keys.Resolve(ctx, []link.Name{name, {Key: target}})
	if err != nil {
		return err
	}
	alias := holders[0].Alias
	if alias == nil || alias.Target != target || holders[1].Address().NameOf(target) == name {
		return nil
	}
	err = s.edges.WithInvalidation(ctx, func(ctx context.Context) error { return s.stores.Aliases.Remove(ctx, *alias) }, name)
	if errors.Is(err, store.ErrStale) { // freed or claimed anew by another request
		return nil
	}
	return err
}
