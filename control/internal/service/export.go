package service

import (
	"context"
	"io"

	"golang.org/x/sync/errgroup"

	"waypost/control/internal/linkfile"
	"waypost/shared/account"
	"waypost/shared/link"
)

// Export streams the workspace's links to w, newest first. Nothing is written before the first
// page has been read; after a later error the file is incomplete, and the caller must say so.
//
// Password hashes go only to those who could replace the password anyway. For anyone else a hash
// would be a way to guess the password without the limit on attempts.
func (s *Service) Export(ctx context.Context, actor Actor, format linkfile.Format, w io.Writer) error {
	if err := actor.need(account.Viewer); err != nil {
		return err
	}
	if err := format.Check(); err != nil {
		return err
	}
	file := linkfile.NewWriter(w, format)
	err := s.eachLinkPage(ctx, actor.Workspace, func(links []link.Link) error {
		records, err := s.recordsOf(ctx, links)
		for i := 0; i < len(records) && err == nil; i++ {
			if !actor.Can(account.Editor) {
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
				records[i].Spent, err = s.visitsSpent(ctx, ids[i])
				return err
			})
		}
	}
	return records, reads.Wait()
}
