package links

import (
	"context"
	"slices"

	"waypost/control/internal/access"
	"waypost/control/internal/paging"
	"waypost/shared/account"
	"waypost/shared/link"
	"waypost/shared/store"
)

// List lists the links of the actor's workspace, a page at a time.
func (s *Service) List(ctx context.Context, actor access.Actor, f Filter) (paging.Page[Link], error) {
	sel, err := s.selectionFor(ctx, actor, f)
	if err != nil {
		return paging.Page[Link]{}, err
	}
	read := s.sortedPage
	if f.Sort.byAge() {
		read = s.newestPage
	} else if f.Sort == ByClicks {
		read = s.mostClickedPage
	}
	found, err := read(ctx, sel)
	if err != nil {
		return paging.Page[Link]{}, err
	}
	views, err := s.withCounts(ctx, found.Items)
	return paging.Page[Link]{Items: views, NextCursor: found.NextCursor}, err
}

func (s *Service) selectionFor(ctx context.Context, actor access.Actor, f Filter) (*selection, error) {
	if err := actor.Need(account.Viewer); err != nil {
		return nil, err
	}
	return s.selection(ctx, actor.Workspace, f)
}

// newestPage refuses no workspace for its size. Where matches are rare, the page is short and its cursor goes on from the last link read.
func (s *Service) newestPage(ctx context.Context, sel *selection) (found paging.Page[link.Link], _ error) {
	page, err := sel.NewestFirst()
	if err != nil {
		return found, err
	}
	if page.After.ID != "" {
		sel.query.After = page.After
	}
	links, err := s.next(ctx, sel, page.Limit)
	short := func() bool { return len(links) < page.Limit && !sel.done }
	if err == nil && short() {
		err = s.scans.Run(ctx, sel.query.Workspace, func() error {
			for short() && sel.read < s.maxScan {
				more, err := s.next(ctx, sel, paging.MaxSize)
				if err != nil {
					return err
				}
				links = append(links, more...)
			}
			return nil
		})
	}
	if short() {
		return paging.Page[link.Link]{Items: links, NextCursor: paging.Cursor(paging.CursorAt(sel.query.After.CreatedAt, sel.query.After.ID))}, err
	}
	return paging.PageOf(links, page.Limit, func(l link.Link) string { return paging.CursorAt(l.CreatedAt, l.ID) }), err
}

func (s *Service) sortedPage(ctx context.Context, sel *selection) (found paging.Page[link.Link], _ error) {
	position, limit, err := sel.Decode()
	if err != nil {
		return found, err
	}
	after, err := parsePlace(position, sel.Sort)
	if err != nil {
		return found, err
	}
	places, _, err := s.rank(ctx, sel, ranking{first: limit, after: after})
	if err != nil {
		return found, err
	}
	page := paging.PageOf(places, limit, func(p place) string { return p.cursor(sel.Sort) })
	links, err := s.linksAt(ctx, sel.query.Workspace, page.Items)
	return paging.Page[link.Link]{Items: links, NextCursor: page.NextCursor}, err
}

// EachMatch passes all the links that a filter selects to visit, in its order. Newest first, there may be any number.
func (s *Service) EachMatch(ctx context.Context, actor access.Actor, f Filter, visit func([]link.Link) error) error {
	if f.IDs != nil {
		return s.eachPicked(ctx, actor, f, visit)
	}
	sel, err := s.selectionFor(ctx, actor, f)
	if err != nil {
		return err
	}
	if f.Sort.byAge() {
		return s.each(ctx, sel, visit)
	}
	places, _, err := s.rank(ctx, sel, ranking{first: s.maxScan})
	if err != nil {
		return err
	}
	for some := range slices.Chunk(places, paging.MaxSize) {
		links, err := s.linksAt(ctx, actor.Workspace, some)
		if err == nil {
			err = visit(links)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// EachPage passes all of a workspace's links to visit, a thousand at a time, newest first. It checks no rights.
func (s *Service) EachPage(ctx context.Context, workspace string, visit func([]link.Link) error) error {
	return s.each(ctx, &selection{query: store.LinkQuery{Workspace: workspace}}, visit)
}
