// Package aliases gives polls and rooms an alias and a custom domain. Such a name is a key of its own, which leads to the id.
package aliases

import (
	"context"
	"errors"
	"strings"

	"waypost/control/internal/access"
	"waypost/control/internal/config"
	"waypost/control/internal/domains"
	"waypost/control/internal/edgecache"
	"waypost/control/internal/input"
	"waypost/control/internal/links"
	"waypost/control/internal/release"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// Service claims and frees aliases.
type Service struct {
	*config.Settings
	aliases store.Aliases
	edges   *edgecache.Notifier
	domains *domains.Service
	links   *links.Service
	release *release.Service
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, edges *edgecache.Notifier, domains *domains.Service, links *links.Service, release *release.Service) *Service {
	return &Service{Settings: settings, aliases: all.Aliases, edges: edges, domains: domains, links: links, release: release}
}

// Parse returns the address with the fields applied that are set, under the rules for a link's alias and domain. An empty value clears.
func (s *Service) Parse(ctx context.Context, owner access.Owner, was link.Address, alias, domain input.Field[string]) (next link.Address, err error) {
	next = was
	if domain.Set && domain.Value != was.Domain {
		if err := owner.CheckOption("domain"); err != nil {
			return was, err
		}
		hosts, err := s.domains.Hosts(ctx)
		if err != nil {
			return was, err
		}
		if next.Domain, err = s.domains.OwnedBy(ctx, hosts, owner.Workspace, domain.Value); err != nil {
			return was, err
		}
	}
	alias.ApplyTo(&next.Alias)
	switch next.Alias = strings.TrimSpace(next.Alias); {
	case next.Alias == "" || next == was:
	case next.Alias != was.Alias:
		next.Alias, err = link.AliasRules{Domain: next.Domain, Longest: s.AliasLength, Paths: owner.Workspace != ""}.Parse(next.Alias)
	default:
		err = next.NameOf("").Check() // the new domain may reserve the key
	}
	return next, err
}

// OfCopy returns the address of a duplicate: no alias, and the original's domain unless the owner has lost that.
func (s *Service) OfCopy(ctx context.Context, owner access.Owner, original link.Address) (link.Address, error) {
	address, err := s.Parse(ctx, owner, link.Address{}, input.Field[string]{}, input.Set(original.Domain))
	if err != nil && fault.From(err).Cause == nil { // a refusal, not a failure
		return link.Address{}, nil
	}
	return address, err
}

// Move runs write, which changes the address of the poll or room with the id target, or creates it. It claims the
// new name before, and frees the old one afterwards. If this process dies in between, a job frees the one that is unused.
func (s *Service) Move(ctx context.Context, target string, owner access.Owner, was, next link.Address, write func() error) error {
	own, from, to := link.Name{Key: target}, was.NameOf(target), next.NameOf(target)
	if from == to {
		return write()
	}
	if err := s.release.ScheduleAliases(ctx, target, from, to); err != nil {
		return err
	}
	if to != own {
		if err := s.claim(ctx, link.Alias{ID: secret.NewID(), Name: to, Target: target, Workspace: owner.Workspace, CreatedAt: s.Now()}); err != nil {
			return err
		}
	}
	err := write()
	unused := from
	if err != nil {
		unused = to
	}
	// After an outage the write may still take place, so only the job can tell which name is unused.
	if !fault.Is(err, fault.Unavailable) {
		if err := s.release.FreeAlias(ctx, target, unused); err != nil {
			s.Log.Warn("leaving an alias for a job to free", "error", err)
		}
	}
	return err
}

func (s *Service) claim(ctx context.Context, a link.Alias) error {
	found, err := s.links.CheckNames(ctx, []link.Link{{ID: a.Target, Name: a.Name, Workspace: a.Workspace}})
	if err != nil {
		return err
	}
	holder := found[0].Holder
	if leftOver := holder.Alias != nil && holder.Alias.Target == a.Target; !leftOver && found[0].Refusal != nil {
		return found[0].Refusal
	}
	if holder.Link != nil { // a deleted one
		if err := s.release.Schedule(ctx, holder.Link); err != nil {
			return err
		}
	}
	if holder == (store.Holder{}) {
		err = s.aliases.Create(ctx, a)
	} else {
		err = s.aliases.Replace(ctx, holder, a)
	}
	if errors.Is(err, store.ErrExists) || errors.Is(err, store.ErrStale) {
		return fault.New(fault.AliasTaken, "The alias %q is taken. Choose another.", a.Name.Key).On("alias")
	}
	s.edges.Announce(ctx, a.Name)
	return err
}
