package statsview

import (
	"waypost/shared/click"
	"waypost/shared/page"
)

// Choice is a link to the same page with another selection.
type Choice struct {
	Label, URL string
	Current    bool
}

// Facet is something that links have, by which they can be selected and grouped. Name is its parameter.
type Facet struct{ Name, Label, Plural string }

func facets() []Facet {
	return []Facet{
		{"tag", "Tag", "Tags"},
		{"utm_campaign", "UTM campaign", "Campaigns"},
		{"utm_source", "UTM source", "Sources"},
		{"utm_medium", "UTM medium", "Mediums"},
		{"domain", "Domain", "Domains"},
	}
}

func groupings() []Facet { return append(facets(), Facet{string(click.Link), "Link", "Links"}) }

// Controls are the parts of the page that change the selection. They are shown beside a refused one, too.
type Controls struct {
	Ranges, Filters []Choice
	// Groupings is empty where there is nothing to compare.
	Groupings []Choice
	// Facets are the fields of FacetForm, and FacetsKept is the rest of the selection.
	Facets     []Facet
	FacetForm  *page.Form
	FacetsKept []page.Option
	// Query is the whole selection, from its question mark.
	Query string
	// WithoutBots keeps the period as it is. It is empty once that, or a device, is chosen.
	WithoutBots string
}

// Controls lays out the controls. Those that choose among links are left out on the page of one link.
func (s Selection) Controls(names Names, oneLink bool) Controls {
	c := Controls{Query: "?" + s.values.Encode(), Filters: s.filters(names)}
	for _, p := range periods() {
		c.Ranges = append(c.Ranges, Choice{p.label, s.with("range", p.name, "from", "to", "interval"), p.name == s.period()})
	}
	if s.values.Get("bots") != "exclude" && !s.values.Has(string(click.Device)) {
		c.WithoutBots = s.with("bots", "exclude")
	}
	if oneLink {
		return c
	}
	c.Groupings = []Choice{{"Total", s.with("group", ""), !s.values.Has("group")}}
	for _, g := range groupings() {
		if s.allows("group", g.Name) {
			c.Groupings = append(c.Groupings, Choice{g.Plural, s.with("group", g.Name), g.Name == s.values.Get("group")})
		}
	}
	var fields []string
	for _, f := range facets() {
		if s.allows(f.Name, "") {
			c.Facets, fields = append(c.Facets, f), append(fields, f.Name)
		}
	}
	c.FacetForm, c.FacetsKept = page.NewForm(s.values), s.hidden(fields...)
	return c
}

// filters lists what narrows the selection, each with the link that removes it.
func (s Selection) filters(names Names) []Choice {
	var filters []Choice
	add := func(name, label string) {
		if s.values.Has(name) {
			filters = append(filters, Choice{Label: label, URL: s.with(name, "")})
		}
	}
	for _, f := range append(facets(), Facet{Name: "event", Label: "Event"}) {
		add(f.Name, f.Label+": "+s.values.Get(f.Name))
	}
	for _, d := range click.Dimensions() {
		add(string(d), capitalized(string(d))+": "+names.label(d, s.values.Get(string(d))))
	}
	if s.values.Get("bots") == "exclude" {
		add("bots", "Without bots")
	}
	return filters
}
