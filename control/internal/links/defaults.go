package links

import (
	"context"
	"slices"
	"time"

	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
)

// Defaults is what a new link gets unless its maker says otherwise.
type Defaults struct {
	Domain string
	// Lifetime is 0 for a link that never expires.
	Lifetime time.Duration
	// OwnLifetime says that Lifetime is the workspace's choice, and not the server's.
	OwnLifetime bool
}

// DefaultsOf returns the defaults of a workspace, or for "" the server's. It checks no rights.
func (s *Service) DefaultsOf(ctx context.Context, workspace string) (Defaults, error) {
	d := Defaults{Lifetime: s.LinkTTL}
	if workspace == "" {
		return d, nil
	}
	hosts, err := s.domains.Hosts(ctx)
	if err != nil {
		return d, err
	}
	w, err := s.workspaceReads.Do(ctx, workspace, workspace)
	if err != nil {
		return d, record.IgnoreNotFound(err)
	}
	d.OwnLifetime = w.DefaultLifetime != ""
	if w.DefaultLifetime == account.Never {
		d.Lifetime = 0
	} else if w.DefaultLifetime != "" {
		if d.Lifetime, err = link.ParseSpan(w.DefaultLifetime); err != nil {
			return d, err
		}
	}
	d.Domain, err = s.domains.OwnedBy(ctx, hosts, workspace, w.DefaultDomain)
	if fault.Is(err, fault.InvalidRequest) {
		return d, nil // the workspace has lost the domain
	}
	return d, err
}

// readWorkspace answers a batch of requests, which all name the same workspace.
func (s *Service) readWorkspace(ctx context.Context, ids []string) ([]account.Workspace, error) {
	w, err := s.stores.Workspaces.Get(ctx, ids[0])
	return slices.Repeat([]account.Workspace{w}, len(ids)), err
}
