package domains

import (
	"context"

	"waypost/shared/link"
	"waypost/shared/store"
)

// Find returns what a visit to the name finds, as an edge would, or an empty holder.
func (s *Service) Find(ctx context.Context, name link.Name) (store.Holder, error) {
	holder, _, err := s.find(ctx, name, nil)
	return holder, err
}

// find is Find as if the drafts were stored. It also returns the path that a link above the name is to forward.
func (s *Service) find(ctx context.Context, name link.Name, unsaved drafts) (_ store.Holder, rest string, _ error) {
	tries := []link.Parent{{Key: name.Key}}
	for _, key := range link.Spellings(name.Key) {
		tries = append(tries, link.Parent{Key: key})
	}
	tries = append(tries, link.Parents(name.Key)...)
	names := make([]link.Name, len(tries))
	for i, try := range tries {
		names[i] = link.Name{Domain: name.Domain, Key: try.Key}
	}
	holders, err := s.stores.Keys.Find(ctx, names)
	if err != nil {
		return store.Holder{}, "", err
	}
	for i, try := range tries {
		h := unsaved.over(names[i], holders[i])
		if try.Rest == "" && h != (store.Holder{}) || h.Link != nil && h.Link.ForwardPath {
			return h, try.Rest, nil
		}
	}
	return store.Holder{}, "", nil
}

// drafts are links that are about to be stored, by their folded names.
type drafts map[link.Name][]*link.Link

// over returns what a lookup of the name will find, given what it finds now.
func (d drafts) over(name link.Name, stored store.Holder) store.Holder {
	exact := stored.Name() == name
	for _, l := range d[name.Folded()] {
		if l.Name == name {
			return store.Holder{Link: l}
		}
		if !exact && l.Folded() == name && l.IgnoresCase() {
			stored = store.Holder{Link: l}
		}
	}
	return stored
}
