package abuse

import (
	"context"
	"errors"
	"strings"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/domains"
	"waypost/control/internal/input"
	"waypost/control/internal/paging"
	"waypost/control/internal/record"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

const maxBlockedHosts = 10_000

// BlockedHosts lists the hosts to which no link may lead, by name.
func (s *Service) BlockedHosts(ctx context.Context, actor access.Actor, p paging.Request) (paging.Page[link.BlockedHost], error) {
	if err := actor.NeedAdmin(); err != nil {
		return paging.Page[link.BlockedHost]{}, err
	}
	return paging.OfTable(ctx, s.stores.BlockedHosts, p, func(h link.BlockedHost) string { return h.Host })
}

func (s *Service) loggedHosts() audit.Table[link.BlockedHost] {
	return audit.Logged(s.audit, s.stores.BlockedHosts, audit.OfBlockedHost)
}

// BlockHost blocks a host and its subdomains, also for existing links. The reason may be empty.
func (s *Service) BlockHost(ctx context.Context, actor access.Actor, host, reason string) (blocked link.BlockedHost, err error) {
	if err := actor.NeedAdmin(); err != nil {
		return blocked, err
	}
	blocked.CreatedAt = s.Now()
	if blocked.Host, err = domains.ParseHost(strings.TrimPrefix(strings.TrimSpace(host), "*.")); err != nil {
		return blocked, err
	}
	if strings.TrimSpace(reason) != "" {
		if blocked.Reason, err = input.Text("reason", reason, MaxReason); err != nil {
			return blocked, err
		}
	}
	if err := record.CheckLimit(ctx, s.stores.BlockedHosts, store.Where{}, maxBlockedHosts, "blocked hosts"); err != nil {
		return blocked, err
	}
	defer s.domains.HostsChanged(ctx)
	if err = s.loggedHosts().Insert(ctx, actor, blocked); errors.Is(err, store.ErrExists) {
		err = fault.New(fault.Conflict, "%s is blocked already.", blocked.Host).On("host")
	}
	return blocked, err
}

// UnblockHost lets links lead to a host again.
func (s *Service) UnblockHost(ctx context.Context, actor access.Actor, host string) error {
	if err := actor.NeedAdmin(); err != nil {
		return err
	}
	defer s.domains.HostsChanged(ctx)
	// Try the exact text first: an IP address may be stored in a notation that is now normalized differently, or refused.
	err := s.loggedHosts().Delete(ctx, actor, host)
	if errors.Is(err, store.ErrNotFound) {
		err = s.loggedHosts().Delete(ctx, actor, domains.NormalizeHost(host))
	}
	return record.OrNotFound(err, "blocked host")
}

// HostBlocked reports whether the host, or a domain above it, is blocked.
func (s *Service) HostBlocked(ctx context.Context, actor access.Actor, host string) (bool, error) {
	if err := actor.NeedAdmin(); err != nil {
		return false, err
	}
	hosts, err := s.domains.Hosts(ctx)
	if err != nil {
		return false, err
	}
	return hosts.Blocked.HasHost(domains.NormalizeHost(host)), nil
}
