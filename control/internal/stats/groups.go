package stats

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"waypost/shared/click"
	"waypost/shared/link"
)

// Grouping is what links are grouped by. It is also the name of the parameter that selects one of the groups.
type Grouping string

// The groupings.
const (
	ByTag         Grouping = "tag"
	ByDomain      Grouping = "domain"
	ByLink        Grouping = "link"
	ByUTMSource   Grouping = "utm_source"
	ByUTMMedium   Grouping = "utm_medium"
	ByUTMCampaign Grouping = "utm_campaign"
)

// Groupings lists the groupings.
func Groupings() []Grouping {
	return []Grouping{ByTag, ByDomain, ByLink, ByUTMSource, ByUTMMedium, ByUTMCampaign}
}

// namesOf returns the groups that the catalog puts a link in.
func (by Grouping) namesOf(l *link.Link, defaultDomain string) []string {
	switch by {
	case ByTag:
		return slices.Compact(slices.Sorted(slices.Values(l.Tags)))
	case ByDomain:
		return []string{cmp.Or(l.Domain, defaultDomain)}
	case ByUTMSource, ByUTMMedium, ByUTMCampaign:
		if value := link.QueryValue(l.URL, string(by)); value != "" {
			return []string{value}
		}
	}
	return nil
}

// countWithGroups answers a request's query. It returns that with the groups that were counted, in the order of the answer.
func (s *Service) countWithGroups(ctx context.Context, r request) (stats click.Stats, q click.Query, err error) {
	q = r.query
	switch named := namedLinks(&q); {
	case r.groupBy == "":
	case r.groupBy != ByLink:
		q.Groups, err = s.mostClickedGroups(ctx, q, r.groups)
	case named != nil && len(named) <= click.MaxGroups:
		q.Groups = groupsOfOne(named)
	default:
		return s.countWithRankedLinks(ctx, q)
	}
	if err == nil {
		stats, err = s.stores.Analytics.Stats(ctx, q)
	}
	if err != nil {
		return stats, q, err
	}
	sortGroups(&stats, &q)
	return stats, q, nil
}

// countWithRankedLinks makes a group of each link in the ranking. So it needs no catalog, however many links there are.
func (s *Service) countWithRankedLinks(ctx context.Context, q click.Query) (click.Stats, click.Query, error) {
	stats, err := s.stores.Analytics.Stats(ctx, q)
	if err != nil {
		return stats, q, err
	}
	ranked := q
	ranked.Links = make([]string, min(len(stats.Links), click.MaxGroups))
	for i := range ranked.Links {
		ranked.Links[i] = stats.Links[i].Name
	}
	q.Groups = groupsOfOne(ranked.Links)
	ranked.Groups = q.Groups
	ofRanked, err := s.stores.Analytics.Stats(ctx, ranked)
	stats.Groups = ofRanked.Groups
	return stats, q, err
}

func groupsOfOne(ids []string) []click.LinkGroup {
	groups := make([]click.LinkGroup, len(ids))
	for i, id := range ids {
		groups[i] = click.LinkGroup{Name: id, Links: []string{id}}
	}
	return groups
}

// mostClickedGroups returns at most click.MaxGroups of the groups, and never nil.
func (s *Service) mostClickedGroups(ctx context.Context, q click.Query, groups []click.LinkGroup) ([]click.LinkGroup, error) {
	if len(groups) <= click.MaxGroups {
		return append([]click.LinkGroup{}, groups...), nil
	}
	q.Links = nil
	for _, group := range groups {
		q.Links = append(q.Links, group.Links...)
	}
	slices.Sort(q.Links)
	q.Links = slices.Compact(q.Links)
	byLink, err := s.stores.Analytics.LinkClicks(ctx, q)
	clicks := make(map[string]int64, len(groups))
	for _, group := range groups {
		for _, id := range group.Links {
			clicks[group.Name] += byLink[id]
		}
	}
	slices.SortFunc(groups, func(a, b click.LinkGroup) int { return mostClicksFirst(clicks, a.Name, b.Name) })
	return groups[:click.MaxGroups], err
}

func sortGroups(stats *click.Stats, q *click.Query) {
	clicks := map[string]int64{}
	for _, group := range stats.Groups {
		clicks[group.Name] = group.Clicks
	}
	slices.SortFunc(stats.Groups, func(a, b click.Group) int { return mostClicksFirst(clicks, a.Name, b.Name) })
	slices.SortFunc(q.Groups, func(a, b click.LinkGroup) int { return mostClicksFirst(clicks, a.Name, b.Name) })
}

func mostClicksFirst(clicks map[string]int64, a, b string) int {
	return cmp.Or(cmp.Compare(clicks[b], clicks[a]), strings.Compare(a, b))
}
