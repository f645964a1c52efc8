package links

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"waypost/control/internal/access"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
)

func tooManyPicked() error {
	return fault.New(fault.TooLarge, "Select at most 1,000 links at a time. To narrow the list, search or filter it.")
}

// Picked returns the links with the ids, newest first. It leaves out those that the actor's workspace does not have.
func (s *Service) Picked(ctx context.Context, actor access.Actor, ids []string) ([]link.Link, error) {
	if err := actor.Need(account.Viewer); err != nil {
		return nil, err
	}
	ids = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(ids))), func(id string) bool { return !utf8.ValidString(id) })
	if len(ids) > MaxBulk {
		return nil, tooManyPicked()
	} else if len(ids) == 0 {
		return nil, nil
	}
	links, err := s.stores.Links.GetMany(ctx, ids)
	slices.SortFunc(links, func(a, b link.Link) int { return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), strings.Compare(b.ID, a.ID)) })
	return slices.DeleteFunc(links, func(l link.Link) bool { return l.Workspace != actor.Workspace }), err
}

// PickMatches returns all the links that a filter selects, newest first, or refuses more than one bulk request takes.
func (s *Service) PickMatches(ctx context.Context, actor access.Actor, f Filter) (picked []link.Link, _ error) {
	sel, err := s.selectionFor(ctx, actor, f)
	if err != nil {
		return nil, err
	}
	err = s.scans.Run(ctx, actor.Workspace, func() error {
		return s.each(ctx, sel, func(links []link.Link) error {
			if picked = append(picked, links...); len(picked) > MaxBulk {
				return tooManyPicked()
			} else if sel.read > s.maxScan {
				return tooManyLinks()
			}
			return nil
		})
	})
	return picked, err
}

func (s *Service) eachPicked(ctx context.Context, actor access.Actor, f Filter, visit func([]link.Link) error) error {
	if !f.Sort.byAge() || !reflect.DeepEqual(f, Filter{IDs: f.IDs, Sort: f.Sort}) {
		return fault.Invalid("ids", "Give ids, or filters and a sort, but not both.")
	}
	links, err := s.Picked(ctx, actor, f.IDs)
	if err != nil {
		return err
	}
	return visit(links)
}
