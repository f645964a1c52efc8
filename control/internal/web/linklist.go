package web

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"waypost/control/internal/links"
	"waypost/shared/fault"
	"waypost/shared/page"
)

// linkToolRoutes are the pages beside the list of links. No link's id is one of their names.
func (s *site) linkToolRoutes(list string) {
	s.route(get, list+"/selection", member, (*request).selectedLinks)
	s.route(post, list+"/selection", member, editor, (*request).selectedLinks)
	s.route(both, list+"/utm-templates", member, (*request).utmTemplates)
	s.route(both, list+"/utm-templates/{id}/edit", member, editor, (*request).editUTMTemplate)
	s.route(post, list+"/utm-templates/{id}/delete", member, (*request).deleteUTMTemplate)
	s.route(both, list+"/logo", member, (*request).logo)
	s.route(post, list+"/logo/delete", member, (*request).deleteLogo)
}

func (x *request) linkTabs() []menuItem {
	list := x.list("links")
	return []menuItem{x.tab("All links", list), x.tab("UTM templates", list+"/utm-templates"), x.tab("QR logo", list+"/logo")}
}

// listQuery holds the parameters that select and order the list, under their names in the API.
type listQuery url.Values

// listQuery keeps only those parameters of the request, and only if they have a value.
func (x *request) listQuery() listQuery {
	kept, given := listQuery{}, x.r.URL.Query()
	for _, name := range []string{"q", "tag", "domain", "status", "sort"} {
		if value := given.Get(name); value != "" && utf8.ValidString(value) {
			kept[name] = []string{value}
		}
	}
	return kept
}

// Get returns the value of a parameter, or "".
func (q listQuery) Get(name string) string { return url.Values(q).Get(name) }

// Narrows reports whether some links may be left out.
func (q listQuery) Narrows() bool {
	return cmp.Or(q.Get("q"), q.Get("tag"), q.Get("domain"), q.Get("status")) != ""
}

// With returns the query, from its question mark, with one parameter replaced.
func (q listQuery) With(name, value string) string {
	values := url.Values{}
	for name, given := range q {
		values[name] = given
	}
	values.Set(name, value)
	return "?" + values.Encode()
}

func (q listQuery) filter() links.Filter {
	return links.Filter{Search: q.Get("q"), Tag: q.Get("tag"), Domain: q.Get("domain"), Status: links.Status(q.Get("status")), Sort: links.Sort(q.Get("sort"))}
}

// listPath is the list of links as the request has filtered and sorted it.
func (x *request) listPath() string {
	return strings.TrimSuffix(x.list("links")+"?"+url.Values(x.listQuery()).Encode(), "?")
}

type linksView struct {
	frame
	Tabs []menuItem
	// Form is the short one for a new link, which lasts for Lifetime.
	Form     *page.Form
	Lifetime defaultLifetime

	Query   listQuery
	Filters *page.Form
	Tags    links.TagChoices
	Domains []page.Option
	Links   []linkItem
	Pager   pager
}

// TagOptions has the tag of the filter also when no link has it.
func (v linksView) TagOptions() (options []page.Option) {
	for _, tag := range links.SortTags(slices.Concat(v.Tags.Names, v.Query["tag"])) {
		options = append(options, page.Option{Value: tag, Label: tag})
	}
	return options
}

func (x *request) links() (err error) {
	view := linksView{Tabs: x.linkTabs(), Form: page.NewForm(url.Values{"tz": {x.zone().String()}}), Query: x.listQuery()}
	view.Filters = &page.Form{ID: "by-", Values: url.Values(view.Query)}
	filter := view.Query.filter()
	filter.Request = x.paging()
	found, err := x.app.Links.List(x.ctx(), x.actor, filter)
	if err != nil && fault.From(err).Code.Status() >= http.StatusInternalServerError {
		return err
	} else if err != nil {
		view.Filters.Refuse("", x.beginError(err).Message) // below the filters, in the part that a script replaces
	}
	for _, l := range found.Items {
		view.Links = append(view.Links, linkItem{l, x.app.Clock()})
	}
	view.Pager = x.pager(found.NextCursor)
	if err := x.addListChoices(&view); err != nil {
		return err
	}
	if view.frame, err = x.frame("Links"); err != nil {
		return err
	}
	view.Scripts = append(view.Scripts, "liveform.js", "linklist.js")
	return x.render("links", view)
}

func (x *request) addListChoices(view *linksView) error {
	defaults, err := x.app.Links.DefaultsOf(x.ctx(), x.actor.Workspace)
	if err != nil {
		return err
	}
	view.Lifetime = x.lifetimeOf(defaults)
	if view.Tags, err = x.app.Links.TagChoices(x.ctx(), x.actor); err != nil {
		return err
	}
	domains, err := x.app.Domains.List(x.ctx(), x.actor)
	hosts := []string{x.app.BaseURL.Host}
	for _, d := range domains {
		hosts = append(hosts, d.Host)
	}
	if chosen := view.Query.Get("domain"); chosen != "" && !slices.Contains(hosts, chosen) {
		hosts = append(hosts, chosen)
	}
	for _, host := range hosts {
		view.Domains = append(view.Domains, page.Option{Value: host, Label: host})
	}
	return err
}
