package links

import (
	"context"
	"math"
	"slices"

	"waypost/control/internal/access"
	"waypost/control/internal/paging"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

// Slice is a page by its position, for the APIs that have no cursors.
type Slice struct {
	Offset, Limit int
	// Reverse turns the order around.
	Reverse bool
}

// ListSlice returns one page of the links that a filter selects, and how many there are.
func (s *Service) ListSlice(ctx context.Context, actor access.Actor, f Filter, at Slice) (_ []Link, total int64, _ error) {
	sel, err := s.selectionFor(ctx, actor, f)
	if err != nil {
		return nil, 0, err
	}
	if at.Offset < 0 || at.Limit < 0 || at.Limit > paging.MaxSize {
		return nil, 0, fault.Invalid("limit", "A page has up to %d links, and none is before the first.", paging.MaxSize)
	}
	var links []link.Link
	if sel.countable() && sel.keepsAll() && (f.Sort.byAge() || at.Limit == 0) {
		links, total, err = s.indexedSlice(ctx, sel.query, at)
	} else {
		links, total, err = s.scannedSlice(ctx, sel, at)
	}
	if err != nil {
		return nil, 0, err
	}
	views, err := s.withCounts(ctx, links)
	return views, total, err
}

func (s *Service) indexedSlice(ctx context.Context, q store.LinkQuery, at Slice) ([]link.Link, int64, error) {
	total, err := s.count(ctx, q, math.MaxInt32)
	rest := int(total) - at.Offset
	if q.Skip, q.Limit = at.Offset, min(at.Limit, rest); err != nil || q.Limit <= 0 {
		return nil, total, err
	}
	if at.Reverse {
		q.Skip = rest - q.Limit
	}
	links, err := s.stores.Links.List(ctx, q)
	if at.Reverse {
		slices.Reverse(links)
	}
	return links, total, err
}

func (s *Service) scannedSlice(ctx context.Context, sel *selection, at Slice) ([]link.Link, int64, error) {
	places, total, err := s.rank(ctx, sel, ranking{first: min(at.Offset, s.maxScan) + at.Limit, reverse: at.Reverse})
	if err != nil {
		return nil, 0, err
	}
	links, err := s.linksAt(ctx, sel.query.Workspace, places[min(at.Offset, len(places)):])
	return links, total, err
}

// Totals returns how many links the actor's workspace has, and the sum of their clicks.
func (s *Service) Totals(ctx context.Context, actor access.Actor) (links, clicks int64, _ error) {
	err := s.scanClicks(ctx, actor, func(_ *link.Link, own int64) { links, clicks = links+1, clicks+own })
	return links, clicks, err
}

// scanClicks passes every link of the actor's workspace to visit, with its clicks.
func (s *Service) scanClicks(ctx context.Context, actor access.Actor, visit func(l *link.Link, clicks int64)) error {
	sel, err := s.selectionFor(ctx, actor, Filter{})
	if err != nil {
		return err
	}
	return s.scan(ctx, sel, func(links []link.Link) error {
		clicks, err := s.clicksOf(ctx, links)
		for i := range clicks {
			visit(&links[i], clicks[i])
		}
		return err
	})
}
