package domains

import (
	"context"
	"errors"
	"slices"

	"waypost/control/internal/access"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

const maxSharedWith = 100

// Share opens a domain to one more workspace, or closes it to that one. It is for administrators.
func (s *Service) Share(ctx context.Context, actor access.Actor, host, workspace string, open bool) error {
	if err := actor.NeedAdmin(); err != nil {
		return err
	}
	_, err := s.update(ctx, actor, host, func(d *link.Domain) error {
		workspaces := without(d.SharedWith, workspace)
		if open {
			workspaces = append(workspaces, workspace)
		}
		return s.shareWith(ctx, d, workspaces, "workspace")
	})
	return err
}

// shareWith sets the workspaces besides its owner that may use a domain. Errors name the field.
func (s *Service) shareWith(ctx context.Context, d *link.Domain, workspaces []string, field string) error {
	workspaces = slices.Compact(slices.Sorted(slices.Values(workspaces)))
	if d.Workspace != "" {
		workspaces = without(workspaces, d.Workspace)
	}
	if len(workspaces) > maxSharedWith {
		return fault.Invalid(field, "A domain is shared with at most %d workspaces.", maxSharedWith)
	}
	for _, id := range workspaces {
		if d.OpenTo(id) {
			continue
		}
		if _, err := s.stores.Workspaces.Get(ctx, id); errors.Is(err, store.ErrNotFound) {
			return fault.Invalid(field, "There is no workspace with the id %.40q.", id)
		} else if err != nil {
			return err
		}
	}
	if d.SharedWith = workspaces; d.Former() {
		Retire(d)
	}
	return nil
}

// Leave takes all its domains from a workspace that is being erased. One that it shared stays open to the
// others, without an owner and without the addresses and files that the owner had set.
func (s *Service) Leave(ctx context.Context, workspace string) error {
	domains, err := s.openTo(ctx, workspace)
	if err != nil {
		return err
	}
	return s.changeAll(ctx, domains, func(d *link.Domain) {
		others := without(d.SharedWith, workspace)
		if d.Workspace == workspace || d.Workspace == "" && len(others) == 0 {
			Retire(d)
		}
		d.SharedWith = others
	})
}

// openTo lists the domains that a workspace owns or may use.
func (s *Service) openTo(ctx context.Context, workspace string) ([]link.Domain, error) {
	domains, err := s.stores.Domains.All(ctx, store.Where{})
	return slices.DeleteFunc(domains, func(d link.Domain) bool { return !d.OpenTo(workspace) }), err
}

func without(workspaces []string, id string) []string {
	return slices.DeleteFunc(slices.Clone(workspaces), func(other string) bool { return other == id })
}
