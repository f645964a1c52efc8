package links

import (
	"context"
	"errors"

	"waypost/control/internal/record"
	"waypost/shared/link"
	"waypost/shared/store"
)

// VisitsSpent returns how many visits count against a link's limit.
func (s *Service) VisitsSpent(ctx context.Context, linkID string) (int64, error) {
	spent, err := s.stores.Visits.Spent(ctx, linkID)
	if !errors.Is(err, store.ErrNotFound) {
		return spent, err
	}
	archived, err := s.stores.VisitCounts.Get(ctx, linkID)
	return archived.Spent, record.IgnoreNotFound(err)
}

// ArchiveVisits copies the spent visits to the catalog, from which they resume if the live store loses them.
func (s *Service) ArchiveVisits(ctx context.Context) error {
	return s.stores.Visits.Archive(ctx, func(v link.Visits) error {
		if err := s.stores.VisitCounts.Insert(ctx, v); !errors.Is(err, store.ErrExists) {
			return err
		}
		_, err := s.stores.VisitCounts.Update(ctx, v.Link, func(archived *link.Visits) error {
			archived.Spent = max(archived.Spent, v.Spent)
			return nil
		})
		return err
	})
}
