package service

import (
	"context"
	"errors"
	"net"
	"path"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/setting"
	"waypost/shared/store"
)

// sitesLife is how long another control's change of the domains or blocked hosts may go unseen here.
const sitesLife = time.Second

const sitesDeadline = 10 * time.Second

// sites is what decides where a link may lead: this service's own hosts, and the blocked ones.
type sites struct {
	base link.Destination
	// domains has those that a workspace has now, and former the hosts of the others.
	domains map[string]link.Domain
	former  map[string]bool
	blocked link.Blocklist

	// readAt is by the machine's clock, and asOf is the same moment by the service's.
	readAt, asOf time.Time
	generation   int64
}

type siteCache struct {
	current    atomic.Pointer[sites]
	generation atomic.Int64
	reads      singleflight.Group
}

func (s *Service) sites(ctx context.Context) (*sites, error) {
	generation := s.siteCache.generation.Load()
	if t := s.siteCache.current.Load(); t != nil && t.generation == generation && time.Since(t.readAt) < sitesLife {
		return t, nil
	}
	// Requests that find the copy stale at the same time share one read.
	t, err, _ := s.siteCache.reads.Do(strconv.FormatInt(generation, 10), func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sitesDeadline)
		defer cancel()
		return s.readSites(ctx, generation)
	})
	return t.(*sites), err
}

func (s *Service) readSites(ctx context.Context, generation int64) (*sites, error) {
	t := &sites{domains: map[string]link.Domain{}, former: map[string]bool{}, readAt: time.Now(), asOf: s.now(), generation: generation}
	domains, err := s.stores.Domains.All(ctx, store.Where{})
	if err != nil {
		return nil, err
	}
	hosts, err := s.stores.BlockedHosts.All(ctx, store.Where{})
	if err != nil {
		return nil, err
	}
	if t.base, err = link.ParseDestination(s.BaseURL.String()); err != nil {
		return nil, err
	}
	for _, d := range domains {
		if !d.Former() {
			t.domains[d.Host] = d
		} else if d.Host != t.base.Host {
			t.former[d.Host] = true
		}
	}
	t.blocked = link.NewBlocklist(hosts)
	s.siteCache.current.Store(t)
	return t, nil
}

// sitesChanged follows every write to the domains or the blocked hosts.
func (s *Service) sitesChanged(ctx context.Context) {
	s.siteCache.generation.Add(1)
	s.publish(ctx, store.SitesTopic)
}

// allow is the check that Link.Clean asks for.
func (t *sites) allow(d link.Destination) error {
	if t.blocked.HasHost(d.Host) {
		return fault.New(fault.InvalidURL, "An administrator has blocked links to %s.", d.Host)
	}
	first, _, _ := strings.Cut(path.Clean("/" + strings.ReplaceAll(d.Path, `\`, "/"))[1:], "/")
	if first != "" && !link.Reserved(first) && t.ours(d) {
		return fault.New(fault.InvalidURL, "This is a short link of this service already. Give the URL that it leads to.")
	}
	return nil
}

// ours reports whether a request for d reaches this service. Another port on the same host is another service.
func (t *sites) ours(d link.Destination) bool {
	if _, ok := t.domains[d.Host]; ok {
		return d.Port == "" || d.Port == t.base.Port
	}
	loopback := func(host string) bool { return setting.Loopback(strings.Trim(host, "[]")) }
	return d.Port == t.base.Port && (d.Host == t.base.Host || loopback(d.Host) && loopback(t.base.Host))
}

// domainOf returns the domain that a request's Host means: itself if it is or was one of ours, else the default one.
func (t *sites) domainOf(requestHost string) string {
	host := hostOf(requestHost)
	if t.former[host] {
		return host
	}
	return t.domains[host].Host
}

// hostOf returns a Host header's name as it is stored.
func hostOf(requestHost string) string {
	if host, _, err := net.SplitHostPort(requestHost); err == nil {
		requestHost = host
	}
	return foldHost(requestHost)
}

// cutOff reports whether no visitor reaches the link, because its workspace no longer has its domain.
// A link that is newer than this copy had its domain checked in the catalog.
func (t *sites) cutOff(l *link.Link) bool {
	return l.Domain != "" && t.domains[l.Domain].Workspace != l.Workspace && l.CreatedAt.Before(t.asOf)
}

// ownDomain returns the stored form of a domain on which the workspace may have keys.
func (s *Service) ownDomain(ctx context.Context, t *sites, workspace, typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	host := foldHost(typed)
	if typed == "" || host == t.base.Host || strings.EqualFold(typed, s.BaseURL.Host) {
		return "", nil
	}
	domain, ok := t.domains[host]
	if !ok {
		var err error
		if domain, err = s.stores.Domains.Get(ctx, host); err != nil && !errors.Is(err, store.ErrNotFound) {
			return "", err
		}
	}
	if domain.Former() || domain.Workspace != workspace {
		return "", fault.Invalid("domain", "%.80q is not one of this workspace's domains. An administrator can add it.", typed)
	}
	return host, nil
}
