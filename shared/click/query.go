package click

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"waypost/shared/fault"
	"waypost/shared/timezone"
)

const (
	defaultDays    = 30
	maxListedLinks = 20
	// The years that a range may lie in, which both stores can hold.
	firstYear, lastYear = 1970, 2199
)

// Query asks for statistics. ParseQuery makes one, and the caller then says whose clicks it covers.
type Query struct {
	// Workspace covers the workspace's links, also their clicks from before it claimed them or they moved to it.
	// Link, if set, narrows that to one link of the workspace.
	Workspace, Link string
	// Links, unless it is nil, narrows that to the links with these ids.
	Links []string
	// Groups are counted beside the whole, each with those of its links' clicks that the query keeps. There are at most MaxGroups.
	Groups []LinkGroup

	// From is the first moment that counts, and To the first that does not.
	From, To time.Time
	Interval Interval
	Zone     *time.Location

	ExcludeBots bool
	// Filters must all hold. They are in the order of Dimensions.
	Filters []Filter
	// Event, if set, counts only the conversions of that event. It leaves out no click.
	Event string
}

// Parameters lists the names that ParseQuery reads.
func Parameters() []string {
	names := []string{"from", "to", "interval", "tz", "bots", "event"}
	for _, d := range Dimensions() {
		names = append(names, string(d))
	}
	return names
}

// ParseQuery reads the Parameters among values; an empty one is absent. A bad one is a fault that names it.
func ParseQuery(values url.Values, now time.Time) (Query, error) {
	for _, name := range Parameters() {
		if len(values[name]) > 1 {
			return Query{}, fault.Invalid(name, "Give %s only once.", name)
		}
	}
	zone, ok := timezone.Load(values.Get("tz"))
	if !ok {
		return Query{}, fault.Invalid("tz", "The time zone is an IANA name, such as Europe/Berlin or UTC.").
			OnPages("Write a time zone such as Europe/Berlin or UTC.")
	}
	q := Query{Zone: zone}
	if err := q.parseRange(values.Get("from"), values.Get("to"), now); err != nil {
		return Query{}, err
	}
	if err := q.parseInterval(Interval(strings.ToLower(values.Get("interval")))); err != nil {
		return Query{}, err
	}
	if err := q.parseFilters(values); err != nil {
		return Query{}, err
	}
	return q, nil
}

func (q *Query) parseRange(from, to string, now time.Time) (err error) {
	// The running minute counts whole, so a click is not hidden by an edge's clock being a little ahead.
	q.To = now.Truncate(time.Minute).Add(time.Minute).UTC()
	if to != "" {
		if q.To, err = q.parseMoment("to", to, 1); err != nil {
			return err
		}
	}
	if from == "" {
		q.From = midnight(dateOf(q.To.Add(-time.Millisecond), q.Zone).AddDate(0, 0, 1-defaultDays), q.Zone)
		return nil
	}
	if q.From, err = q.parseMoment("from", from, 0); err != nil {
		return err
	}
	if !q.From.Before(q.To) {
		return fault.Invalid("from", "The range must start before it ends.")
	}
	return nil
}

// parseMoment reads a time, or a date, which stands for the local midnight daysLater days after its start.
func (q *Query) parseMoment(field, text string, daysLater int) (time.Time, error) {
	moment, err := time.Parse(time.RFC3339, text)
	if date, dateErr := time.Parse(time.DateOnly, text); dateErr == nil {
		moment, err = midnight(date.AddDate(0, 0, daysLater), q.Zone), nil
	}
	if err != nil {
		return time.Time{}, fault.Invalid(field, "Give %s as a date, such as 2026-01-05, or a time, such as 2026-01-05T09:30:00Z. In a URL, write + as %%2B.", field).
			OnPages("Choose a date, such as 2026-01-05.")
	}
	if year := moment.In(q.Zone).Year(); year < firstYear || year > lastYear {
		return time.Time{}, fault.Invalid(field, "Give %s in the years %d to %d.", field, firstYear, lastYear).
			OnPages("Choose a date in the years %d to %d.", firstYear, lastYear)
	}
	return moment.Truncate(time.Millisecond).UTC(), nil
}

func (q *Query) parseInterval(given Interval) error {
	switch {
	case given == "":
		q.Interval = intervalFor(q.To.Sub(q.From))
	case slices.Contains(Intervals(), given):
		q.Interval = given
	default:
		return fault.Invalid("interval", "The interval is minute, hour, day, week or month.")
	}
	if len(q.Starts()) > MaxPoints {
		return fault.Invalid("interval", "A series has at most 2,000 points. Choose a longer interval or a shorter range.")
	}
	return nil
}

func (q *Query) parseFilters(values url.Values) error {
	switch strings.ToLower(values.Get("bots")) {
	case "", "include":
	case "exclude":
		q.ExcludeBots = true
	default:
		return fault.Invalid("bots", "Give bots as include or exclude.")
	}
	q.Event = values.Get("event")
	if err := CheckFilter("event", q.Event); err != nil {
		return err
	}
	for _, d := range Dimensions() {
		if typed := values.Get(string(d)); d == Link && strings.Contains(typed, ",") {
			if err := q.parseLinks(typed); err != nil {
				return err
			}
		} else if typed != "" {
			filter, err := parseFilter(d, typed)
			if err != nil {
				return err
			}
			q.Filters = append(q.Filters, filter)
		}
	}
	return nil
}

func (q *Query) parseLinks(list string) error {
	for id := range strings.SplitSeq(list, ",") {
		filter, err := parseFilter(Link, strings.TrimSpace(id))
		if err != nil {
			return err
		}
		if q.Links = append(q.Links, filter.Value); filter.Value == "" || len(q.Links) > maxListedLinks {
			return fault.Invalid(string(Link), "Give up to %d ids of links, with commas between them.", maxListedLinks)
		}
	}
	return nil
}

// Keeps reports whether a click is in the range and passes the filters. It does not check the click's workspace or link.
func (q *Query) Keeps(c *Click) bool {
	if c.UnixMilli < q.From.UnixMilli() || c.UnixMilli >= q.To.UnixMilli() || (c.Bot && q.ExcludeBots) {
		return false
	}
	return !slices.ContainsFunc(q.Filters, func(f Filter) bool { return !f.Matches(c.Value(f.Dimension)) })
}

// LinkSet returns Links as a set, or nil if the query is not narrowed by them.
func (q *Query) LinkSet() map[string]bool {
	if q.Links == nil {
		return nil
	}
	set := make(map[string]bool, len(q.Links))
	for _, id := range q.Links {
		set[id] = true
	}
	return set
}

// Previous returns the query for the equal span that ends where this one starts. Whole local days are compared
// with as many whole days, also across a clock change. The span starts in 1970 at the earliest, so it may be empty.
func (q Query) Previous() Query {
	first, end := dateOf(q.From, q.Zone), dateOf(q.To, q.Zone)
	from := q.From.Add(-q.To.Sub(q.From))
	if q.From.Equal(midnight(first, q.Zone)) && q.To.Equal(midnight(end, q.Zone)) {
		from = midnight(first.Add(-end.Sub(first)), q.Zone)
	}
	q.From, q.To = time.UnixMilli(min(max(from.UnixMilli(), 0), q.From.UnixMilli())).UTC(), q.From
	return q
}
