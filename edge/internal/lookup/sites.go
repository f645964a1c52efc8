package lookup

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"maps"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

const (
	// rereadEvery covers a control that died before it sent its notice.
	rereadEvery = 10 * time.Second
	retryEvery  = 250 * time.Millisecond
	readTimeout = 2 * time.Second
)

var errNotLoaded = fault.Away(errors.New("the domains have not been read from the catalog yet"))

// SitesCache holds the last good copy of the custom domains and the blocked hosts.
type SitesCache struct {
	// DefaultHost is the base URL's host, without a port. It serves the default domain even if it is
	// a former custom one, since the operator has moved there. Set it before the first Read.
	DefaultHost string

	tables  store.Tables
	log     *slog.Logger
	current atomic.Pointer[Sites]
	changed chan struct{}
}

// Sites is one copy. It never changes.
type Sites struct {
	domains map[string]*link.Domain
	blocked link.Blocklist
	// version rises when blocked changes.
	version uint32
}

// NewSitesCache returns a cache that is empty until it is read.
func NewSitesCache(tables store.Tables, log *slog.Logger) *SitesCache {
	return &SitesCache{tables: tables, log: log, changed: make(chan struct{}, 1)}
}

// Changed asks Run to read again. It never blocks.
func (c *SitesCache) Changed() {
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

// Current returns the last good copy. Without one the edge cannot tell whose key a request names.
func (c *SitesCache) Current() (*Sites, error) {
	if s := c.current.Load(); s != nil {
		return s, nil
	}
	return nil, errNotLoaded
}

// Run keeps the copy fresh until ctx ends.
func (c *SitesCache) Run(ctx context.Context) {
	warnings := rate.Sometimes{Interval: time.Minute}
	for ctx.Err() == nil {
		wait := rereadEvery
		if err := c.Read(ctx); err != nil && ctx.Err() == nil {
			warnings.Do(func() { c.log.Warn("cannot read the domains and blocked hosts", "error", err) })
			wait = retryEvery
		}
		select {
		case <-ctx.Done():
		case <-c.changed:
		case <-time.After(wait):
		}
	}
}

// Read makes a new copy. It must not be called while Run runs.
func (c *SitesCache) Read(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	domains, err := c.tables.Domains.All(ctx, store.Where{})
	if err != nil {
		return err
	}
	blocked, err := c.tables.BlockedHosts.All(ctx, store.Where{})
	if err != nil {
		return err
	}
	next := &Sites{domains: make(map[string]*link.Domain, len(domains)), blocked: link.NewBlocklist(blocked), version: 1}
	for _, domain := range domains {
		if domain.Former() && domain.Host == c.DefaultHost {
			continue
		}
		for _, address := range []*string{&domain.RootURL, &domain.NotFoundURL} {
			// An earlier release let these lead to the domain's own dashboard, where an unknown key would now lead back.
			d, err := link.ParseDestination(*address)
			if err == nil && (next.blocked.HasHost(d.Host) || d.Host == domain.Host && d.Host != c.DefaultHost && link.DashboardKey([]byte(d.Key()))) {
				*address = ""
			}
		}
		if domain.Block != nil {
			domain.DomainFiles = link.DomainFiles{}
		}
		next.domains[domain.Host] = &domain
	}
	if was := c.current.Load(); was != nil {
		if next.version = was.version; !maps.Equal(was.blocked, next.blocked) {
			next.version++
		}
	}
	c.current.Store(next)
	return nil
}

// Domain returns the present or former custom domain that a lower-case Host header names, or nil for the default domain.
func (s *Sites) Domain(host []byte) *link.Domain {
	if len(s.domains) == 0 {
		return nil
	}
	host, _, _ = bytes.Cut(host, []byte(":"))
	return s.domains[string(bytes.TrimSuffix(host, []byte(".")))]
}

// Blocks reports whether any destination of a link is on a blocked host.
// The answer stays in the entry until the list changes.
func (s *Sites) Blocks(e *Entry) bool {
	if len(s.blocked) == 0 {
		return false
	}
	check := e.blockedCheck.Load()
	if check>>1 != s.version {
		if check = s.version << 1; s.blocked.HasAny(e.Destinations()...) {
			check |= 1
		}
		e.blockedCheck.Store(check)
	}
	return check&1 == 1
}
