package transfer

import (
	"context"
	"io"

	"golang.org/x/sync/errgroup"

	"waypost/control/internal/access"
	"waypost/control/internal/linkfile"
	"waypost/control/internal/links"
	"waypost/shared/account"
	"waypost/shared/link"
)

// Export streams the links that the filter selects to w. Nothing is written before the first
// page has been read; after a later error the file is incomplete, and the caller must say so.
func (s *Service) Export(ctx context.Context, actor access.Actor, filter links.Filter, format linkfile.Format, w io.Writer) error {
	if err := actor.Need(account.Viewer); err != nil {
		return err
	}
	if err := format.Check(); err != nil {
		return err
	}
	file := linkfile.NewWriter(w, format)
	err := s.links.EachMatch(ctx, actor, filter, func(links []link.Link) error {
		records, err := s.recordsOf(ctx, links)
		for i := 0; i < len(records) && err == nil; i++ {
			if !actor.SeesPasswordHashes() {
				records[i].PasswordHash = ""
			}
			err = file.Write(&records[i])
		}
		return err
	})
	if err != nil {
		return err
	}
	return file.Close()
}

// recordsOf fails when the counts cannot be read: a list may do without them, but an export would lose them for good.
func (s *Service) recordsOf(ctx context.Context, links []link.Link) ([]linkfile.Record, error) {
	ids := make([]string, len(links))
	for i := range links {
		ids[i] = links[i].ID
	}
	totals, err := s.stores.Analytics.Totals(ctx, ids)
	if err != nil {
		return nil, err
	}
	records := make([]linkfile.Record, len(links))
	var reads errgroup.Group
	reads.SetLimit(countsAtOnce)
	for i, l := range links {
		records[i] = linkfile.Record{
			Key: l.Key, Domain: l.Domain, ShortURL: l.ShortURL(s.BaseURL), URL: l.URL, Title: l.Title, Tags: l.Tags,
			CreatedAt: l.CreatedAt, ExpiresAt: l.ExpiresAt, Clicks: l.CarriedClicks + totals[i],
			Options: l.Options, HasPassword: l.PasswordHash != "",
		}
		if l.MaxVisits > 0 {
			reads.Go(func() (err error) {
				records[i].Spent, err = s.links.VisitsSpent(ctx, ids[i])
				return err
			})
		}
	}
	return records, reads.Wait()
}
