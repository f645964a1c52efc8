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
	// rereadEvery heals a notice that control did not live to send.
	rereadEvery = 10 * time.Second
	retryEvery  = 250 * time.Millisecond
	readTimeout = 2 * time.Second
)

var errUnread = fault.Away(errors.New("the domains have not been read from the catalog yet"))

// SitesCache holds the last good copy.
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
	// edition rises when blocked changes.
	edition uint32
}

// NewSitesCache returns a directory that is empty until it is read.
func NewSitesCache(tables store.Tables, log *slog.Logger) *SitesCache {
	return &SitesCache{tables: tables, log: log, changed: make(chan struct{}, 1)}
}

// Changed asks Run to read again. It never blocks.
func (d *SitesCache) Changed() {
	select {
	case d.changed <- struct{}{}:
	default:
	}
}

// Current returns the last good copy. Without one the edge cannot tell whose key a request names.
func (d *SitesCache) Current() (*Sites, error) {
	if s := d.current.Load(); s != nil {
		return s, nil
	}
	return nil, errUnread
}

// Run keeps the copy fresh until ctx ends.
func (d *SitesCache) Run(ctx context.Context) {
	warnings := rate.Sometimes{Interval: time.Minute}
	for ctx.Err() == nil {
		wait := rereadEvery
		if err := d.Read(ctx); err != nil && ctx.Err() == nil {
			warnings.Do(func() { d.log.Warn("cannot read the domains and blocked hosts", "error", err) })
			wait = retryEvery
		}
		select {
		case <-ctx.Done():
		case <-d.changed:
		case <-time.After(wait):
		}
	}
}

// Read makes a new copy. It must not be called while Run runs.
func (d *SitesCache) Read(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	domains, err := d.tables.Domains.All(ctx, store.Where{})
	if err != nil {
		return err
	}
	blocked, err := d.tables.BlockedHosts.All(ctx, store.Where{})
	if err != nil {
		return err
	}
	next := &Sites{domains: make(map[string]*link.Domain, len(domains)), blocked: link.NewBlocklist(blocked), edition: 1}
	for _, domain := range domains {
		if domain.Former() && domain.Host == d.DefaultHost {
			continue
		}
		if next.blocked.HasAny(domain.RootURL) {
			domain.RootURL = ""
		}
		if next.blocked.HasAny(domain.NotFoundURL) {
			domain.NotFoundURL = ""
		}
		next.domains[domain.Host] = &domain
	}
	if was := d.current.Load(); was != nil {
		if next.edition = was.edition; !maps.Equal(was.blocked, next.blocked) {
			next.edition++
		}
	}
	d.current.Store(next)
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
	verdict := e.Verdict.Load()
	if verdict>>1 != s.edition {
		if verdict = s.edition << 1; s.blocked.HasAny(e.Destinations()...) {
			verdict |= 1
		}
		e.Verdict.Store(verdict)
	}
	return verdict&1 == 1
}
