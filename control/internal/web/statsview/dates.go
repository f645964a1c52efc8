package statsview

import (
	"net/url"
	"time"

	"waypost/shared/click"
	"waypost/shared/page"
)

// Dates returns the days that q touches: in words, and as the values of the form that picks them.
func (s Selection) Dates(q click.Query) (string, url.Values) {
	first, last := q.From.In(q.Zone), q.To.Add(-time.Millisecond).In(q.Zone)
	values := url.Values{"from": {first.Format(time.DateOnly)}, "to": {last.Format(time.DateOnly)}, "tz": {q.Zone.String()}}
	if q.ExcludeBots {
		values.Set("bots", "exclude")
	}
	if s.values.Has("interval") {
		values.Set("interval", string(q.Interval))
	}
	return days(q.From, q.To, q.Zone), values
}

// PeriodFields returns the hidden fields of the form that shows these dates. They keep the filters, and a named period.
func (s Selection) PeriodFields(dates url.Values) []page.Option {
	fields := s.hidden("from", "to", "tz", "bots", "interval", "range")
	if s.period() == "" {
		return fields
	}
	return append(fields, page.Option{Label: "range", Value: s.period()}, page.Option{Label: shownDates, Value: datesKey(dates)})
}

func days(from, to time.Time, zone *time.Location) string {
	const day = "2 Jan 2006"
	first, last := from.In(zone), to.Add(-time.Millisecond).In(zone)
	switch {
	case first.Format(day) == last.Format(day):
		return last.Format(day)
	case first.Year() == last.Year():
		return first.Format("2 Jan") + " – " + last.Format(day)
	}
	return first.Format(day) + " – " + last.Format(day)
}

// span is days, with the times of a range that is too short for its days to tell it from the next.
func span(from, to time.Time, q click.Query) string {
	if q.To.Sub(q.From) > 48*time.Hour {
		return days(from, to, q.Zone)
	}
	const moment = "2 Jan, 15:04"
	return from.In(q.Zone).Format(moment) + " – " + to.In(q.Zone).Format(moment)
}

// layouts returns how the start of an interval is written on the axis, and in full.
func layouts(interval click.Interval) (short, full string) {
	switch interval {
	case click.Minute:
		return "15:04", "2 Jan, 15:04"
	case click.Hour:
		return "Mon 15:04", "Mon 2 Jan, 15:04"
	case click.Week:
		return "2 Jan", "Week of 2 Jan 2006"
	case click.Month:
		return "Jan 2006", "January 2006"
	case click.Day:
	}
	return "2 Jan", "Mon 2 Jan"
}
