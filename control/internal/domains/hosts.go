package domains

import (
	"context"
	"errors"
	"net"
	"path"
	"slices"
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

// hostsTTL is how long another control's change of the domains or blocked hosts may go unseen here.
const hostsTTL = time.Second

const hostsTimeout = 10 * time.Second

// Hosts is what decides where a link may lead: this service's own hosts, and the blocked ones.
type Hosts struct {
	Base link.Destination
	// Custom has the domains that a workspace has now, and Former the hosts of the others.
	Custom  map[string]link.Domain
	Former  map[string]bool
	Blocked link.Blocklist

	// readAt is by the machine's clock, and asOf is the same moment by the service's.
	readAt, asOf time.Time
	generation   int64
}

type hostsCache struct {
	current    atomic.Pointer[Hosts]
	generation atomic.Int64
	reads      singleflight.Group
}

// Hosts returns a snapshot that is at most hostsTTL old. Callers must not change it.
func (s *Service) Hosts(ctx context.Context) (*Hosts, error) {
	generation := s.cache.generation.Load()
	if t := s.cache.current.Load(); t != nil && t.generation == generation && time.Since(t.readAt) < hostsTTL {
		return t, nil
	}
	// Requests that find the copy stale at the same time share one read.
	t, err, _ := s.cache.reads.Do(strconv.FormatInt(generation, 10), func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), hostsTimeout)
		defer cancel()
		return s.readHosts(ctx, generation)
	})
	return t.(*Hosts), err
}

func (s *Service) readHosts(ctx context.Context, generation int64) (*Hosts, error) {
	t := &Hosts{Custom: map[string]link.Domain{}, Former: map[string]bool{}, readAt: time.Now(), asOf: s.Now(), generation: generation}
	domains, err := s.stores.Domains.All(ctx, store.Where{})
	if err != nil {
		return nil, err
	}
	hosts, err := s.stores.BlockedHosts.All(ctx, store.Where{})
	if err != nil {
		return nil, err
	}
	if t.Base, err = link.ParseDestination(s.BaseURL.String()); err != nil {
		return nil, err
	}
	for _, d := range domains {
		if !d.Former() {
			t.Custom[d.Host] = d
		} else if d.Host != t.Base.Host {
			t.Former[d.Host] = true
		}
	}
	t.Blocked = link.NewBlocklist(hosts)
	s.cache.current.Store(t)
	return t, nil
}

// HostsChanged follows every write to the domains or the blocked hosts.
// Hosts returns a snapshot that is at most hostsTTL old. Callers must not change it.
func (s *Service) HostsChanged(ctx context.Context) {
	s.cache.generation.Add(1)
	s.edges.Publish(ctx, store.SitesTopic)
}

// Allow is the check that Link.Clean asks for.
func (t *Hosts) Allow(d link.Destination) error {
	if t.Blocked.HasHost(d.Host) {
		return fault.New(fault.InvalidURL, "An administrator has blocked links to %s.", d.Host)
	}
	first, _, _ := strings.Cut(path.Clean("/" + strings.ReplaceAll(d.Path, `\`, "/"))[1:], "/")
	if first != "" && !link.Reserved(first) && t.Serves(d) {
		return fault.New(fault.InvalidURL, "This is a short link of this service already. Give the URL that it leads to.")
	}
	return nil
}

// Serves reports whether a request for d reaches this service. Another port on the same host is another service.
func (t *Hosts) Serves(d link.Destination) bool {
	if _, ok := t.Custom[d.Host]; ok {
		return d.Port == "" || d.Port == t.Base.Port
	}
	loopback := func(host string) bool { return setting.Loopback(strings.Trim(host, "[]")) }
	return d.Port == t.Base.Port && (d.Host == t.Base.Host || loopback(d.Host) && loopback(t.Base.Host))
}

// DomainOf returns the domain that a request's Host means: itself if it is or was one of ours, else the default one.
func (t *Hosts) DomainOf(requestHost string) string {
	host := hostOf(requestHost)
	if t.Former[host] {
		return host
	}
	return t.Custom[host].Host
}

// hostOf returns a Host header's name as it is stored.
func hostOf(requestHost string) string {
	if host, _, err := net.SplitHostPort(requestHost); err == nil {
		requestHost = host
	}
	return NormalizeHost(requestHost)
}

// CutOff reports whether no visitor reaches the link, because its workspace no longer has its domain.
// A link that is newer than this copy had its domain checked in the catalog.
func (t *Hosts) CutOff(l *link.Link) bool {
	return l.Domain != "" && t.Custom[l.Domain].Workspace != l.Workspace && l.CreatedAt.Before(t.asOf)
}

// OwnedBy returns the stored form of a domain on which the workspace may have keys.
func (s *Service) OwnedBy(ctx context.Context, t *Hosts, workspace, typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	host := NormalizeHost(typed)
	if typed == "" || host == t.Base.Host || strings.EqualFold(typed, s.BaseURL.Host) {
		return "", nil
	}
	domain, ok := t.Custom[host]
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

// BlockedAmong returns the URLs' hosts that are blocked, sorted.
func (t *Hosts) BlockedAmong(urls []string) (hosts []string) {
	for _, u := range urls {
		if d, err := link.ParseDestination(u); err == nil && t.Blocked.HasHost(d.Host) {
			hosts = append(hosts, d.Host)
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}
