package service

import (
	"context"
	"errors"
	"time"

	"waypost/shared/link"
	"waypost/shared/store"
)

const releaseBatch = 500

// Job is upkeep that is repeated in the background. Every control runs every job, so each is safe to run twice at once.
type Job struct {
	Name  string
	Every time.Duration
	Run   func(context.Context) error
}

// Jobs lists all upkeep.
func (s *Service) Jobs() []Job {
	return []Job{
		{"release_keys", 10 * time.Minute, s.releaseKeys},
		{"expire_tickets", 10 * time.Minute, s.expireTickets},
		{"find_former_domains", time.Hour, s.findFormerDomains},
		{"expire_clicks", time.Hour, s.expireClicks},
		{"archive_visits", 2 * time.Second, s.archiveVisits},
		{"archive_tallies", 2 * time.Second, s.ballots.Archive},
	}
}

// releaseKeys forgets the links and polls that ended long enough ago, which frees their keys.
func (s *Service) releaseKeys(ctx context.Context) error {
	for {
		holders, err := s.stores.Keys.Release(ctx, s.now(), releaseBatch)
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
				names, failures = append(names, h.Poll.Name()), append(failures, s.forgetPoll(ctx, h.Poll))
			}
		}
		// The names are known only now. Marking them drops cached entries that would hide a new holder.
		failures = append(failures, s.stores.Cache.MarkChanging(ctx, topics(names)...))
		for workspace, ids := range linksOf {
			failures = append(failures, s.stores.Analytics.EraseLinks(ctx, workspace, ids))
		}
		if err := errors.Join(failures...); err != nil {
			return err
		}
	}
}

func (s *Service) forgetVisits(ctx context.Context, linkID string) error {
	return errors.Join(unlessGone(s.stores.Visits.Delete(ctx, linkID)), unlessGone(s.stores.VisitCounts.Delete(ctx, linkID)))
}

func (s *Service) expireTickets(ctx context.Context) error {
	return s.stores.Tickets.Expire(ctx, s.now())
}

// archiveVisits copies the spent visits to the catalog, from which they resume if the live store loses them.
func (s *Service) archiveVisits(ctx context.Context) error {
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
