package web

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"waypost/control/internal/linkoption"
	"waypost/control/internal/links"
	"waypost/shared/link"
)

// repeated is a part of the link form that has one row for each rule or variant.
type repeated struct {
	list    string
	columns []string
	Limit   int
	Rows    []row
}

// row names its fields as the services name them in errors: rules[0].url.
type row struct {
	list  string
	index int
}

func (r row) Number() int { return r.index + 1 }

func (r row) Field(column string) string { return fmt.Sprintf("%s[%d].%s", r.list, r.index, column) }

func ruleRows(values url.Values) repeated {
	return repeated{list: "rules", columns: []string{"countries", "systems", "devices", "languages", "url"}, Limit: link.MaxRules}.gather(values)
}

func variantRows(values url.Values) repeated {
	return repeated{list: "variants", columns: []string{"url", "weight"}, Limit: link.MaxVariants}.gather(values)
}

// gather finds the filled rows and moves them together in values, so that a row's number is its place in the link.
func (g repeated) gather(values url.Values) repeated {
	for i := range g.Limit {
		from, to := row{g.list, i}, row{g.list, len(g.Rows)}
		if !slices.ContainsFunc(g.columns, func(c string) bool { return strings.TrimSpace(values.Get(from.Field(c))) != "" }) {
			continue
		}
		for _, column := range g.columns {
			typed := values.Get(from.Field(column))
			values.Del(from.Field(column))
			values.Set(to.Field(column), typed)
		}
		g.Rows = append(g.Rows, to)
	}
	return g
}

// withBlank adds an empty row to type into, where there is room for one.
func (g repeated) withBlank() repeated {
	if len(g.Rows) < g.Limit {
		g.Rows = append(g.Rows, row{g.list, len(g.Rows)})
	}
	return g
}

func (f *fields) rules() []link.Rule {
	var rules []link.Rule
	for _, r := range ruleRows(f.Values).Rows {
		rules = append(rules, link.Rule{
			Countries: f.list(r.Field("countries"), ","), Systems: f.list(r.Field("systems"), ","),
			Devices: f.list(r.Field("devices"), ","), Languages: f.list(r.Field("languages"), ","),
			URL: f.text(r.Field("url")),
		})
	}
	return rules
}

func (f *fields) variants() []link.Variant {
	var variants []link.Variant
	for _, r := range variantRows(f.Values).Rows {
		variants = append(variants, link.Variant{URL: f.text(r.Field("url")), Weight: f.count(r.Field("weight"))})
	}
	return variants
}

// tags reads the list of tags. A field that still shows was gives was itself, whose tags may hold commas.
func (f *fields) tags(was []string) []string {
	if f.text("tags") == strings.Join(was, ", ") {
		return was
	}
	return f.list("tags", ",")
}

// options reads the field of every option, by its type. was is what the link has now.
func (f *fields) options(was *link.Options) (options link.Options) {
	for _, o := range linkoption.Editable {
		switch value := o.In(&options).(type) {
		case *string:
			*value = f.text(o.Name)
		case *bool:
			*value = f.checked(o.Name)
		case *int64:
			*value = int64(f.count(o.Name))
		case *time.Time:
			*value = f.dateTime(o.Name, *o.In(was).(*time.Time))
		case *[]link.Rule:
			*value = f.rules()
		case *[]link.Variant:
			*value = f.variants()
		case *link.Card:
			*value = link.Card{Title: f.text("card.title"), Description: f.text("card.description"), ImageURL: f.text("card.image_url")}
		}
	}
	return options
}

// linkValues fills the link form.
func linkValues(l *link.Link, zone *time.Location) url.Values {
	values := url.Values{
		"url": {l.URL}, "domain": {l.Domain}, "alias": {l.Key}, "title": {l.Title}, "tags": {strings.Join(l.Tags, ", ")},
		"tz": {zone.String()}, "expires_at": {formatTime(l.ExpiresAt, zone)},
	}
	for _, o := range linkoption.Editable {
		switch value := o.In(&l.Options).(type) {
		case *string:
			values.Set(o.Name, *value)
		case *bool:
			values.Set(o.Name, formatCheckbox(*value))
		case *int64:
			values.Set(o.Name, formatCount(*value))
		case *time.Time:
			values.Set(o.Name, formatTime(*value, zone))
		case *link.Card:
			values.Set("card.title", value.Title)
			values.Set("card.description", value.Description)
			values.Set("card.image_url", value.ImageURL)
		}
	}
	for _, name := range utmNames() {
		values.Set(name, links.Parameter(l.URL, name))
	}
	for i, rule := range l.Rules {
		r := row{"rules", i}
		values.Set(r.Field("countries"), strings.Join(rule.Countries, ", "))
		values.Set(r.Field("systems"), strings.Join(rule.Systems, ", "))
		values.Set(r.Field("devices"), strings.Join(rule.Devices, ", "))
		values.Set(r.Field("languages"), strings.Join(rule.Languages, ", "))
		values.Set(r.Field("url"), rule.URL)
	}
	for i, variant := range l.Variants {
		r := row{"variants", i}
		values.Set(r.Field("url"), variant.URL)
		values.Set(r.Field("weight"), formatCount(variant.Weight))
	}
	return values
}
