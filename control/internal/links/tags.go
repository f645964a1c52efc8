package links

import (
	"context"
	"math"
	"unicode/utf8"

	"waypost/control/internal/access"
	"waypost/control/internal/paging"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

const (
	// maxTaggedScan is the largest workspace whose tags are listed. The store counts them itself, which is quicker than a scan.
	maxTaggedScan = 2_000_000
	// maxAllTags is the most tags that AllTags returns.
	maxAllTags = 10_000
)

// Tag is a tag that some of a workspace's links have. Only AllTags fills in their Clicks.
type Tag struct {
	Name          string
	Links, Clicks int64
}

// Tags lists the tags of the actor's workspace by name.
func (s *Service) Tags(ctx context.Context, actor access.Actor, p paging.Request) (paging.Page[Tag], error) {
	after, limit, err := p.Decode()
	if err != nil {
		return paging.Page[Tag]{}, err
	}
	tags, err := s.tagsAfter(ctx, actor, after, limit)
	return paging.PageOf(tags, limit, func(t Tag) string { return t.Name }), err
}

func (s *Service) tagsAfter(ctx context.Context, actor access.Actor, after string, limit int) (tags []Tag, _ error) {
	if err := actor.Need(account.Viewer); err != nil {
		return nil, err
	}
	switch count, err := s.count(ctx, store.LinkQuery{Workspace: actor.Workspace}, maxTaggedScan+1); {
	case err != nil:
		return nil, err
	case count > maxTaggedScan:
		return nil, fault.New(fault.TooLarge, "Tags are listed for workspaces of up to 2,000,000 links.")
	}
	err := s.scans.Run(ctx, actor.Workspace, func() error {
		counts, err := s.stores.Links.Tags(ctx, actor.Workspace, after, limit)
		for _, c := range counts {
			tags = append(tags, Tag{Name: c.Name, Links: c.Links})
		}
		return err
	})
	return tags, err
}

// AllTags returns every tag of the actor's workspace by name. Summing their clicks takes a scan.
func (s *Service) AllTags(ctx context.Context, actor access.Actor, withClicks bool) ([]Tag, error) {
	tags, err := s.tagsAfter(ctx, actor, "", maxAllTags+1)
	if len(tags) > maxAllTags {
		return nil, fault.New(fault.TooLarge, "The workspace has more than 10,000 tags. List them at /api/v1/tags.")
	}
	if err != nil || !withClicks || len(tags) == 0 {
		return tags, err
	}
	named := make(map[string]*Tag, len(tags))
	for i := range tags {
		named[tags[i].Name] = &tags[i]
	}
	err = s.scanClicks(ctx, actor, func(l *link.Link, clicks int64) {
		for _, name := range l.Tags {
			if tag := named[name]; tag != nil {
				tag.Clicks += clicks
			}
		}
	})
	return tags, err
}

// CountTagged returns how many links of the actor's workspace have a tag.
func (s *Service) CountTagged(ctx context.Context, actor access.Actor, name string) (int64, error) {
	if err := actor.Need(account.Viewer); err != nil || name == "" || !utf8.ValidString(name) {
		return 0, err
	}
	return s.count(ctx, store.LinkQuery{Workspace: actor.Workspace, Tag: name}, math.MaxInt32)
}
