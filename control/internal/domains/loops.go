package domains

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"waypost/shared/fault"
	"waypost/shared/link"
)

const (
	// maxHops is how many redirects browsers follow. A loop shows as a chain that is longer.
	maxHops = 20
	// maxLookups and maxBeneath bound the check of one link.
	maxLookups = 200
	maxBeneath = 1000
	// anyPath stands for whatever a visitor adds to a key that forwards paths.
	anyPath = "/\uFFFF"

	turnTimeout = 10 * time.Second
)

var (
	errLoop = fault.New(fault.InvalidURL, "This would make a loop: it leads back to itself, or through more than %d of this service's short links.", maxHops)
	errMaze = fault.New(fault.InvalidURL, "This can lead to too many of this service's short links to rule out a loop. Give the address where visitors should end up.")
)

// TakeTurn waits until no other request in this process is between checking and storing a link that depends on
// other links. Two such changes can each be right and together make a loop, or put a key beneath a stranger's.
func (s *Service) TakeTurn(ctx context.Context) (done func(), _ error) {
	ctx, cancel := context.WithTimeout(ctx, turnTimeout)
	defer cancel()
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return nil, fault.Away(fmt.Errorf("waiting for other changes to links: %w", err))
	}
	return func() { s.turn.Release(1) }, nil
}

// LeadsHere reports whether a destination of the link, stored or as typed, is on this service.
func (h *Hosts) LeadsHere(l *link.Link) bool {
	return slices.ContainsFunc(l.Destinations(), func(url string) bool {
		d, err := link.ParseDestination(url)
		return err == nil && h.Serves(d)
	})
}

// RefuseLoops checks links that are about to be stored together, and returns for each nil or why it would close a loop.
// It follows every rule, variant and fallback, and also links that are disabled or have ended, since they can come back.
func (s *Service) RefuseLoops(ctx context.Context, hosts *Hosts, links []*link.Link) ([]error, error) {
	refusals := make([]error, len(links))
	if !slices.ContainsFunc(links, hosts.LeadsHere) {
		return refusals, nil
	}
	unsaved := drafts{}
	for i, l := range links {
		others := unsaved[l.Folded()]
		unsaved[l.Folded()] = append(others, l)
		w := s.newWalk(hosts, unsaved)
		for _, target := range l.Targets() {
			if err := w.from(ctx, target); errors.Is(err, errLoop) || errors.Is(err, errMaze) {
				refusals[i], unsaved[l.Folded()] = fault.From(err).On(target.Field), others
				break
			} else if err != nil {
				return nil, err
			}
		}
	}
	return refusals, nil
}

// walk follows visitors through this service's addresses.
type walk struct {
	*Service
	hosts   *Hosts
	unsaved drafts
	lookups int
	// ends has the names from which every way is known to end.
	ends map[link.Name]bool
	// starts are the destinations of links that a forwarded path can reach. They are still to be followed.
	starts []link.Target
}

func (s *Service) newWalk(hosts *Hosts, unsaved drafts) *walk {
	return &walk{Service: s, hosts: hosts, unsaved: unsaved, ends: map[link.Name]bool{}}
}

// from follows a destination, by itself and with any path that may be added to it.
func (w *walk) from(ctx context.Context, target link.Target) error {
	for w.starts = append(w.starts, target); len(w.starts) > 0; w.starts = w.starts[1:] {
		for _, rest := range []string{"", anyPath} {
			if err := w.follow(ctx, w.starts[0], rest, 1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *walk) follow(ctx context.Context, target link.Target, rest string, hops int) error {
	d, notWeb := link.ParseDestination(target.URL)
	if notWeb != nil || !w.hosts.Serves(d) {
		return nil
	}
	if target.Forwards {
		d.Path += rest
	}
	name := link.Name{Domain: w.hosts.DomainOf(d.Host), Key: d.Key()}
	if w.ends[name] || name.Reserved() || strings.HasSuffix(name.Key, "+") {
		return nil
	}
	if hops > maxHops {
		return errLoop
	}
	next, rest, err := w.visit(ctx, name)
	for i := 0; err == nil && i < len(next); i++ {
		err = w.follow(ctx, next[i], rest, hops+1)
	}
	w.ends[name] = err == nil
	return err
}

// visit returns where a visit to the name can be sent, and the path that is forwarded there.
func (w *walk) visit(ctx context.Context, name link.Name) (next []link.Target, rest string, err error) {
	domain := w.hosts.Custom[name.Domain]
	if name.Domain == "" {
		domain = link.Domain{RootURL: w.RootURL, NotFoundURL: w.NotFoundURL}
	}
	if name.Key == "" {
		return []link.Target{{URL: domain.RootURL}}, "", nil
	}
	if w.lookups++; w.lookups > maxLookups || "/"+name.Key == anyPath { // beneath the root is every key
		return nil, "", errMaze
	}
	if above, open := strings.CutSuffix(name.Key, anyPath); open {
		if err := w.startBeneath(ctx, link.Name{Domain: name.Domain, Key: above}); err != nil {
			return nil, "", err
		}
	}
	switch holder, rest, err := w.find(ctx, name, w.unsaved); {
	case err != nil || holder.IsPage():
		return nil, "", err
	case holder.Link != nil:
		return holder.Link.Targets(), rest, nil
	}
	return []link.Target{{URL: domain.NotFoundURL}}, "", nil
}

// startBeneath adds the links beneath a name to those that the walk starts from.
func (w *walk) startBeneath(ctx context.Context, name link.Name) error {
	holders, err := w.stores.Keys.Beneath(ctx, []link.Name{name}, "", maxBeneath+1)
	if err != nil {
		return err
	}
	if len(holders) > maxBeneath {
		return errMaze
	}
	for _, h := range holders {
		if h.Link != nil {
			w.starts = append(w.starts, w.unsaved.over(h.Link.Name, h).Link.Targets()...)
		}
	}
	prefix := name.Folded().String() + "/"
	for folded, links := range w.unsaved {
		for i := 0; i < len(links) && strings.HasPrefix(folded.String(), prefix); i++ {
			w.starts = append(w.starts, links[i].Targets()...)
		}
	}
	return nil
}
