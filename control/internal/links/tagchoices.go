package links

import (
	"context"
	"slices"
	"strings"

	"waypost/control/internal/access"
	"waypost/control/internal/paging"
	"waypost/shared/account"
	"waypost/shared/store"
)

const (
	maxTagChoices = 500
	// maxChoicesScan is the largest workspace whose tags are all read for each page that offers them.
	maxChoicesScan = 10_000
)

// TagChoices are the tags that a page offers, in alphabetical order.
type TagChoices struct {
	Names []string
	// Partial says that the workspace may have others.
	Partial bool
}

// TagChoices returns the tags of the actor's workspace or, in a large one, those of its newest links.
func (s *Service) TagChoices(ctx context.Context, actor access.Actor) (c TagChoices, _ error) {
	if err := actor.Need(account.Viewer); err != nil {
		return c, err
	}
	all := store.LinkQuery{Workspace: actor.Workspace}
	count, err := s.count(ctx, all, maxChoicesScan+1)
	if err != nil {
		return c, err
	}
	if c.Partial = count > maxChoicesScan; c.Partial {
		all.Limit = paging.MaxSize
		newest, err := s.stores.Links.List(ctx, all)
		if err != nil {
			return c, err
		}
		for i := range newest {
			c.Names = append(c.Names, newest[i].Tags...)
		}
	} else {
		counts, err := s.stores.Links.Tags(ctx, actor.Workspace, "", maxTagChoices+1)
		if err != nil {
			return c, err
		}
		for _, tag := range counts {
			c.Names = append(c.Names, tag.Name)
		}
	}
	if c.Names = SortTags(c.Names); len(c.Names) > maxTagChoices {
		c.Names, c.Partial = c.Names[:maxTagChoices], true
	}
	return c, nil
}

// SortTags returns the distinct tags in alphabetical order, whatever their letter case.
func SortTags(tags []string) []string {
	tags = slices.Compact(slices.Sorted(slices.Values(tags)))
	slices.SortStableFunc(tags, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return tags
}
