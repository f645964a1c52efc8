package service

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"waypost/shared/account"
	"waypost/shared/link"
	"waypost/shared/store"
)

// LinkFilter selects among a workspace's links. Empty fields select all.
type LinkFilter struct {
	// Search holds words, each of which must start a word of the key, title, tags or destination. Or it is a short URL.
	Search   string
	Tag, Key string
	Paging
}

// Links lists the links of the actor's workspace, newest first.
func (s *Service) Links(ctx context.Context, actor Actor, f LinkFilter) (List[Link], error) {
	if err := actor.need(account.Viewer); err != nil {
		return List[Link]{}, err
	}
	page, err := f.page()
	if err != nil {
		return List[Link]{}, err
	}
	words := link.Words(f.Search)
	if len(words) == 0 && strings.TrimSpace(f.Search) != "" && !strings.ContainsFunc(f.Search, unicode.IsLetter) {
		return List[Link]{}, nil // symbols match no link, while "https" is dropped because it matches all
	}
	query := store.LinkQuery{Workspace: actor.Workspace, Words: words, Tag: strings.TrimSpace(f.Tag), Key: f.Key, Page: page}
	links, err := s.linkAtShortURL(ctx, f.Search, query)
	if err == nil && links == nil {
		links, err = s.stores.Links.List(ctx, query)
	}
	if err != nil {
		return List[Link]{}, err
	}
	found := listOf(links, page.Limit, func(l link.Link) string { return cursorAt(l.CreatedAt, l.ID) })
	views, err := s.showLinks(ctx, found.Items)
	return List[Link]{Items: views, NextCursor: found.NextCursor}, err
}

// linkAtShortURL returns the one link that a search finds if it is a short URL and the rest of the query selects that link.
func (s *Service) linkAtShortURL(ctx context.Context, search string, q store.LinkQuery) ([]link.Link, error) {
	d, notURL := link.ParseDestination(search)
	if notURL != nil || d.Path == "" || q.After.ID != "" {
		return nil, nil //nolint:nilerr // then it is words
	}
	t, err := s.sites(ctx)
	if err != nil {
		return nil, err
	}
	name := link.Name{Domain: d.Host, Key: strings.TrimSuffix(d.Path, "+")}
	if _, custom := t.domains[d.Host]; !custom && t.ours(d) {
		name.Domain = ""
	}
	holder, err := s.resolveSpelled(ctx, name)
	l := holder.Link
	if l == nil || l.Workspace != q.Workspace || q.Key != "" && q.Key != l.Key || q.Tag != "" && !slices.Contains(l.Tags, q.Tag) {
		return nil, err
	}
	return []link.Link{*l}, nil
}

// eachLinkPage passes all of a workspace's links to visit, a thousand at a time, newest first.
func (s *Service) eachLinkPage(ctx context.Context, workspace string, visit func([]link.Link) error) error {
	query := store.LinkQuery{Workspace: workspace, Page: store.Page{Limit: MaxPage}}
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
