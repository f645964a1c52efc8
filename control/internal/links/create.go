package links

import (
	"cmp"
	"context"
	"slices"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/domains"
	"waypost/control/internal/input"
	"waypost/shared/link"
	"waypost/shared/secret"
)

// Create makes a link in the actor's workspace or, for an anonymous caller, one with a manage token.
func (s *Service) Create(ctx context.Context, actor access.Actor, in Input) (Link, error) {
	o, manageToken, err := s.access.NewOwner(ctx, actor, s.AnonymousLinks())
	if err != nil {
		return Link{}, err
	}
	results, err := s.create(ctx, actor, o, []Input{in})
	if err != nil {
		return Link{}, err
	}
	results[0].Link.ManageToken = manageToken
	return results[0].Link, results[0].Err
}

// Result is the outcome for one of many links: the link, or why not.
type Result struct {
	Link Link
	Err  error
}

func (s *Service) create(ctx context.Context, actor access.Actor, o access.Owner, inputs []Input) ([]Result, error) {
	hosts, err := s.domains.Hosts(ctx)
	if err != nil {
		return nil, err
	}
	c := creation{hosts: hosts, results: make([]Result, len(inputs)), twins: map[int]int{}}
	if err := s.prepare(ctx, actor, o, inputs, &c); err != nil {
		return nil, err
	}
	refusals, err := s.insert(ctx, c.links)
	if err != nil {
		return nil, err
	}
	var events []audit.Event
	var created []link.Link
	for n, i := range c.places {
		if c.results[i].Err = refusals[n]; refusals[n] == nil {
			c.results[i].Link, events = s.view(hosts, c.links[n]), append(events, audit.Created(audit.OfLink(&c.links[n])))
			created = append(created, c.links[n])
		}
	}
	for i, twin := range c.twins {
		c.results[i] = c.results[twin]
		c.results[i].Link.Reused = true
	}
	return c.results, cmp.Or(s.audit.Append(ctx, actor, events...), s.report(ctx, Created, created...))
}

// creation is the state of one request for new links.
type creation struct {
	hosts   *domains.Hosts
	results []Result
	// links are those to store, and places their indices in results.
	links  []link.Link
	places []int
	// twins maps an input that reuses a link of the same request to that link's place.
	twins map[int]int
}

// prepare settles each input: it is refused, or reuses a link, or is a link to store.
func (s *Service) prepare(ctx context.Context, actor access.Actor, o access.Owner, inputs []Input, c *creation) error {
	defaults, err := s.DefaultsOf(ctx, o.Workspace)
	if err != nil {
		return err
	}
	now := s.Now()
	for i, in := range inputs {
		l := link.Link{
			ID: secret.NewID(), Name: link.Name{Domain: defaults.Domain}, Workspace: o.Workspace, ManageHash: o.ManageHash,
			CreatedBy: actor.ID(), CreatedAt: now, ExpiresAt: input.After(now, defaults.Lifetime),
		}
		if l, c.results[i].Err = s.applyInput(ctx, c.hosts, actor, l, in, now); c.results[i].Err != nil {
			continue
		}
		if in.reuses(&l) {
			existing, err := s.reusable(ctx, c.hosts, &in, &l)
			if err != nil {
				return err
			}
			if existing != nil {
				c.results[i].Link = *existing
				continue
			}
			if n := slices.IndexFunc(c.links, func(other link.Link) bool { return in.fits(c.hosts, &l, &other) }); n >= 0 {
				c.twins[i] = c.places[n]
				continue
			}
		}
		c.links, c.places = append(c.links, l), append(c.places, i)
	}
	return nil
}
