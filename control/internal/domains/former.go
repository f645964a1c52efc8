package domains

import (
	"context"
	"errors"

	"waypost/shared/link"
	"waypost/shared/store"
)

// The record that says that FindFormer has finished. Backups leave its table
// out, so the search runs again on restored data, which may be older.
const (
	repairsTable        = "repairs"
	formerDomainsRepair = "former_domains"
)

// FindFormer records as former each domain that has links but no record, because the first release deleted
// the record of a removed domain. It reads every link, so it runs only once for a catalog.
func (s *Service) FindFormer(ctx context.Context) error {
	done, err := s.stores.Records.Find(ctx, repairsTable, store.Where{By: store.ByID, Value: formerDomainsRepair}, "", 1)
	if err != nil || len(done) > 0 {
		return err
	}
	seen := map[string]bool{}
	err = s.stores.Keys.Each(ctx, func(h store.Holder) error {
		if h.Link == nil || seen[h.Link.Domain] {
			return nil
		}
		seen[h.Link.Domain] = true
		return s.recordFormer(ctx, h.Link.Domain)
	})
	if err != nil || len(seen) == 0 { // an empty catalog may yet be restored into
		return err
	}
	finished := store.Record{RecordKeys: store.RecordKeys{ID: formerDomainsRepair}, Revision: 1, Body: []byte("{}")}
	if err := s.stores.Records.Insert(ctx, repairsTable, finished); !errors.Is(err, store.ErrExists) {
		return err
	}
	return nil
}

func (s *Service) recordFormer(ctx context.Context, host string) error {
	// An edge of the first release would stop serving the default domain on a host that has a record.
	if host == "" || host == hostOf(s.BaseURL.Host) {
		return nil
	}
	err := s.stores.Domains.Insert(ctx, link.Domain{Host: host, CreatedAt: s.Now()})
	if errors.Is(err, store.ErrExists) {
		return nil
	}
	s.HostsChanged(ctx)
	return err
}
