package links

import (
	"context"
	"slices"

	"waypost/shared/link"
)

// EachSelected passes the workspace's links that a filter selects to visit, in no order. It checks no rights.
// Unless among is nil it reads only the links with those ids, of which there must be few, and the filter has no Search or Key.
func (s *Service) EachSelected(ctx context.Context, workspace string, f Filter, among []string, visit func(*link.Link)) error {
	sel, err := s.selection(ctx, workspace, f)
	if err != nil {
		return err
	}
	each := func(links []link.Link) error {
		for i := range links {
			visit(&links[i])
		}
		return nil
	}
	if among == nil {
		return s.scan(ctx, sel, each)
	}
	links, err := s.selectedAmong(ctx, sel, among)
	if err != nil {
		return err
	}
	return each(links)
}

// MatchingIDs returns the ids of the workspace's links that a filter selects, and never nil. It checks no rights.
// Those of one tag or one custom domain come from an index.
func (s *Service) MatchingIDs(ctx context.Context, workspace string, f Filter) ([]string, error) {
	sel, err := s.selection(ctx, workspace, f)
	if err != nil {
		return nil, err
	}
	ids := []string{}
	if q := sel.query; sel.countable() && sel.keepsAll() && (q.Tag != "" || q.Domain != "") {
		q.Limit = s.maxScan + 1
		found, err := s.stores.Links.IDs(ctx, q)
		if len(found) > s.maxScan {
			return nil, tooManyLinks()
		}
		return append(ids, found...), err
	}
	err = s.scan(ctx, sel, func(links []link.Link) error {
		ids = append(ids, idsOf(links)...)
		return nil
	})
	return ids, err
}

// selectedAmong reads links by their ids, and returns those that are in a selection without words or a key.
func (s *Service) selectedAmong(ctx context.Context, sel *selection, ids []string) ([]link.Link, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	links, err := s.stores.Links.GetMany(ctx, ids)
	if err != nil {
		return nil, err
	}
	q := &sel.query
	return s.kept(ctx, sel, slices.DeleteFunc(links, func(l link.Link) bool {
		return l.Workspace != q.Workspace || q.Tag != "" && !slices.Contains(l.Tags, q.Tag)
	}))
}
