// Package misses lists the keys that visitors asked for and that do not exist.
package misses

import (
	"context"
	"errors"
	"slices"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/config"
	"waypost/control/internal/domains"
	"waypost/control/internal/links"
	"waypost/control/internal/parallel"
	"waypost/control/internal/record"
	"waypost/shared/link"
	"waypost/shared/store"
)

// Listed is how many keys a list shows.
const Listed = 100

// Service reads and clears the lists.
type Service struct {
	*config.Settings
	store   store.Misses
	access  *access.Service
	audit   *audit.Service
	domains *domains.Service
	links   *links.Service
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, access *access.Service, audit *audit.Service, domains *domains.Service, links *links.Service) *Service {
	return &Service{Settings: settings, store: all.Misses, access: access, audit: audit, domains: domains, links: links}
}

// Miss is a name that leads nowhere, with its visits.
type Miss struct {
	link.Name
	Visits int64
	// ImportOnly says that the key is too long for an alias, or has other characters, so only an import can create it.
	ImportOnly bool
}

// List lists the most visited keys of a domain that still lead nowhere. The empty host is the default domain.
func (s *Service) List(ctx context.Context, actor access.Actor, host string) (listed []Miss, _ error) {
	domain, err := s.authorized(ctx, actor, host)
	if err != nil {
		return nil, err
	}
	top, err := s.store.Top(ctx, store.MissList(domain), store.MissesKept)
	if err != nil {
		return nil, err
	}
	for page := range slices.Chunk(top, Listed) {
		names := make([]link.Name, len(page))
		for i, miss := range page {
			if names[i].Key = miss.Key; domain != nil {
				names[i].Domain = domain.Host
			}
		}
		holders := make([]store.Holder, len(names))
		failures := parallel.Each(len(names), func(i int) (err error) {
			holders[i], err = s.links.Resolve(ctx, names[i])
			return err
		})
		if err := errors.Join(failures...); err != nil {
			return nil, err
		}
		for i, holder := range holders {
			if holder == (store.Holder{}) {
				_, noAlias := link.AliasRules{Domain: names[i].Domain, Longest: s.AliasLength, Paths: true}.Parse(names[i].Key)
				listed = append(listed, Miss{names[i], page[i].Visits, noAlias != nil})
			}
		}
		if len(listed) >= Listed {
			return listed[:Listed], nil
		}
	}
	return listed, nil
}

// Clear forgets the missed keys of a domain.
func (s *Service) Clear(ctx context.Context, actor access.Actor, host string) error {
	domain, err := s.authorized(ctx, actor, host)
	if err != nil {
		return err
	}
	subject := audit.Snapshot{Type: "missed_keys", Name: s.BaseURL.Hostname(), Admin: actor.Admin()}
	if domain != nil {
		subject.Name, subject.Workspace = domain.Host, domain.Workspace
	}
	return s.audit.Around(ctx, actor, func() error { return s.store.Clear(ctx, store.MissList(domain)) }, audit.Did("cleared", subject))
}

// authorized returns a custom domain to its owners and to administrators, and nil for the default domain to administrators.
func (s *Service) authorized(ctx context.Context, actor access.Actor, host string) (*link.Domain, error) {
	if err := actor.NeedAccount(); err != nil {
		return nil, err
	}
	hosts, err := s.domains.Hosts(ctx)
	if err != nil {
		return nil, err
	}
	if host == "" || domains.NormalizeHost(host) == hosts.Base.Host {
		return nil, actor.NeedAdmin()
	}
	domain, ok := hosts.Custom[domains.NormalizeHost(host)]
	if !ok {
		return nil, record.NotFound("domain")
	}
	return &domain, s.access.AuthorizeOwnerOrAdmin(ctx, actor, domain.Workspace, "domain")
}
