package audit

import (
	"context"

	"waypost/control/internal/access"
	"waypost/control/internal/paging"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/store"
)

// Page is a part of a log, newest first. Its accounts are named by their present addresses, and a deleted one has no name.
type Page = paging.Page[store.AuditEntry]

// OfWorkspace lists the log of the actor's workspace, for its owners.
func (s *Service) OfWorkspace(ctx context.Context, actor access.Actor, p paging.Request) (Page, error) {
	if err := actor.Need(account.Owner); err != nil {
		return Page{}, err
	}
	return s.list(ctx, record.ByWorkspace(actor.Workspace), actor.Workspace, p)
}

// OfAdministration lists what was done to accounts and to the server, and what administrators did in workspaces.
func (s *Service) OfAdministration(ctx context.Context, actor access.Actor, p paging.Request) (Page, error) {
	if err := actor.NeedAdmin(); err != nil {
		return Page{}, err
	}
	return s.list(ctx, record.ByWorkspace(store.AdminLog), store.AdminLog, p)
}

// History lists the entries about one thing. The caller has checked the right to see it.
// What was done while it was in another workspace is listed without who did it.
func (s *Service) History(ctx context.Context, subject Snapshot, p paging.Request) (Page, error) {
	return s.list(ctx, store.HistoryOf(subject.Type, subject.ID), subject.Workspace, p)
}

func (s *Service) list(ctx context.Context, where store.Where, readersLog string, p paging.Request) (Page, error) {
	after, limit, err := p.Decode()
	if err != nil {
		return Page{}, err
	}
	entries, err := s.stores.Entries.Find(ctx, where, after, limit)
	if err != nil {
		return Page{}, err
	}
	page := paging.PageOf(entries, limit, func(e store.AuditEntry) string { return e.ID })
	names := names{stores: s.stores, known: map[store.AuditParty]string{}}
	for i := range page.Items {
		e := &page.Items[i]
		if e.Log != readersLog {
			e.Actor = store.AuditParty{Type: Elsewhere}
		}
		if err := names.fill(ctx, e); err != nil {
			return Page{}, err
		}
	}
	return page, nil
}
