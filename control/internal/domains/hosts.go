package domains

import (
	"context"
	"errors"
	"net"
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

const (
	// hostsTTL is how long this process may miss another control's change of the domains or blocked hosts.
	hostsTTL     = time.Second
	hostsTimeout = 10 * time.Second
)

// Hosts is a snapshot of this service's own hosts and the blocked ones, which together decide where a link may lead.
type Hosts struct {
	Base link.Destination
	// Custom has the domains that a workspace has now, and Former those that were removed.
	Custom  map[string]link.Domain
	Former  map[string]bool
	Blocked link.Blocklist

	schemes link.Schemes
	// readAt is when it was read by the system clock, and asOf is the same moment by Settings.Clock.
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
	if hosts := s.cache.current.Load(); hosts != nil && hosts.generation == generation && time.Since(hosts.readAt) < hostsTTL {
		return hosts, nil
	}
	// Requests that find the copy stale at the same time share one read.
	hosts, err, _ := s.cache.reads.Do(strconv.FormatInt(generation, 10), func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), hostsTimeout)
		defer cancel()
		return s.readHosts(ctx, generation)
	})
	return hosts.(*Hosts), err
}

func (s *Service) readHosts(ctx context.Context, generation int64) (*Hosts, error) {
	hosts := &Hosts{Custom: map[string]link.Domain{}, Former: map[string]bool{}, schemes: s.Schemes, readAt: time.Now(), asOf: s.Now(), generation: generation}
	domains, err := s.stores.Domains.All(ctx, store.Where{})
	if err != nil {
		return nil, err
	}
	blocked, err := s.stores.BlockedHosts.All(ctx, store.Where{})
	if err != nil {
		return nil, err
	}
	if hosts.Base, err = link.ParseDestination(s.BaseURL.String()); err != nil {
		return nil, err
	}
	for _, d := range domains {
		if !d.Former() {
			hosts.Custom[d.Host] = d
		} else if d.Host != hosts.Base.Host {
			hosts.Former[d.Host] = true
		}
	}
	hosts.Blocked = link.NewBlocklist(blocked)
	s.cache.current.Store(hosts)
	return hosts, nil
}

// HostsChanged invalidates the snapshot here and on the edges. Call it after every write to the domains or the blocked hosts.
func (s *Service) HostsChanged(ctx context.Context) {
	s.cache.generation.Add(1)
	s.edges.Publish(ctx, store.SitesTopic)
}

// CleanLink is link.CleanEdit under the rules for the link's owner. A workspace's link may
// lead to the further schemes and to this service's short links; RefuseLoops is then still to be asked.
func (h *Hosts) CleanLink(l *link.Link, kept []string) error {
	if l.Workspace == "" {
		return l.CleanEdit(kept, h.Allow)
	}
	return l.CleanWith(h.schemes, kept, h.refuseBlocked)
}

func (h *Hosts) refuseBlocked(d link.Destination) error {
	if h.Blocked.HasHost(d.Host) {
		return fault.New(fault.InvalidURL, "An administrator has blocked links to %s.", d.Host)
	}
	return nil
}

// Allow refuses a destination that is on a blocked host, or is itself a short link of this service.
func (h *Hosts) Allow(d link.Destination) error {
	if name := (link.Name{Domain: h.Custom[d.Host].Host, Key: d.Key()}); name.Key != "" && !name.Reserved() && h.Serves(d) {
		return fault.New(fault.InvalidURL, "This is a short link of this service already. Give the URL that it leads to.")
	}
	return h.refuseBlocked(d)
}

// Serves reports whether a request for d reaches this service. Another port on the same host is another service.
func (h *Hosts) Serves(d link.Destination) bool {
	if d.Scheme != "" {
		return false
	}
	if _, ok := h.Custom[d.Host]; ok {
		return d.Port == "" || d.Port == h.Base.Port
	}
	loopback := func(host string) bool { return setting.Loopback(strings.Trim(host, "[]")) }
	return d.Port == h.Base.Port && (d.Host == h.Base.Host || loopback(d.Host) && loopback(h.Base.Host))
}

// DomainOf returns the domain for a request's Host: that host if it is or was a custom domain, else "" for the default one.
func (h *Hosts) DomainOf(requestHost string) string {
	host := hostOf(requestHost)
	if h.Former[host] {
		return host
	}
	return h.Custom[host].Host
}

// hostOf returns a Host header's name as it is stored.
func hostOf(requestHost string) string {
	if host, _, err := net.SplitHostPort(requestHost); err == nil {
		requestHost = host
	}
	return NormalizeHost(requestHost)
}

// OpenTo reports whether a workspace may have keys on a custom domain.
func (h *Hosts) OpenTo(host, workspace string) bool {
	domain := h.Custom[host]
	return domain.OpenTo(workspace)
}

// CutOff reports whether no visitor reaches the link, because its workspace no longer has its domain.
// A link that is newer than the snapshot had its domain checked when it was created.
func (h *Hosts) CutOff(l *link.Link) bool {
	return l.Domain != "" && !h.OpenTo(l.Domain, l.Workspace) && l.CreatedAt.Before(h.asOf)
}

// OwnedBy normalizes a domain, which is "" for the default one, and refuses it unless the workspace may use it.
func (s *Service) OwnedBy(ctx context.Context, hosts *Hosts, workspace, typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	host := NormalizeHost(typed)
	if typed == "" || host == hosts.Base.Host || strings.EqualFold(typed, s.BaseURL.Host) {
		return "", nil
	}
	domain := hosts.Custom[host]
	if !domain.OpenTo(workspace) { // the snapshot may be from before it was given
		var err error
		if domain, err = s.stores.Domains.Get(ctx, host); err != nil && !errors.Is(err, store.ErrNotFound) {
			return "", err
		}
	}
	if !domain.OpenTo(workspace) {
		return "", fault.Invalid("domain", "%.80q is not one of this workspace's domains. An administrator can add it.", typed)
	}
	return host, nil
}

// BlockedAmong returns the URLs' hosts that are blocked, sorted.
func (h *Hosts) BlockedAmong(urls []string) (hosts []string) {
	for _, u := range urls {
		if d, err := link.ParseStored(u); err == nil && h.Blocked.HasHost(d.Host) {
			hosts = append(hosts, d.Host)
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}
