package service

import (
	"context"
	"errors"
	"time"

	"waypost/shared/link"
	"waypost/shared/store"
)

// How long a read of links waits for their counts, and how long it does not ask again after a failure.
const (
	countsDeadline = 1500 * time.Millisecond
	countsPause    = 2 * time.Second
)

// Status is what a visitor of a link would meet now.
type Status string

// The statuses of a link.
const (
	Active    Status = "active"
	Scheduled Status = "scheduled"
	Expired   Status = "expired"
	UsedUp    Status = "used_up"
	Disabled  Status = "disabled"
	Blocked   Status = "blocked"
	// CutOff is for a link whose workspace no longer has its domain.
	CutOff Status = "cut_off"
)

// Link is a link as its owner sees it.
type Link struct {
	link.Link
	ShortURL string
	Status   Status
	// Clicks includes CarriedClicks. VisitsSpent is how many of MaxVisits are gone.
	Clicks, VisitsSpent int64
	// ClicksUnknown says that the counts could not be read just now, so they are too low.
	ClicksUnknown bool
	// ManageToken is set once, when a stranger has made the link.
	ManageToken string
}

func (s *Service) viewOfLink(t *sites, l link.Link) Link {
	view := Link{Link: l, ShortURL: l.ShortURL(s.BaseURL), Status: Active, Clicks: l.CarriedClicks}
	switch now := s.now(); {
	case l.Blocked || t.blocked.HasAny(l.Destinations()...):
		view.Status = Blocked
	case t.cutOff(&l):
		view.Status = CutOff
	case l.Disabled:
		view.Status = Disabled
	case l.Expired(now):
		view.Status = Expired
	case now.Before(l.StartsAt):
		view.Status = Scheduled
	}
	return view
}

func (s *Service) showLink(ctx context.Context, l link.Link) (Link, error) {
	views, err := s.showLinks(ctx, []link.Link{l})
	if err != nil {
		return Link{}, err
	}
	return views[0], nil
}

// showLinks returns the links with their counts. Links can be managed while the analytics store is away.
func (s *Service) showLinks(ctx context.Context, links []link.Link) ([]Link, error) {
	t, err := s.sites(ctx)
	if err != nil {
		return nil, err
	}
	views := make([]Link, len(links))
	for i, l := range links {
		views[i] = s.viewOfLink(t, l)
		views[i].ClicksUnknown = true
	}
	if len(views) == 0 || time.Now().UnixMilli() < s.countsAwayUntil.Load() {
		return views, nil
	}
	if err := s.addCounts(ctx, views); err != nil && ctx.Err() == nil {
		s.countsAwayUntil.Store(time.Now().Add(countsPause).UnixMilli())
		s.log.Warn("showing links without their counts", "error", err)
	}
	return views, nil
}

func (s *Service) addCounts(ctx context.Context, views []Link) error {
	ctx, cancel := context.WithTimeout(ctx, countsDeadline)
	defer cancel()
	ids := make([]string, len(views))
	for i := range views {
		ids[i] = views[i].ID
	}
	totals, err := s.stores.Analytics.Totals(ctx, ids)
	if err != nil {
		return err
	}
	for i := range views {
		v := &views[i]
		if v.MaxVisits > 0 {
			if v.VisitsSpent, err = s.visitsSpent(ctx, v.ID); err != nil {
				return err
			}
			if v.Status == Active && v.VisitsSpent >= v.MaxVisits {
				v.Status = UsedUp
			}
		}
		v.Clicks, v.ClicksUnknown = v.Clicks+totals[i], false
	}
	return nil
}

func (s *Service) visitsSpent(ctx context.Context, linkID string) (int64, error) {
	spent, err := s.stores.Visits.Spent(ctx, linkID)
	if !errors.Is(err, store.ErrNotFound) {
		return spent, err
	}
	archived, err := s.stores.VisitCounts.Get(ctx, linkID)
	return archived.Spent, unlessGone(err)
}
