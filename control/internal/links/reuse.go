package links

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"time"

	"waypost/control/internal/domains"
	"waypost/control/internal/linkoption"
	"waypost/control/internal/paging"
	"waypost/shared/link"
	"waypost/shared/store"
)

// reusable returns the newest live link that can stand in for wanted, which the input describes, or nil.
// It looks at the newest thousand with that destination.
func (s *Service) reusable(ctx context.Context, hosts *domains.Hosts, in *Input, wanted *link.Link) (*Link, error) {
	query := store.LinkQuery{Workspace: wanted.Workspace, URL: wanted.URL, Domain: wanted.Domain, Key: wanted.Key, Page: store.Page{Limit: paging.MaxSize}}
	candidates, err := s.stores.Links.List(ctx, query)
	if err != nil {
		return nil, err
	}
	candidates = slices.DeleteFunc(candidates, func(l link.Link) bool { return !in.fits(hosts, wanted, &l) })
	usedUp, err := s.usedUp(ctx, candidates)
	i := slices.Index(usedUp, false)
	if err != nil || i < 0 {
		return nil, err
	}
	view, err := s.withCount(ctx, candidates[i])
	view.Reused = true
	return &view, err
}

// reuses reports whether another link may stand in for wanted.
func (in *Input) reuses(wanted *link.Link) bool {
	return in.Reuse && wanted.Workspace != "" && wanted.PasswordHash == ""
}

// fits reports whether l is live, and has wanted's destination, its domain and all that the input gives.
func (in *Input) fits(hosts *domains.Hosts, wanted, l *link.Link) bool {
	if l.URL != wanted.URL || l.Domain != wanted.Domain || l.PasswordHash != "" {
		return false
	}
	switch status := statusOf(hosts, l, wanted.CreatedAt, false); {
	case status != Active && (status != Scheduled || !l.StartsAt.Equal(wanted.StartsAt)),
		in.Alias != "" && l.Key != wanted.Key,
		in.Title.Set && l.Title != wanted.Title,
		(in.Tags.Set || len(in.AddTags) > 0) && !slices.Equal(slices.Sorted(slices.Values(l.Tags)), slices.Sorted(slices.Values(wanted.Tags))),
		in.Expiry.At.Set && !l.ExpiresAt.Equal(wanted.ExpiresAt),
		in.Expiry.In != "" && lifetime(l) != lifetime(wanted):
		return false
	}
	given := l.Options
	linkoption.Copy(&given, &wanted.Options, in.Given...)
	// The stored form has no difference between an empty list and none.
	a, errA := json.Marshal(given)
	b, errB := json.Marshal(l.Options)
	return errA == nil && errB == nil && bytes.Equal(a, b)
}

func lifetime(l *link.Link) time.Duration { return l.ExpiresAt.Sub(l.CreatedAt) }
