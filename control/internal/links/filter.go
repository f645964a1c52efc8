package links

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"waypost/control/internal/domains"
	"waypost/control/internal/paging"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

// Filter selects among a workspace's links. Empty fields select all.
type Filter struct {
	// Search holds words, each of which must start a word of the key, title, tags or destination. Or it is a short URL.
	Search   string
	Tag, Key string
	// A link needs one of Tags or, with AllTags, all of them.
	Tags    []string
	AllTags bool
	// A link with one of ExceptTags or, with ExceptAll, with all of them is left out.
	ExceptTags []string
	ExceptAll  bool
	// Domain is a host as typed. That of the base URL names the default domain.
	Domain, CreatedBy string
	Status            Status
	// NotExpired and NotUsedUp leave out such links, also if they have another status.
	NotExpired, NotUsedUp bool
	// From is the first moment of creation that counts, and To the first that does not.
	From, To time.Time

	// IDs picks links by hand, for EachMatch. It goes with no other filter.
	IDs []string

	Sort Sort
	paging.Request
}

// selection is a filter as it is read: a query for what the store's indexes can select, and keeps for the rest.
type selection struct {
	Filter
	query store.LinkQuery
	hosts *domains.Hosts
	now   time.Time
	// only is the id of the link whose short URL the search is.
	only string

	// read counts the links read so far, and done says that there are no more.
	read int
	done bool
}

func (s *Service) selection(ctx context.Context, workspace string, f Filter) (_ *selection, err error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	if f.Tag = strings.TrimSpace(f.Tag); f.Tag == "" && (len(f.Tags) == 1 || f.AllTags && len(f.Tags) > 0) {
		f.Tag, f.Tags = f.Tags[0], f.Tags[1:]
	}
	sel := &selection{Filter: f, now: s.Now(), query: store.LinkQuery{Workspace: workspace, Words: link.Words(f.Search), Tag: f.Tag, Key: f.Key}}
	if sel.hosts, err = s.domains.Hosts(ctx); err != nil {
		return nil, err
	}
	if host := domains.NormalizeHost(f.Domain); host != sel.hosts.Base.Host && !strings.EqualFold(f.Domain, s.BaseURL.Host) {
		sel.query.Domain = cmp.Or(host, f.Domain)
	}
	if !f.To.IsZero() {
		sel.query.After = store.Position{CreatedAt: f.To.Add(time.Millisecond - 1), ID: "!"} // which sorts before every id
	}
	// Symbols match no link, while "https" is dropped because it matches all.
	sel.done = len(sel.query.Words) == 0 && strings.TrimSpace(f.Search) != "" && !strings.ContainsFunc(f.Search, unicode.IsLetter)
	return sel, s.narrowToShortURL(ctx, sel)
}

func (f *Filter) check() error {
	if f.Status != "" && !slices.Contains([]Status{Active, Scheduled, Expired, UsedUp, Disabled, Blocked, CutOff}, f.Status) {
		return fault.Invalid("status", "The status is active, scheduled, expired, used_up, disabled, blocked or cut_off.")
	}
	if !f.Sort.byAge() && !slices.Contains([]Sort{ByClicks, ByKey, ByTitle, ByURL, AtRandom}, f.Sort) {
		return fault.Invalid("sort", "Sort by created, clicks or key.")
	}
	return nil
}

// narrowToShortURL selects only the link whose short URL the search is, if there is one with the query's key and tag.
func (s *Service) narrowToShortURL(ctx context.Context, sel *selection) error {
	d, notURL := link.ParseDestination(sel.Search)
	if notURL != nil || d.Path == "" {
		return nil // not a short URL, so it is searched as words
	}
	name := link.Name{Domain: d.Host, Key: strings.TrimSuffix(d.Path, "+")}
	if _, custom := sel.hosts.Custom[d.Host]; !custom && sel.hosts.Serves(d) {
		name.Domain = ""
	}
	holder, err := s.Resolve(ctx, name)
	l, q := holder.Link, &sel.query
	if l != nil && l.Workspace == q.Workspace && (q.Key == "" || q.Key == l.Key) && (q.Tag == "" || slices.Contains(l.Tags, q.Tag)) {
		sel.only, q.Key, q.Words = l.ID, l.Key, nil
	}
	return err
}

// countable reports whether the store can count the links that a scan would read.
func (sel *selection) countable() bool {
	q := &sel.query
	return !sel.done && len(q.Words) == 0 && q.Key == "" && (q.Tag == "" || q.Domain == "") && sel.From.IsZero() && sel.To.IsZero()
}

// keepsAll reports whether every link of a countable query is selected.
func (sel *selection) keepsAll() bool {
	return len(sel.ExceptTags) == 0 && len(sel.Tags) == 0 && (sel.Domain == "" || sel.query.Domain != "") && sel.CreatedBy == "" && sel.Status == "" && !sel.NotExpired && !sel.NotUsedUp
}

// needsVisits reports whether the selection depends on a link's being used up.
func (sel *selection) needsVisits() bool {
	return sel.NotUsedUp || sel.Status == Active || sel.Status == UsedUp
}

// keeps tests a link that the query has found.
func (sel *selection) keeps(l *link.Link, usedUp bool) bool {
	switch {
	case sel.only != "" && l.ID != sel.only,
		sel.Domain != "" && l.Domain != sel.query.Domain,
		sel.CreatedBy != "" && l.CreatedBy != sel.CreatedBy,
		!sel.From.IsZero() && l.CreatedAt.Before(sel.From),
		sel.NotExpired && l.Expired(sel.now),
		sel.NotUsedUp && usedUp,
		sel.Status != "" && statusOf(sel.hosts, l, sel.now, usedUp) != sel.Status,
		len(sel.ExceptTags) > 0 && hasTags(l, sel.ExceptTags, sel.ExceptAll):
		return false
	}
	return len(sel.Tags) == 0 || hasTags(l, sel.Tags, sel.AllTags)
}

// hasTags reports whether a link has one of the tags, or all.
func hasTags(l *link.Link, tags []string, all bool) bool {
	if all {
		return !slices.ContainsFunc(tags, func(tag string) bool { return !slices.Contains(l.Tags, tag) })
	}
	return slices.ContainsFunc(tags, func(tag string) bool { return slices.Contains(l.Tags, tag) })
}
