package links

import (
	"context"
	"slices"
	"strings"

	"waypost/control/internal/domains"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

// namesPerProbe is how many forwarding keys one query checks for strangers beneath them.
const namesPerProbe = 50

// takeTurnFor is domains.TakeTurn, if the checks of one of the links depend on other links.
func (s *Service) takeTurnFor(ctx context.Context, links ...link.Link) (done func(), _ error) {
	hosts, err := s.domains.Hosts(ctx)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(links, func(l link.Link) bool { return l.ForwardPath || strings.Contains(l.Key, "/") || hosts.LeadsHere(&l) }) {
		return func() {}, nil
	}
	return s.domains.TakeTurn(ctx)
}

// takeTurnToEdit is takeTurnFor for what an edit sets.
func (s *Service) takeTurnToEdit(ctx context.Context, in *Input) (done func(), _ error) {
	return s.takeTurnFor(ctx, link.Link{Name: link.Name{Key: in.Alias}, URL: in.URL.Value, Options: in.Options})
}

// checkInPlace checks an edit that keeps the link's name against the other links. It checks only what changes.
func (s *Service) checkInPlace(ctx context.Context, hosts *domains.Hosts, was, next *link.Link) error {
	if next.ForwardPath && !was.ForwardPath {
		if err := only(s.refuseNesting(ctx, []*link.Link{next})); err != nil {
			return err
		}
	}
	if slices.Equal(was.Targets(), next.Targets()) {
		return nil
	}
	return only(s.domains.RefuseLoops(ctx, hosts, []*link.Link{next}))
}

// only returns the error of a check, or else its refusal of the one link.
func only(refusals []error, err error) error {
	if err != nil {
		return err
	}
	return refusals[0]
}

// refuseMore runs a check on the links that are not refused yet, and adds its refusals to found.
func refuseMore(links []link.Link, found []Availability, check func([]*link.Link) ([]error, error)) error {
	var open []*link.Link
	var places []int
	for i := range links {
		if found[i].Refusal == nil {
			open, places = append(open, &links[i]), append(places, i)
		}
	}
	refusals, err := check(open)
	for n, refusal := range refusals {
		found[places[n]].Refusal = refusal
	}
	return err
}

// refuseNesting returns for each link nil, or that it would take paths that lead to another workspace's link, or the reverse.
func (s *Service) refuseNesting(ctx context.Context, links []*link.Link) ([]error, error) {
	refusals := make([]error, len(links))
	forwarding := map[string][]int{} // by workspace
	for i, l := range links {
		if l.ForwardPath {
			forwarding[l.Workspace] = append(forwarding[l.Workspace], i)
		}
	}
	for _, places := range forwarding {
		for part := range slices.Chunk(places, namesPerProbe) {
			if err := s.refuseAboveStrangers(ctx, links, part, refusals); err != nil {
				return nil, err
			}
		}
	}
	above, err := s.linksAbove(ctx, links)
	if err != nil {
		return nil, err
	}
	for i, l := range links {
		if l.ForwardPath && refusals[i] == nil {
			above[l.Folded()] = append(above[l.Folded()], l)
		}
	}
	for i, l := range links {
		foreign := func(other *link.Link) bool {
			return other.ForwardPath && other.ID != l.ID && other.Workspace != l.Workspace
		}
		for _, parent := range link.Parents(l.Key) {
			if slices.ContainsFunc(above[link.Name{Domain: l.Domain, Key: parent.Key}], foreign) {
				refusals[i] = fault.New(fault.AliasTaken, "%q is beneath %q, whose paths another workspace forwards.", l.Key, parent.Key).On("alias")
			}
		}
	}
	return refusals, nil
}

// refuseAboveStrangers checks the links at the places, which are one workspace's. It asks for each only if some are refused.
func (s *Service) refuseAboveStrangers(ctx context.Context, links []*link.Link, places []int, refusals []error) error {
	names := make([]link.Name, len(places))
	for n, i := range places {
		names[n] = links[i].Name
	}
	first := links[places[0]]
	strangers, err := s.stores.Keys.Beneath(ctx, names, first.Workspace, 1)
	if err != nil || len(strangers) == 0 {
		return err
	}
	if len(places) == 1 {
		refusals[places[0]] = fault.New(fault.AliasTaken, "Another workspace has a key beneath %q, so this link cannot forward its paths.", first.Key).On("alias")
		return nil
	}
	for n := 0; n < len(places) && err == nil; n++ {
		err = s.refuseAboveStrangers(ctx, links, places[n:n+1], refusals)
	}
	return err
}

// linksAbove returns the stored links at the parents of the links' keys: those that visits find, and deleted ones that hold their keys.
func (s *Service) linksAbove(ctx context.Context, links []*link.Link) (map[link.Name][]*link.Link, error) {
	above := map[link.Name][]*link.Link{}
	var names []link.Name
	for _, l := range links {
		for _, parent := range link.Parents(l.Key) {
			name := link.Name{Domain: l.Domain, Key: parent.Key}
			if _, listed := above[name]; !listed {
				above[name], names = nil, append(names, name)
			}
		}
	}
	if len(names) == 0 {
		return above, nil
	}
	for _, lookUp := range []func(context.Context, []link.Name) ([]store.Holder, error){s.stores.Keys.Find, s.stores.Keys.Resolve} {
		holders, err := lookUp(ctx, names)
		if err != nil {
			return nil, err
		}
		for i, h := range holders {
			if h.Link != nil {
				above[names[i]] = append(above[names[i]], h.Link)
			}
		}
	}
	return above, nil
}
