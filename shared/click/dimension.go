package click

import (
	"slices"
	"strconv"
)

// Dimension is something that clicks are ranked and filtered by.
// Its text is the filter's name in a URL, and the column's name in ClickHouse.
type Dimension string

// The dimensions. The values of Link are link ids, and those of Rule and Variant are numbers, 0 for none.
const (
	Browser  Dimension = "browser"
	System   Dimension = "system"
	Device   Dimension = "device"
	Country  Dimension = "country"
	City     Dimension = "city"
	Referrer Dimension = "referrer"
	Language Dimension = "language"
	Link     Dimension = "link"
	Rule     Dimension = "rule"
	Variant  Dimension = "variant"
	Trigger  Dimension = "trigger"
)

// Field returns one text of a click.
type Field func(*Click) *string

type declaration struct {
	name   Dimension
	plural string
	// field is set for a dimension that describes the visitor, and value for one that describes the link.
	field Field
	value func(*Click) string
	// ranking is the dimension's list in Stats, which holds MaxRanks unless maxRanks is set.
	ranking  func(*Stats) *[]Rank
	maxRanks int
	// normalize turns a filter's value into the one that clicks have. A filter without it ignores case.
	normalize normalizer
}

// declarations is the one table of dimensions. It is never changed at run time.
// Stored clicks list their fields in this order, so a new dimension goes at the end.
var declarations = []declaration{
	{name: Browser, plural: "Browsers", field: func(c *Click) *string { return &c.Browser }, ranking: func(s *Stats) *[]Rank { return &s.Browsers }},
	{name: System, plural: "Systems", field: func(c *Click) *string { return &c.System }, ranking: func(s *Stats) *[]Rank { return &s.Systems }, normalize: oneOf(Systems)},
	{name: Device, plural: "Devices", field: func(c *Click) *string { return &c.Device }, ranking: func(s *Stats) *[]Rank { return &s.Devices }, normalize: oneOf(Devices)},
	{
		name: Country, plural: "Countries", field: func(c *Click) *string { return &c.Country }, ranking: func(s *Stats) *[]Rank { return &s.Countries },
		maxRanks: MaxCountries, normalize: countryCode,
	},
	{name: City, plural: "Cities", field: func(c *Click) *string { return &c.City }, ranking: func(s *Stats) *[]Rank { return &s.Cities }},
	{name: Referrer, plural: "Referrers", field: func(c *Click) *string { return &c.Referrer }, ranking: func(s *Stats) *[]Rank { return &s.Referrers }, normalize: lowerCase},
	{name: Language, plural: "Languages", field: func(c *Click) *string { return &c.Language }, ranking: func(s *Stats) *[]Rank { return &s.Languages }, normalize: lowerCase},
	{name: Link, plural: "Links", value: func(c *Click) string { return c.Link }, ranking: func(s *Stats) *[]Rank { return &s.Links }, normalize: asTyped},
	{name: Rule, plural: "Rules", value: func(c *Click) string { return strconv.Itoa(int(c.Rule)) }, ranking: func(s *Stats) *[]Rank { return &s.Rules }, normalize: number},
	{name: Variant, plural: "Variants", value: func(c *Click) string { return strconv.Itoa(int(c.Variant)) }, ranking: func(s *Stats) *[]Rank { return &s.Variants }, normalize: number},
	{name: Trigger, plural: "Triggers", value: (*Click).trigger, ranking: func(s *Stats) *[]Rank { return &s.Triggers }, normalize: trigger},
}

// Dimensions lists every dimension.
func Dimensions() []Dimension {
	all := make([]Dimension, len(declarations))
	for i := range declarations {
		all[i] = declarations[i].name
	}
	return all
}

// VisitorDimensions lists the dimensions that describe the visitor. Each has a Field.
func VisitorDimensions() []Dimension {
	return slices.DeleteFunc(Dimensions(), func(d Dimension) bool { return d.Field() == nil })
}

// TextFields lists the texts that are stored with a click, its workspace aside: its link, its domain, and each of VisitorDimensions.
func TextFields() []Field {
	fields := []Field{func(c *Click) *string { return &c.Link }, func(c *Click) *string { return &c.Domain }}
	for _, d := range VisitorDimensions() {
		fields = append(fields, d.Field())
	}
	return fields
}

// Field returns where a click holds the dimension, or nil unless it is one of VisitorDimensions.
func (d Dimension) Field() Field { return d.declaration().field }

// Plural is the heading of the dimension's ranking.
func (d Dimension) Plural() string { return d.declaration().plural }

func (d Dimension) declaration() *declaration {
	for i := range declarations {
		if declarations[i].name == d {
			return &declarations[i]
		}
	}
	return &declaration{value: func(*Click) string { return Unknown }}
}

// Value is the click's name in a ranking by d.
func (c *Click) Value(d Dimension) string { return d.declaration().of(c) }

// AppendValues appends the click's value in each of Dimensions to values.
func (c *Click) AppendValues(values []string) []string {
	for i := range declarations {
		values = append(values, declarations[i].of(c))
	}
	return values
}

func (d *declaration) of(c *Click) string {
	if d.field != nil {
		return *d.field(c)
	}
	return d.value(c)
}
