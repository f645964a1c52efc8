// Package release frees the keys of links and polls that ended long ago, and deletes their clicks and votes.
package release

import (
	"context"
	"errors"

	"waypost/control/internal/config"
	"waypost/control/internal/edgecache"
	"waypost/control/internal/polls"
	"waypost/control/internal/record"
	"waypost/shared/link"
	"waypost/shared/store"
)

// Service releases keys.
type Service struct {
	*config.Settings
	stores stores
	polls  *polls.Service
}

type stores struct {
	Keys        store.Keys
	Cache       store.Cache
	Visits      store.Visits
	VisitCounts store.Table[link.Visits]
	Analytics   store.Analytics
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, polls *polls.Service) *Service {
	own := stores{all.Keys, all.Cache, all.Visits, all.VisitCounts, all.Analytics}
	return &Service{Settings: settings, stores: own, polls: polls}
}

const batchSize = 500

// Keys deletes the links and polls that ended long enough ago, which frees their keys.
func (s *Service) Keys(ctx context.Context) error {
	for {
		holders, err := s.stores.Keys.Release(ctx, s.Now(), batchSize)
		if err != nil || len(holders) == 0 {
			return err
		}
		var names []link.Name
		var failures []error
		linksOf := map[string][]string{}
		for _, h := range holders {
			if h.Link != nil {
				names, failures = append(names, h.Link.Name), append(failures, s.forgetVisits(ctx, h.Link.ID))
				linksOf[h.Link.Workspace] = append(linksOf[h.Link.Workspace], h.Link.ID)
			} else {
				names, failures = append(names, h.Poll.Name()), append(failures, s.polls.DeleteVotes(ctx, h.Poll))
			}
		}
		// The names are known only now. Marking them drops cached entries that would hide a new holder.
		failures = append(failures, s.stores.Cache.MarkChanging(ctx, edgecache.Topics(names)...))
		for workspace, ids := range linksOf {
			failures = append(failures, s.stores.Analytics.EraseLinks(ctx, workspace, ids))
		}
		if err := errors.Join(failures...); err != nil {
			return err
		}
	}
}

func (s *Service) forgetVisits(ctx context.Context, linkID string) error {
	return errors.Join(record.IgnoreNotFound(s.stores.Visits.Delete(ctx, linkID)), record.IgnoreNotFound(s.stores.VisitCounts.Delete(ctx, linkID)))
}
