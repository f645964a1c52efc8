package service

import (
	"context"
	"errors"
	"strings"

	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

const mostBlockedHosts = 10_000

// BlockLink sets or lifts the direct block of anyone's link. A block with another cause stays.
func (s *Service) BlockLink(ctx context.Context, actor Actor, id string, blocked bool) error {
	_, err := s.blockLink(ctx, actor, id, blocked)
	return err
}

func (s *Service) blockLink(ctx context.Context, actor Actor, id string, blocked bool) (next link.Link, err error) {
	if err := actor.needAdmin(); err != nil {
		return next, err
	}
	err = s.changeLink(ctx, id, func(ctx context.Context, was link.Link) error {
		next = was
		next.SetBlock(link.DirectBlock, blocked)
		return s.replaceLink(ctx, was, next)
	})
	return next, orNotFound(err, "link")
}

// BlockedHosts lists the hosts to which no link may lead, by name.
func (s *Service) BlockedHosts(ctx context.Context, actor Actor, p Paging) (List[link.BlockedHost], error) {
	if err := actor.needAdmin(); err != nil {
		return List[link.BlockedHost]{}, err
	}
	return pageOfTable(ctx, s.stores.BlockedHosts, p, func(h link.BlockedHost) string { return h.Host })
}

// BlockHost blocks a host and its subdomains, for the links that exist too. The reason may be empty.
func (s *Service) BlockHost(ctx context.Context, actor Actor, host, reason string) (blocked link.BlockedHost, err error) {
	if err := actor.needAdmin(); err != nil {
		return blocked, err
	}
	blocked.CreatedAt = s.now()
	if blocked.Host, err = parseHost(strings.TrimPrefix(strings.TrimSpace(host), "*.")); err != nil {
		return blocked, err
	}
	if strings.TrimSpace(reason) != "" {
		if blocked.Reason, err = parseText("reason", reason, MaxReason); err != nil {
			return blocked, err
		}
	}
	if err := needRoom(ctx, s.stores.BlockedHosts, store.Where{}, mostBlockedHosts, "blocked hosts"); err != nil {
		return blocked, err
	}
	defer s.sitesChanged(ctx)
	if err = s.stores.BlockedHosts.Insert(ctx, blocked); errors.Is(err, store.ErrExists) {
		err = fault.New(fault.Conflict, "%s is blocked already.", blocked.Host).On("host")
	}
	return blocked, err
}

// UnblockHost lets links lead to a host again.
func (s *Service) UnblockHost(ctx context.Context, actor Actor, host string) error {
	if err := actor.needAdmin(); err != nil {
		return err
	}
	defer s.sitesChanged(ctx)
	// An address may be stored in a notation that is now read otherwise, or refused.
	err := s.stores.BlockedHosts.Delete(ctx, host)
	if errors.Is(err, store.ErrNotFound) {
		err = s.stores.BlockedHosts.Delete(ctx, foldHost(host))
	}
	return orNotFound(err, "blocked host")
}

// HostBlocked reports whether the host, or a domain above it, is blocked.
func (s *Service) HostBlocked(ctx context.Context, actor Actor, host string) (bool, error) {
	if err := actor.needAdmin(); err != nil {
		return false, err
	}
	t, err := s.sites(ctx)
	if err != nil {
		return false, err
	}
	return t.blocked.HasHost(foldHost(host)), nil
}
