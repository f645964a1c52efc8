// Package domains gives custom domains to workspaces, and knows which hosts are this service's, which are blocked,
// and where a visit to one of its own addresses leads.
package domains

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/semaphore"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/config"
	"waypost/control/internal/edgecache"
	"waypost/control/internal/input"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

// Service manages domains.
type Service struct {
	*config.Settings
	stores stores
	access *access.Service
	audit  *audit.Service
	edges  *edgecache.Notifier
	cache  hostsCache
	turn   *semaphore.Weighted
}

type stores struct {
	Domains      store.Table[link.Domain]
	BlockedHosts store.Table[link.BlockedHost]
	Workspaces   store.Table[account.Workspace]
	Keys         store.Keys
	Records      store.Records
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, access *access.Service, audit *audit.Service, edges *edgecache.Notifier) *Service {
	own := stores{all.Domains, all.BlockedHosts, all.Workspaces, all.Keys, all.Records}
	return &Service{Settings: settings, stores: own, access: access, audit: audit, edges: edges, turn: semaphore.NewWeighted(1)}
}

const maxDomains = 1000

// Input is the changes to a domain.
type Input struct {
	RootURL, NotFoundURL                        input.Field[string]
	AppleAppSiteAssociation, AssetLinks, Robots input.Field[string]
	// SharedWith is for administrators.
	SharedWith input.Field[[]string]
}

// List lists the domains that the actor's workspace owns, and those that are shared with it.
func (s *Service) List(ctx context.Context, actor access.Actor) ([]link.Domain, error) {
	if err := actor.Need(account.Viewer); err != nil {
		return nil, err
	}
	return s.openTo(ctx, actor.Workspace)
}

// ListAll lists the domains of every workspace.
func (s *Service) ListAll(ctx context.Context, actor access.Actor) ([]link.Domain, error) {
	if err := actor.NeedAdmin(); err != nil {
		return nil, err
	}
	domains, err := s.stores.Domains.All(ctx, store.Where{})
	return slices.DeleteFunc(domains, func(d link.Domain) bool { return d.Former() }), err
}

// Add gives a host to a workspace. An empty workspace means the actor's.
func (s *Service) Add(ctx context.Context, actor access.Actor, host, workspace string) (link.Domain, error) {
	if err := actor.NeedAdmin(); err != nil {
		return link.Domain{}, err
	}
	workspace = cmp.Or(workspace, actor.Workspace)
	host, err := ParseHost(host)
	if err != nil {
		return link.Domain{}, err
	}
	hosts, err := s.Hosts(ctx)
	if err != nil {
		return link.Domain{}, err
	}
	if host == hosts.Base.Host {
		return link.Domain{}, fault.Invalid("host", "%s is the default domain, which all workspaces share.", host)
	}
	if _, err := s.stores.Workspaces.Get(ctx, workspace); errors.Is(err, store.ErrNotFound) {
		return link.Domain{}, fault.Invalid("workspace", "There is no workspace with this id.")
	} else if err != nil {
		return link.Domain{}, err
	}
	domains, err := s.ListAll(ctx, actor)
	if err != nil {
		return link.Domain{}, err
	}
	if len(domains) >= maxDomains {
		return link.Domain{}, record.LimitReached(maxDomains, "domains")
	}
	domain := link.Domain{Host: host, Workspace: workspace, CreatedAt: s.Now()}
	err = s.audit.Around(ctx, actor, func() error { return s.insert(ctx, &domain) }, audit.Created(audit.OfDomain(domain)))
	return domain, err
}

// insert stores a new domain, or puts it in the place of one without an owner, which stays shared.
func (s *Service) insert(ctx context.Context, domain *link.Domain) error {
	defer s.HostsChanged(ctx)
	if err := s.stores.Domains.Insert(ctx, *domain); !errors.Is(err, store.ErrExists) {
		return err
	}
	_, err := s.stores.Domains.Update(ctx, domain.Host, func(d *link.Domain) error {
		if d.Workspace != "" {
			return fault.New(fault.Conflict, "%s belongs to a workspace already. Share it, or remove it there first.", domain.Host).On("host")
		}
		domain.SharedWith = without(d.SharedWith, domain.Workspace)
		*d = *domain
		return nil
	})
	return err
}

