package service

import (
	"context"
	"errors"
	"slices"
	"strings"

	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

const mostDomains = 1000

// DomainInput is the changes to where a domain's root and its unknown keys lead.
type DomainInput struct {
	RootURL, NotFoundURL Field[string]
}

// Domains lists the domains of the actor's workspace.
func (s *Service) Domains(ctx context.Context, actor Actor) ([]link.Domain, error) {
	if err := actor.need(account.Viewer); err != nil {
		return nil, err
	}
	return s.stores.Domains.All(ctx, byWorkspace(actor.Workspace))
}

// AllDomains lists the domains of every workspace.
func (s *Service) AllDomains(ctx context.Context, actor Actor) ([]link.Domain, error) {
	if err := actor.needAdmin(); err != nil {
		return nil, err
	}
	domains, err := s.stores.Domains.All(ctx, store.Where{})
	return slices.DeleteFunc(domains, func(d link.Domain) bool { return d.Former() }), err
}

// AddDomain gives a host to a workspace, which for "" is the actor's.
func (s *Service) AddDomain(ctx context.Context, actor Actor, host, workspace string) (link.Domain, error) {
	if err := actor.needAdmin(); err != nil {
		return link.Domain{}, err
	}
	if workspace == "" {
		workspace = actor.Workspace
	}
	host, err := parseHost(host)
	if err != nil {
		return link.Domain{}, err
	}
	t, err := s.sites(ctx)
	if err != nil {
		return link.Domain{}, err
	}
	if host == t.base.Host {
		return link.Domain{}, fault.Invalid("host", "%s is the default domain, which all workspaces share.", host)
	}
	if _, err := s.stores.Workspaces.Get(ctx, workspace); errors.Is(err, store.ErrNotFound) {
		return link.Domain{}, fault.Invalid("workspace", "There is no workspace with this id.")
	} else if err != nil {
		return link.Domain{}, err
	}
	domains, err := s.AllDomains(ctx, actor)
	if err != nil {
		return link.Domain{}, err
	}
	if len(domains) >= mostDomains {
		return link.Domain{}, noRoom(mostDomains, "domains")
	}
	domain := link.Domain{Host: host, Workspace: workspace, CreatedAt: s.now()}
	return domain, s.insertDomain(ctx, domain)
}

// insertDomain stores a new domain, or puts it in the place of a former one.
func (s *Service) insertDomain(ctx context.Context, domain link.Domain) error {
	defer s.sitesChanged(ctx)
	if err := s.stores.Domains.Insert(ctx, domain); !errors.Is(err, store.ErrExists) {
		return err
	}
	_, err := s.stores.Domains.Update(ctx, domain.Host, func(d *link.Domain) error {
		if !d.Former() {
			return fault.New(fault.Conflict, "%s belongs to a workspace already. Remove it there first.", domain.Host).On("host")
		}
		*d = domain
		return nil
	})
	return err
}

// EditDomain changes a domain, for an owner of its workspace or an administrator.
func (s *Service) EditDomain(ctx context.Context, actor Actor, host string, in DomainInput) (link.Domain, error) {
	if actor.User == nil {
		return link.Domain{}, needAccount()
	}
	t, err := s.sites(ctx)
	if err != nil {
		return link.Domain{}, err
	}
	domain, err := s.stores.Domains.Update(ctx, foldHost(host), func(d *link.Domain) error {
		if d.Former() {
			return store.ErrNotFound
		}
		if !actor.Admin() {
			if err := s.authorize(ctx, actor, owner{workspace: d.Workspace}, account.Owner, "domain"); err != nil {
				return err
			}
		}
		if d.Block != nil {
			return fault.New(fault.Forbidden, "An administrator has blocked this domain.")
		}
		if err := t.applyLanding("root_url", in.RootURL, &d.RootURL); err != nil {
			return err
		}
		return t.applyLanding("not_found_url", in.NotFoundURL, &d.NotFoundURL)
	})
	if err == nil {
		s.sitesChanged(ctx)
	}
	return domain, orNotFound(err, "domain")
}

func (t *sites) applyLanding(field string, typed Field[string], target *string) error {
	if typed.Value == "" || typed.Value == *target {
		typed.applyTo(target)
		return nil
	}
	d, err := link.ParseDestination(typed.Value)
	if err == nil {
		err = t.allow(d)
	}
	if _, custom := t.domains[d.Host]; err == nil && field == "root_url" && custom && t.ours(d) {
		err = fault.New(fault.InvalidURL, "The root cannot lead to a domain of this service, which could lead back.")
	}
	if err != nil {
		return fault.From(err).On(field)
	}
	*target = d.URL
	return nil
}

// RemoveDomain takes a domain from its workspace. Its links are kept, and work again if it is given back.
func (s *Service) RemoveDomain(ctx context.Context, actor Actor, host string) error {
	if err := actor.needAdmin(); err != nil {
		return err
	}
	defer s.sitesChanged(ctx)
	_, err := s.stores.Domains.Update(ctx, foldHost(host), func(d *link.Domain) error {
		if d.Former() {
			return store.ErrNotFound
		}
		retire(d)
		return nil
	})
	return orNotFound(err, "domain")
}

// retire makes a domain a former one, which keeps nothing of its workspace.
func retire(d *link.Domain) { *d = link.Domain{Host: d.Host, CreatedAt: d.CreatedAt} }

// changeEachDomain applies change to each of a workspace's domains.
func (s *Service) changeEachDomain(ctx context.Context, workspace string, change func(*link.Domain)) error {
	domains, err := s.stores.Domains.All(ctx, byWorkspace(workspace))
	if err != nil || len(domains) == 0 {
		return err
	}
	defer s.sitesChanged(ctx)
	for _, domain := range domains {
		_, err := s.stores.Domains.Update(ctx, domain.Host, func(d *link.Domain) error {
			if d.Workspace == workspace {
				change(d)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// CheckDomain returns nil if the host is one of this service's. Anyone may ask, as a TLS proxy does.
func (s *Service) CheckDomain(ctx context.Context, host string) error {
	t, err := s.sites(ctx)
	if err != nil {
		return err
	}
	if host = hostOf(host); host == t.base.Host || t.domains[host].Host != "" {
		return nil
	}
	return notFound("domain")
}

func parseHost(typed string) (string, error) {
	if host := foldHost(typed); host != "" {
		return host, nil
	}
	return "", fault.Invalid("host", "Give a host name such as go.example.com, with no scheme, port or path.")
}

// foldHost returns a host as it is stored, or "" for what is no host name.
func foldHost(typed string) string {
	host, _ := link.ParseHost(strings.TrimSpace(typed))
	return host
}
