package release

import (
	"context"
	"errors"
	"strings"

	"waypost/control/internal/record"
	"waypost/shared/poll"
	"waypost/shared/store"
)

// eraseData erases the aliases, clicks, visits and votes of those items that have left the catalog.
func (s *Service) eraseData(ctx context.Context, batch []item) error {
	linksOf := map[string][]string{}
	for _, it := range batch {
		err := s.FreeAlias(ctx, it.Name.Key, it.Address.NameOf(it.Name.Key))
		if err != nil {
			return err
		}
		if it.Room != "" {
			continue // its polls expire with it, and are released by themselves
		}
		if it.Poll != "" {
			if _, err = s.stores.Polls.Get(ctx, it.Poll); errors.Is(err, store.ErrNotFound) {
				err = s.eraseVotes(ctx, it)
			}
		} else if _, err = s.stores.Links.Get(ctx, it.Link); errors.Is(err, store.ErrNotFound) {
			linksOf[it.Workspace] = append(linksOf[it.Workspace], it.Link)
			err = errors.Join(record.IgnoreNotFound(s.stores.Visits.Delete(ctx, it.Link)), record.IgnoreNotFound(s.stores.VisitCounts.Delete(ctx, it.Link)))
		}
		if err != nil {
			return err
		}
	}
	for workspace, ids := range linksOf {
		if err := s.stores.Analytics.EraseLinks(ctx, workspace, ids); err != nil {
			return err
		}
	}
	return nil
}

const inviteSetsPage = 20

// eraseVotes erases a poll's runs, with their tallies and voters, and its invites.
func (s *Service) eraseVotes(ctx context.Context, it item) error {
	for resets := range it.Resets + 1 {
		id := poll.TallyID(it.Poll, resets)
		if err := errors.Join(s.ballots.Forget(ctx, id), record.IgnoreNotFound(s.stores.PollRuns.Delete(ctx, id))); err != nil {
			return err
		}
	}
	for prefix, more := poll.InvitesPrefix(it.Poll), it.Invites; more; {
		sets, err := s.stores.PollInvites.Find(ctx, store.Where{}, prefix, inviteSetsPage)
		if err != nil {
			return err
		}
		for _, set := range sets {
			if !strings.HasPrefix(set.ID, prefix) {
				return nil
			}
			if err := record.IgnoreNotFound(s.stores.PollInvites.Delete(ctx, set.ID)); err != nil {
				return err
			}
		}
		more = len(sets) == inviteSetsPage
	}
	return nil
}
