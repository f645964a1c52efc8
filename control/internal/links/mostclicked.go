package links

import (
	"context"
	"slices"
	"time"

	"waypost/control/internal/paging"
	"waypost/shared/click"
	"waypost/shared/link"
	"waypost/shared/store"
)

// unclickedBase puts the links without clicks behind all others and newest first: their places' numbers are this plus their time of creation.
const unclickedBase = -1 << 62

func unclickedPlace(at store.Position) place {
	return place{number: unclickedBase + at.CreatedAt.UnixMilli(), id: at.ID}
}

// mostClickedPage is sortedPage for ByClicks. Of many links it reads only those near the page.
func (s *Service) mostClickedPage(ctx context.Context, sel *selection) (found paging.Page[link.Link], _ error) {
	many, err := s.tooManyToSort(ctx, sel)
	if err != nil {
		return found, err
	}
	if !many {
		return s.sortedPage(ctx, sel)
	}
	position, limit, err := sel.Decode()
	if err != nil {
		return found, err
	}
	after, err := parsePlace(position, ByClicks)
	if err != nil {
		return found, err
	}
	var places []place
	if err := s.scans.Run(ctx, sel.query.Workspace, func() (err error) {
		if after == nil || after.number > 0 {
			places, err = s.clickedPlaces(ctx, sel, after, limit)
		} else if after.number < 0 {
			sel.query.After = store.Position{CreatedAt: time.UnixMilli(after.number - unclickedBase), ID: after.id}
		}
		if err == nil {
			places, err = s.addUnclicked(ctx, sel, places, limit)
		}
		return err
	}); err != nil {
		return found, err
	}
	page := paging.PageOf(places, limit, func(p place) string { return p.cursor(ByClicks) })
	if len(places) < limit && !sel.done { // matches are rare, so the cursor goes on from the last link read
		page.NextCursor = paging.Cursor(unclickedPlace(sel.query.After).cursor(ByClicks))
	}
	links, err := s.linksAt(ctx, sel.query.Workspace, page.Items)
	return paging.Page[link.Link]{Items: links, NextCursor: page.NextCursor}, err
}

// tooManyToSort reports whether following the workspace's most clicked links should beat reading all of a selection.
// The links of one tag or domain may lie far apart among those, so they are read for as long as that is allowed.
func (s *Service) tooManyToSort(ctx context.Context, sel *selection) (bool, error) {
	if !sel.countable() {
		return false, nil
	}
	most := s.maxScan
	if sel.query.Tag == "" && sel.query.Domain == "" {
		most /= 50
	}
	count, err := s.count(ctx, sel.query, most+1)
	return count > int64(most), err
}

// clickedPlaces returns the first places of the selected links that have clicks, behind after if that is set.
//
// A link's clicks are its total in the analytics store and what it carries in the catalog. Each store lists its part from the highest
// down, and the lists are followed until no link that is still to come can reach the page. This is Fagin's threshold algorithm.
func (s *Service) clickedPlaces(ctx context.Context, sel *selection, after *place, limit int) (best []place, _ error) {
	var start *click.Total
	if after != nil { // a link that is ahead of the cursor by one part alone has been listed
		start = &click.Total{Link: after.id, Clicks: after.number}
	}
	lists := []*leaders{{fetch: s.stores.Analytics.MostClicked, last: start}, {fetch: s.stores.Links.MostCarried, last: start}}
	seen := map[string]bool{}
	for size := limit; len(seen) <= s.maxScan; size = paging.MaxSize {
		threshold, err := thresholdOf(ctx, sel.query.Workspace, lists)
		if err != nil || threshold.number == 0 || len(best) == limit && best[limit-1].compare(threshold) <= 0 {
			return best, err
		}
		for _, list := range lists {
			places, err := s.placesAmong(ctx, sel, list.take(size, seen))
			if err != nil {
				return nil, err
			}
			best = append(best, slices.DeleteFunc(places, func(p place) bool { return p.number <= 0 || after != nil && p.compare(*after) <= 0 })...)
		}
		slices.SortFunc(best, place.compare)
		best = best[:min(len(best), limit)]
	}
	return nil, tooManyLinks()
}

func (s *Service) placesAmong(ctx context.Context, sel *selection, ids []string) ([]place, error) {
	links, err := s.selectedAmong(ctx, sel, ids)
	if err != nil {
		return nil, err
	}
	return s.placesOf(ctx, links, ByClicks)
}

// addUnclicked fills a page with the selection's next links that have no clicks.
func (s *Service) addUnclicked(ctx context.Context, sel *selection, places []place, limit int) ([]place, error) {
	for size := limit; len(places) < limit && !sel.done && sel.read < s.maxScan; size = paging.MaxSize {
		links, err := s.next(ctx, sel, size)
		if err != nil {
			return nil, err
		}
		more, err := s.placesOf(ctx, links, ByClicks)
		if err != nil {
			return nil, err
		}
		places = append(places, slices.DeleteFunc(more, func(p place) bool { return p.number > 0 })...)
	}
	return places, nil
}

// leaders reads one store's list of links by falling clicks.
type leaders struct {
	fetch func(ctx context.Context, workspace string, after *click.Total, limit int) ([]click.Total, error)
	// waiting is fetched and not yet taken. last is where the next fetch starts, and size how many the one before asked for.
	waiting []click.Total
	last    *click.Total
	size    int
	done    bool
}

// refill fetches more if none is waiting. A fetch costs much the same whatever its size, so that grows fast.
func (l *leaders) refill(ctx context.Context, workspace string) (err error) {
	if len(l.waiting) > 0 || l.done {
		return nil
	}
	l.size = min(max(2*paging.MaxSize, 8*l.size), MaxScan/2)
	l.waiting, err = l.fetch(ctx, workspace, l.last, l.size)
	if l.done = len(l.waiting) < l.size; !l.done {
		l.last = &l.waiting[l.size-1]
	}
	return err
}

// take removes up to so many links from those waiting, and returns the ids that were not seen before.
func (l *leaders) take(links int, seen map[string]bool) (ids []string) {
	links = min(links, len(l.waiting))
	for _, total := range l.waiting[:links] {
		if !seen[total.Link] {
			seen[total.Link], ids = true, append(ids, total.Link)
		}
	}
	l.waiting = l.waiting[links:]
	return ids
}

// thresholdOf returns the best place that a link can have which no list has given yet. Its number is 0 once the lists have ended.
func thresholdOf(ctx context.Context, workspace string, lists []*leaders) (threshold place, _ error) {
	for _, list := range lists {
		if err := list.refill(ctx, workspace); err != nil {
			return threshold, err
		}
		if len(list.waiting) == 0 {
			continue
		}
		next := list.waiting[0]
		if threshold.number += next.Clicks; threshold.id == "" || next.Link < threshold.id {
			threshold.id = next.Link
		}
	}
	return threshold, nil
}