// Edit changes a domain, for an owner of its workspace or an administrator.
func (s *Service) Edit(ctx context.Context, actor access.Actor, host string, in Input) (link.Domain, error) {
	if err := actor.NeedAccount(); err != nil {
		return link.Domain{}, err
	}
	hosts, err := s.Hosts(ctx)
	if err != nil {
		return link.Domain{}, err
	}
	return s.update(ctx, actor, host, func(d *link.Domain) error {
		// Administrators pass; the members of a workspace that the domain is only shared with do not.
		if err := s.access.AuthorizeOwnerOrAdmin(ctx, actor, d.Workspace, "domain"); fault.Is(err, fault.NotFound) && d.OpenTo(actor.Workspace) {
			return fault.New(fault.Forbidden, "This domain is shared with your workspace. Only its owners and administrators can change it.")
		} else if err != nil {
			return err
		}
		if in.SharedWith.Set {
			if err := actor.NeedAdmin(); err != nil {
				return err
			}
			if err := s.shareWith(ctx, d, in.SharedWith.Value, "shared_with"); err != nil || !in.setsContent() {
				return err
			}
		}
		return s.applyContent(ctx, hosts, d, &in)
	})
}

// update changes a domain that is not a former one, and logs that.
func (s *Service) update(ctx context.Context, actor access.Actor, host string, change func(*link.Domain) error) (link.Domain, error) {
	domain, err := audit.Logged(s.audit, s.stores.Domains, audit.OfDomain).Update(ctx, actor, NormalizeHost(host), func(d *link.Domain) error {
		if d.Former() {
			return store.ErrNotFound
		}
		return change(d)
	})
	if err == nil {
		s.HostsChanged(ctx)
	}
	return domain, record.OrNotFound(err, "domain")
}

// Remove takes a domain from all its workspaces. Its links are kept, and work again if it is given back.
func (s *Service) Remove(ctx context.Context, actor access.Actor, host string) error {
	if err := actor.NeedAdmin(); err != nil {
		return err
	}
	defer s.HostsChanged(ctx)
	domain, err := s.stores.Domains.Get(ctx, NormalizeHost(host))
	if err != nil {
		return record.OrNotFound(err, "domain")
	}
	return s.audit.Around(ctx, actor, func() error {
		_, err := s.stores.Domains.Update(ctx, domain.Host, func(d *link.Domain) error {
			if d.Former() {
				return record.NotFound("domain")
			}
			Retire(d)
			return nil
		})
		return err
	}, audit.Deleted(audit.OfDomain(domain)))
}

// Retire turns a domain into a former one: only its host and its creation time are kept.
func Retire(d *link.Domain) { *d = link.Domain{Host: d.Host, CreatedAt: d.CreatedAt} }

// ChangeEach applies change to each domain that a workspace owns.
func (s *Service) ChangeEach(ctx context.Context, workspace string, change func(*link.Domain)) error {
	domains, err := s.stores.Domains.All(ctx, record.ByWorkspace(workspace))
	if err != nil {
		return err
	}
	return s.changeAll(ctx, domains, func(d *link.Domain) {
		if d.Workspace == workspace {
			change(d)
		}
	})
}

// changeAll applies change to the newest state of each of the domains.
func (s *Service) changeAll(ctx context.Context, domains []link.Domain, change func(*link.Domain)) error {
	if len(domains) > 0 {
		defer s.HostsChanged(ctx)
	}
	for _, domain := range domains {
		if _, err := s.stores.Domains.Update(ctx, domain.Host, func(d *link.Domain) error { change(d); return nil }); err != nil {
			return err
		}
	}
	return nil
}

// Check returns nil if the host is one of this service's. Anyone may ask, as a TLS proxy does.
func (s *Service) Check(ctx context.Context, host string) error {
	hosts, err := s.Hosts(ctx)
	if err != nil {
		return err
	}
	if host = hostOf(host); host == hosts.Base.Host || hosts.Custom[host].Host != "" {
		return nil
	}
	return record.NotFound("domain")
}
