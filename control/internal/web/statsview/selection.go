// Package statsview turns a page's URL into a question about clicks, and the answer into what the page shows.
// Everything that a reader chooses is in the URL, so a view can be bookmarked and passed on.
package statsview

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"time"

	"waypost/control/internal/stats"
	"waypost/shared/fault"
	"waypost/shared/page"
	"waypost/shared/timezone"
)

const defaultRange = "30d"

// period is a range that ends now. It is one hour long, or one day, or else whole local days.
type period struct {
	name, label string
	span        time.Duration
	days        int
}

func periods() []period {
	return []period{
		{name: "1h", label: "Hour", span: time.Hour},
		{name: "24h", label: "Day", span: 24 * time.Hour},
		{name: "7d", label: "7 days", days: 7},
		{name: defaultRange, label: "30 days", days: 30},
		{name: "90d", label: "90 days", days: 90},
		{name: "365d", label: "Year", days: 365},
	}
}

func (p period) from(now time.Time) string {
	if p.days == 0 {
		return now.Add(-p.span).Truncate(time.Minute).Format(time.RFC3339)
	}
	// The calendar is counted at noon UTC, where no clock change can move the date.
	return time.Date(now.Year(), now.Month(), now.Day()+1-p.days, 12, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

// Selection is a page's query: the parameters of the statistics API, "range" for one of the named periods,
// and "metric" for the number that is charted.
type Selection struct {
	values url.Values
	zone   *time.Location
	allows Allows
}

// Allows reports whether a page takes a value for a parameter of the statistics API.
type Allows func(name, value string) bool

// Everything is what a member's page allows.
func Everything(_, _ string) bool { return true }

// Select reads a page's query. The reader's zone applies unless the query names another.
func Select(query url.Values, zone *time.Location, allows Allows) Selection {
	s := Selection{values: url.Values{}, zone: zone, allows: allows}
	for _, name := range append(stats.Parameters(), "range", "metric") {
		if value := query.Get(name); value != "" && (name == "range" || name == "metric" || allows(name, value)) {
			s.values[name] = query[name]
		}
	}
	// The form shows a named period as dates. While the reader leaves them alone, it stays that period.
	if query.Get(shownDates) == datesKey(query) {
		s.values.Del("from")
		s.values.Del("to")
	}
	if s.period() == "" {
		s.values.Del("range")
	}
	return s
}

// shownDates is the hidden field that holds the dates with which the form was filled.
const shownDates = "shown"

func datesKey(form url.Values) string { return form.Get("from") + "_" + form.Get("to") }

// period returns the name of the chosen period, or nothing when dates are given.
func (s Selection) period() string {
	if s.values.Has("from") || s.values.Has("to") {
		return ""
	}
	return cmp.Or(s.values.Get("range"), defaultRange)
}

// Parameters returns the selection in the terms of the statistics API.
func (s Selection) Parameters(now time.Time) (url.Values, error) {
	values := maps.Clone(s.values)
	values.Del("range")
	values.Del("metric")
	if !values.Has("tz") {
		values.Set("tz", s.zone.String())
	}
	if s.period() == "" {
		return values, nil
	}
	i := slices.IndexFunc(periods(), func(p period) bool { return p.name == s.period() })
	if i < 0 {
		return values, fault.Invalid("range", "The range is 1h, 24h, 7d, 30d, 90d or 365d.")
	}
	// A zone that does not load is for click.ParseQuery to refuse.
	if zone, ok := timezone.Load(values.Get("tz")); ok {
		values.Set("from", periods()[i].from(now.In(zone)))
	}
	return values, nil
}

// with returns the query of this selection with one parameter set, or taken out if value is empty.
func (s Selection) with(name, value string, without ...string) string {
	values := maps.Clone(s.values)
	for _, other := range append(without, name) {
		values.Del(other)
	}
	if value != "" {
		values.Set(name, value)
	}
	return "?" + values.Encode()
}

// hidden returns the selection as the hidden fields of a form that has the named ones itself.
func (s Selection) hidden(except ...string) []page.Option {
	var fields []page.Option
	for _, name := range slices.Sorted(maps.Keys(s.values)) {
		if !slices.Contains(except, name) {
			fields = append(fields, page.Option{Label: name, Value: s.values.Get(name)})
		}
	}
	return fields
}
