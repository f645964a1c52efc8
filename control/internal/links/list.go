package links

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"waypost/control/internal/access"
	"waypost/control/internal/paging"
	"waypost/shared/account"
	"waypost/shared/link"
	"waypost/shared/store"
)

// Filter selects among a workspace's links. Empty fields select all.
type Filter struct {
	// Search holds words, each of which must start a word of the key, title, tags or destination. Or it is a short URL.
	Search   string
	Tag, Key string
	paging.Request
}

// List lists the links of the actor's workspace, newest first.
func (s *Service) List(ctx context.Context, actor access.Actor, f Filter) (paging.Page[Link], error) {
	if err := actor.Need(account.Viewer); err != nil {
		return paging.Page[Link]{}, err
	}
	page, err := f.NewestFirst()
	if err != nil {
		return paging.Page[Link]{}, err
	}
	words := link.Words(f.Search)
	if len(words) == 0 && strings.TrimSpace(f.Search) != "" && !strings.ContainsFunc(f.Search, unicode.IsLetter) {
		return paging.Page[Link]{}, nil // symbols match no link, while "https" is dropped because it matches all
	}
	query := store.LinkQuery{Workspace: actor.Workspace, Words: words, Tag: strings.TrimSpace(f.Tag), Key: f.Key, Page: page}
	links, err := s.linkAtShortURL(ctx, f.Search, query)
	if err == nil && links == nil {
		links, err = s.stores.Links.List(ctx, query)
	}
	if err != nil {
		return paging.Page[Link]{}, err
	}
	found := paging.PageOf(links, page.Limit, func(l link.Link) string { return paging.CursorAt(l.CreatedAt, l.ID) })
	views, err := s.withCounts(ctx, found.Items)
	return paging.Page[Link]{Items: views, NextCursor: found.NextCursor}, err
}

// linkAtShortURL returns the link whose short URL the search is, if the rest of the query selects it, or else nil.
func (s *Service) linkAtShortURL(ctx context.Context, search string, q store.LinkQuery) ([]link.Link, error) {
	d, notURL := link.ParseDestination(search)
	if notURL != nil || d.Path == "" || q.After.ID != "" {
		return nil, nil // not a short URL, so it is searched as words
	}
	hosts, err := s.domains.Hosts(ctx)
	if err != nil {
		return nil, err
	}
	name := link.Name{Domain: d.Host, Key: strings.TrimSuffix(d.Path, "+")}
	if _, custom := hosts.Custom[d.Host]; !custom && hosts.Serves(d) {
		name.Domain = ""
	}
	holder, err := s.Resolve(ctx, name)
	l := holder.Link
	if l == nil || l.Workspace != q.Workspace || q.Key != "" && q.Key != l.Key || q.Tag != "" && !slices.Contains(l.Tags, q.Tag) {
		return nil, err
	}
	return []link.Link{*l}, nil
}

// EachPage passes all of a workspace's links to visit, a thousand at a time, newest first.
func (s *Service) EachPage(ctx context.Context, workspace string, visit func([]link.Link) error) error {
	query := store.LinkQuery{Workspace: workspace, Page: store.Page{Limit: paging.MaxSize}}
	for {
		links, err := s.stores.Links.List(ctx, query)
		if err != nil || len(links) == 0 {
			return err
		}
		last := links[len(links)-1]
		query.After = store.Position{CreatedAt: last.CreatedAt, ID: last.ID}
		if err := visit(links); err != nil {
			return err
		}
	}
}
