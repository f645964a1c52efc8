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
