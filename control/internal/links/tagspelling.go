package links

import (
	"context"
	"slices"
	"strings"

	"waypost/control/internal/access"
	"waypost/control/internal/paging"
	"waypost/shared/account"
	"waypost/shared/link"
	"waypost/shared/store"
)

// SpellTags returns the tags that a person typed for l, each in the letter case that the workspace's other links have it in.
// A tag that l already has stays as it is. The API does not call this: its tags are exact.
func (s *Service) SpellTags(ctx context.Context, actor access.Actor, l *link.Link, typed []string) ([]string, error) {
	if err := actor.Need(account.Editor); err != nil {
		return nil, err
	}
	var tags []string
	for _, tag := range typed {
		switch {
		case slices.Contains(l.Tags, tag), len(tags) > link.MaxTags: // too many are refused when they are stored
			tags = append(tags, tag)
		case spellingAmong(tags, tag) == "":
			spelled, err := s.spellTag(ctx, actor.Workspace, l.ID, tag)
			if err != nil {
				return nil, err
			}
			tags = append(tags, spelled)
		}
	}
	return tags, nil
}

// spellTag looks for the tag as it is typed, then in lower case, then among the newest links that a search for it finds.
func (s *Service) spellTag(ctx context.Context, workspace, exceptLink, tag string) (string, error) {
	queries := []store.LinkQuery{{Tag: tag, Page: store.Page{Limit: 2}}, {Tag: strings.ToLower(tag), Page: store.Page{Limit: 2}}}
	if words := link.Words(tag); len(words) > 0 {
		queries = append(queries, store.LinkQuery{Words: words, Page: store.Page{Limit: paging.MaxSize}})
	}
	for _, query := range queries {
		query.Workspace = workspace
		links, err := s.stores.Links.List(ctx, query)
		if err != nil {
			return "", err
		}
		for _, other := range links {
			if spelled := spellingAmong(other.Tags, tag); spelled != "" && other.ID != exceptLink {
				return spelled, nil
			}
		}
	}
	return tag, nil
}

// spellingAmong returns the one of tags that differs from tag at most in letter case, or "".
func spellingAmong(tags []string, tag string) (spelled string) {
	for _, other := range tags {
		if other == tag || spelled == "" && strings.EqualFold(other, tag) {
			spelled = other
		}
	}
	return spelled
}
