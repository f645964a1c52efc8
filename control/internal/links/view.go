package links

import (
	"context"
	"time"

	"waypost/control/internal/domains"
	"waypost/shared/link"
)

// How long a read of links waits for their counts, and how long it does not ask again after a failure.
const (
	countsDeadline = 1500 * time.Millisecond
	countsPause    = 2 * time.Second
)

// Status is what a visitor of a link would get now.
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
	// ManageToken is set once, when an anonymous caller has made the link.
	ManageToken string
	// Reused says that a request for a new link was answered with this existing one.
	Reused bool
}

func (s *Service) view(t *domains.Hosts, l link.Link) Link {
	return Link{Link: l, ShortURL: l.ShortURL(s.BaseURL), Status: statusOf(t, &l, s.Now(), false), Clicks: l.CarriedClicks}
}

func statusOf(t *domains.Hosts, l *link.Link, now time.Time, usedUp bool) Status {
	switch {
	case l.Blocked || t.Blocked.HasAny(l.Destinations()...):
		return Blocked
	case t.CutOff(l):
		return CutOff
	case l.Disabled:
		return Disabled
	case l.Expired(now):
		return Expired
	case now.Before(l.StartsAt):
		return Scheduled
	case usedUp:
		return UsedUp
	}
	return Active
}

func (s *Service) withCount(ctx context.Context, l link.Link) (Link, error) {
	views, err := s.withCounts(ctx, []link.Link{l})
	if err != nil {
		return Link{}, err
	}
	return views[0], nil
}

// withCounts returns the links with their counts. Links can be managed while the analytics store is unavailable.
func (s *Service) withCounts(ctx context.Context, links []link.Link) ([]Link, error) {
	t, err := s.domains.Hosts(ctx)
	if err != nil {
		return nil, err
	}
	views := make([]Link, len(links))
	for i, l := range links {
		views[i] = s.view(t, l)
		views[i].ClicksUnknown = true
	}
	if len(views) == 0 || time.Now().UnixMilli() < s.skipCountsUntil.Load() {
		return views, nil
	}
	if err := s.addCounts(ctx, views); err != nil && ctx.Err() == nil {
		s.skipCountsUntil.Store(time.Now().Add(countsPause).UnixMilli())
		s.Log.Warn("showing links without their counts", "error", err)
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
			if v.VisitsSpent, err = s.VisitsSpent(ctx, v.ID); err != nil {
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
