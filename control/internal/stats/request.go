package stats

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"waypost/control/internal/access"
	"waypost/control/internal/links"
	"waypost/shared/click"
	"waypost/shared/fault"
	"waypost/shared/link"
)

// request is a query, and what is asked beside it that an analytics store does not know of.
type request struct {
	query click.Query
	// links and utm select links by what they have now.
	links links.Filter
	utm   map[string]string

	groupBy Grouping
	// groups is every group of the selected links, unless they are grouped ByLink.
	groups  []click.LinkGroup
	compare bool
}

// UTMParameters lists the parameters of a destination by which links are selected.
func UTMParameters() []string {
	return []string{string(ByUTMSource), string(ByUTMMedium), string(ByUTMCampaign)}
}

// selectors lists the parameters that select links.
func selectors() []string { return append([]string{"tag", "domain"}, UTMParameters()...) }

// request checks the actor's rights, reads the Parameters and finds the links that they select.
func (s *Service) request(ctx context.Context, actor access.Actor, linkID string, parameters url.Values) (r request, _ error) {
	workspace, err := s.workspaceFor(ctx, actor, linkID)
	if err != nil {
		return r, err
	}
	values := url.Values{}
	maps.Copy(values, parameters)
	if values.Get("tz") == "" && actor.LoggedIn() {
		values.Set("tz", actor.User.TimeZone)
	}
	if r.query, err = click.ParseQuery(values, s.Now()); err != nil {
		return r, err
	}
	r.query.Workspace, r.query.Link = workspace, linkID
	if err := r.parse(values); err != nil {
		return r, err
	}
	err = s.selectLinks(ctx, &r)
	return r, err
}

func (r *request) parse(values url.Values) error {
	for _, name := range append(selectors(), "group", "compare") {
		if len(values[name]) > 1 {
			return fault.Invalid(name, "Give %s only once.", name)
		}
		if err := click.CheckFilter(name, values.Get(name)); err != nil {
			return err
		}
	}
	r.links, r.utm = links.Filter{Tag: values.Get("tag"), Domain: values.Get("domain")}, map[string]string{}
	for _, name := range UTMParameters() {
		if value := values.Get(name); value != "" {
			r.utm[name] = value
		}
	}
	if r.groupBy = Grouping(strings.ToLower(values.Get("group"))); r.groupBy != "" && !slices.Contains(Groupings(), r.groupBy) {
		return fault.Invalid("group", "Group by tag, domain, link, utm_source, utm_medium or utm_campaign.")
	}
	if r.compare = values.Get("compare") != ""; r.compare && !strings.EqualFold(values.Get("compare"), "previous") {
		return fault.Invalid("compare", "Give compare as previous, or leave it out.")
	}
	return nil
}

// selectLinks narrows the query to the selected links and finds their groups. It reads the catalog only if that is needed.
func (s *Service) selectLinks(ctx context.Context, r *request) (err error) {
	narrows := r.links.Tag != "" || r.links.Domain != "" || len(r.utm) > 0
	named, needsGroups := namedLinks(&r.query), r.groupBy != "" && r.groupBy != ByLink
	switch {
	case !narrows && !needsGroups:
		return nil
	case named == nil && len(r.utm) == 0 && !needsGroups:
		r.query.Links, err = s.links.MatchingIDs(ctx, r.query.Workspace, r.links)
		return err
	}
	ids, members := []string{}, map[string][]string{}
	err = s.links.EachSelected(ctx, r.query.Workspace, r.links, named, func(l *link.Link) {
		for name, value := range r.utm {
			if link.QueryValue(l.URL, name) != value {
				return
			}
		}
		ids = append(ids, l.ID)
		for _, name := range r.groupBy.namesOf(l, s.BaseURL.Host) {
			members[name] = append(members[name], l.ID)
		}
	})
	if narrows {
		r.query.Links = ids
	}
	for name, ids := range members {
		r.groups = append(r.groups, click.LinkGroup{Name: name, Links: ids})
	}
	return err
}

// namedLinks returns the ids that a query is limited to, each once, or nil if it covers all of a workspace's links.
func namedLinks(q *click.Query) []string {
	ids := slices.Clone(q.Links)
	only := func(id string) {
		if ids == nil || slices.Contains(ids, id) {
			ids = []string{id}
		} else {
			ids = []string{}
		}
	}
	if q.Link != "" {
		only(q.Link)
	}
	for _, f := range q.Filters {
		if f.Dimension == click.Link {
			only(f.Value)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
