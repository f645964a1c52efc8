package links

import (
	"cmp"
	"context"
	"time"

	"waypost/control/internal/paging"
	"waypost/control/internal/parallel"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

// MaxScan is the most links that one request reads where no index has its answer.
const MaxScan = 250_000

// A scan takes a core, so each control runs only a few at once.
const (
	scansAtOnce = 2
	maxScanWait = 30 * time.Second
)

func tooManyLinks() error {
	return fault.New(fault.TooLarge, "This would read more than 250,000 links. Select fewer by a tag, a custom domain or a search.")
}

// next reads up to size further links of a selection, newest first, and returns those that it keeps.
func (s *Service) next(ctx context.Context, sel *selection, size int) ([]link.Link, error) {
	if sel.done {
		return nil, nil
	}
	sel.query.Limit = size
	links, err := s.stores.Links.List(ctx, sel.query)
	if sel.done = len(links) == 0; err != nil || sel.done {
		return nil, err
	}
	last := links[len(links)-1]
	sel.query.After = store.Position{CreatedAt: last.CreatedAt, ID: last.ID}
	sel.read, sel.done = sel.read+len(links), len(links) < size || !sel.From.IsZero() && last.CreatedAt.Before(sel.From)
	return s.kept(ctx, sel, links)
}

// kept returns, in the memory of links, those that the selection keeps.
func (s *Service) kept(ctx context.Context, sel *selection, links []link.Link) (_ []link.Link, err error) {
	usedUp := make([]bool, len(links))
	if sel.needsVisits() {
		if usedUp, err = s.usedUp(ctx, links); err != nil {
			return nil, err
		}
	}
	kept := links[:0]
	for i := range links {
		if sel.keeps(&links[i], usedUp[i]) {
			kept = append(kept, links[i])
		}
	}
	return kept, nil
}

// usedUp reports for each link whether it has reached its visit limit.
func (s *Service) usedUp(ctx context.Context, links []link.Link) ([]bool, error) {
	var limited []int
	for i := range links {
		if links[i].MaxVisits > 0 {
			limited = append(limited, i)
		}
	}
	usedUp := make([]bool, len(links))
	failures := parallel.Each(len(limited), func(n int) error {
		i := limited[n]
		spent, err := s.VisitsSpent(ctx, links[i].ID)
		usedUp[i] = spent >= links[i].MaxVisits
		return err
	})
	return usedUp, cmp.Or(failures...)
}

// each passes the rest of a selection to visit, a page at a time.
func (s *Service) each(ctx context.Context, sel *selection, visit func([]link.Link) error) error {
	for !sel.done {
		links, err := s.next(ctx, sel, paging.MaxSize)
		if err == nil {
			err = visit(links)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// scan is each for a request that waits: it takes its turn, and refuses a selection that is too large. If it can, it does so before reading any.
func (s *Service) scan(ctx context.Context, sel *selection, visit func([]link.Link) error) error {
	if sel.countable() {
		switch count, err := s.count(ctx, sel.query, s.maxScan+1); {
		case err != nil:
			return err
		case count > int64(s.maxScan):
			return tooManyLinks()
		}
	}
	return s.scans.Run(ctx, sel.query.Workspace, func() error {
		return s.each(ctx, sel, func(links []link.Link) error {
			if sel.read > s.maxScan {
				return tooManyLinks()
			}
			return visit(links)
		})
	})
}

func (s *Service) count(ctx context.Context, q store.LinkQuery, limit int) (int64, error) {
	q.Limit = limit
	return s.stores.Links.Count(ctx, q)
}

// clicksOf returns the clicks of each link, with those that it carries.
func (s *Service) clicksOf(ctx context.Context, links []link.Link) ([]int64, error) {
	clicks, err := s.stores.Analytics.Totals(ctx, idsOf(links))
	for i := range clicks {
		clicks[i] += links[i].CarriedClicks
	}
	return clicks, err
}

func idsOf(links []link.Link) []string {
	ids := make([]string, len(links))
	for i := range links {
		ids[i] = links[i].ID
	}
	return ids
}
