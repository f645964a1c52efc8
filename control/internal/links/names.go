package links

import (
	"context"
	"errors"

	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

// KeyAttempts bounds the search for a free generated key. Among 60 billion keys, a second attempt is already rare.
const KeyAttempts = 8

// Availability says whether a link can have its name.
type Availability struct {
	// Holder is what has the name now. If the name is not refused, that is nothing, or a deleted link to replace.
	Holder  store.Holder
	Refusal error
}

// Resolve returns the link or poll that a visit to the name finds, or an empty holder.
func (s *Service) Resolve(ctx context.Context, name link.Name) (store.Holder, error) {
	return s.domains.Find(ctx, name)
}

// appendSpellings appends a name, then the other spellings that a visit to it tries.
func appendSpellings(names []link.Name, name link.Name) []link.Name {
	names = append(names, name)
	for _, key := range link.Spellings(name.Key) {
		names = append(names, link.Name{Domain: name.Domain, Key: key})
	}
	return names
}

// CheckNames says whether the links can be stored together: that their names are free, take no visitors from another
// workspace, and close no loop. For keys without a slash that forward nothing and lead elsewhere, it takes one round trip.
func (s *Service) CheckNames(ctx context.Context, links []link.Link) ([]Availability, error) {
	var names []link.Name
	starts := make([]int, 0, len(links)+1)
	for i := range links {
		starts, names = append(starts, len(names)), appendSpellings(names, links[i].Name)
	}
	starts = append(starts, len(names))
	holders, err := s.stores.Keys.Resolve(ctx, names)
	if err != nil {
		return nil, err
	}
	found := make([]Availability, len(links))
	for i := range links {
		own, spellings := holders[starts[i]], holders[starts[i]+1:starts[i+1]]
		found[i] = Availability{Holder: own, Refusal: refuseName(&links[i], own, spellings)}
		if s.Compat.Takes([]byte(links[i].Key)) {
			found[i].Refusal = fault.Invalid("alias", "%q belongs to another shortener's API, which this server answers. Choose another alias.", links[i].Key)
		}
	}
	hosts, err := s.domains.Hosts(ctx)
	if err != nil {
		return nil, err
	}
	if err := refuseMore(links, found, func(open []*link.Link) ([]error, error) { return s.refuseNesting(ctx, open) }); err != nil {
		return nil, err
	}
	return found, refuseMore(links, found, func(open []*link.Link) ([]error, error) { return s.domains.RefuseLoops(ctx, hosts, open) })
}

func refuseName(l *link.Link, holder store.Holder, spellings []store.Holder) error {
	held := func(h store.Holder) bool { return h.Link != nil && (!h.Link.Deleted() || reservesKey(h.Link)) }
	if was := holder.Link; held(holder) && was.Deleted() && was.Workspace == l.Workspace && !was.Blocked {
		return nil
	}
	if held(holder) || holder.IsPage() {
		return aliasTaken(l.Key)
	}
	// Two links or polls without a workspace count as having different owners.
	foreign := func(workspace, id string) bool { return id != l.ID && (workspace == "" || workspace != l.Workspace) }
	for _, h := range spellings {
		if (held(h) || h.IsPage()) && foreign(h.Owner()) {
			return fault.New(fault.AliasTaken, "%q is another spelling of someone else's key, and would catch their visitors. Choose another alias.", l.Key).On("alias")
		}
	}
	return nil
}

func aliasTaken(key string) error {
	return fault.New(fault.AliasTaken, "The alias %q is taken. Choose another.", key).On("alias")
}

// insert stores validated links in three round trips, and returns for each nil or why its name was refused.
// A link without a key is given a generated one, in place.
func (s *Service) insert(ctx context.Context, links []link.Link) (refusals []error, err error) {
	refusals = make([]error, len(links))
	generated := make([]bool, len(links))
	pending := make([]int, len(links))
	for i := range links {
		pending[i], generated[i] = i, links[i].Key == ""
	}
	for attempt := 0; attempt < KeyAttempts && len(pending) > 0; attempt++ {
		batch := make([]link.Link, len(pending))
		for n, i := range pending {
			if generated[i] {
				links[i].Key = link.NewKey()
			}
			batch[n] = links[i]
		}
		refused, err := s.insertNamed(ctx, batch)
		if err != nil {
			return nil, err
		}
		var again []int
		for n, i := range pending {
			if refusals[i] = refused[n]; generated[i] && fault.Is(refused[n], fault.AliasTaken) {
				again = append(again, i)
			}
		}
		pending = again
	}
	return refusals, nil
}

// insertNamed lets a single link share its round trips with those of concurrent requests.
func (s *Service) insertNamed(ctx context.Context, links []link.Link) (_ []error, err error) {
	found := make([]Availability, 1)
	if len(links) == 1 {
		found[0], err = s.newLinks.Do(ctx, "", links[0])
	} else {
		found, err = s.checkAndCreate(ctx, links)
	}
	if err != nil {
		return nil, err
	}
	// This stays out of the shared batch: it needs the live store, which other requests must not fail for.
	return s.replaceDeleted(ctx, links, found)
}

// checkAndCreate stores the links whose names nothing holds.
func (s *Service) checkAndCreate(ctx context.Context, links []link.Link) ([]Availability, error) {
	done, err := s.takeTurnFor(ctx, links...)
	if err != nil {
		return nil, err
	}
	defer done()
	found, err := s.CheckNames(ctx, links)
	if err != nil {
		return nil, err
	}
	return found, s.createUnheld(ctx, links, found)
}

// InsertAvailable stores the links whose names CheckNames found available.
func (s *Service) InsertAvailable(ctx context.Context, links []link.Link, found []Availability) ([]error, error) {
	if err := s.createUnheld(ctx, links, found); err != nil {
		return nil, err
	}
	return s.replaceDeleted(ctx, links, found)
}

// createUnheld stores, in one write, the links whose names have no holder. It adds a refusal to found where a name was taken meanwhile.
func (s *Service) createUnheld(ctx context.Context, links []link.Link, found []Availability) error {
	var fresh []link.Link
	var places []int
	for i, v := range found {
		if v.Refusal == nil && v.Holder.Link == nil {
			fresh, places = append(fresh, links[i]), append(places, i)
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	taken, err := s.stores.Links.Create(ctx, fresh)
	if err != nil {
		return err
	}
	var created []link.Name
	for n, i := range places {
		if taken[n] {
			found[i].Refusal = aliasTaken(links[i].Key)
		} else {
			created = append(created, links[i].Name)
		}
	}
	s.edges.Announce(ctx, created...)
	return nil
}

// replaceDeleted stores the links that take over the name of a deleted one, and returns the refusals of all.
func (s *Service) replaceDeleted(ctx context.Context, links []link.Link, found []Availability) ([]error, error) {
	refusals := make([]error, len(links))
	for i, v := range found {
		if refusals[i] = v.Refusal; v.Refusal != nil || v.Holder.Link == nil {
			continue
		}
		if err := s.release.Schedule(ctx, v.Holder.Link); err != nil {
			return nil, err
		}
		if err := s.Replace(ctx, *v.Holder.Link, links[i]); errors.Is(err, store.ErrStale) {
			refusals[i] = aliasTaken(links[i].Key)
		} else if err != nil {
			return nil, err
		}
	}
	return refusals, nil
}
