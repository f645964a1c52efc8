package click

import (
	"sort"
	"time"
)

// MaxPoints is the length of the longest series.
const MaxPoints = 2000

// DayMillis is the length of a UTC day, by which visitors are counted and retention cuts.
const DayMillis = 24 * 60 * 60 * 1000

// Interval is the length of one point of a series, by the local clock and calendar.
type Interval string

// The intervals. A week begins on Monday.
const (
	Minute Interval = "minute"
	Hour   Interval = "hour"
	Day    Interval = "day"
	Week   Interval = "week"
	Month  Interval = "month"
)

// Intervals lists the intervals, shortest first.
func Intervals() []Interval { return []Interval{Minute, Hour, Day, Week, Month} }

// intervalFor keeps the series of a range short enough to read in a chart.
func intervalFor(span time.Duration) Interval {
	const day = 24 * time.Hour
	switch {
	case span <= 3*time.Hour:
		return Minute
	case span <= 3*day:
		return Hour
	case span <= 120*day:
		return Day
	case span <= 740*day:
		return Week
	}
	return Month
}

// Starts returns when each point of the series begins, in Unix milliseconds. The first is at or before From.
// It returns at most MaxPoints+1 of them.
func (q *Query) Starts() []int64 {
	var starts []int64
	for at := q.cut(q.From, 0); at.Before(q.To) && len(starts) <= MaxPoints; at = q.cut(at, 1) {
		starts = append(starts, at.UnixMilli())
	}
	return starts
}

// cut returns the start of the interval that holds t (ahead = 0) or of the one after it (ahead = 1).
func (q *Query) cut(t time.Time, ahead int) time.Time {
	date := dateOf(t, q.Zone)
	switch q.Interval {
	case Minute:
		return t.Truncate(time.Minute).Add(time.Duration(ahead) * time.Minute)
	case Hour:
		// Stepping by minutes finds the full hours also where a clock change moves by half an hour.
		at := t.Truncate(time.Minute).Add(time.Duration(ahead) * time.Minute)
		for at.In(q.Zone).Minute() != 0 {
			at = at.Add(time.Duration(2*ahead-1) * time.Minute)
		}
		return at
	case Week:
		sinceMonday := (int(date.Weekday()) + 6) % 7
		return midnight(date.AddDate(0, 0, 7*ahead-sinceMonday), q.Zone)
	case Month:
		return midnight(date.AddDate(0, ahead, 1-date.Day()), q.Zone)
	default:
		return midnight(date.AddDate(0, 0, ahead), q.Zone)
	}
}

// dateOf returns the local date at t, as midnight UTC, on which date arithmetic meets no clock change.
func dateOf(t time.Time, zone *time.Location) time.Time {
	year, month, day := t.In(zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// midnight returns the first moment that is locally on the date or later. It searches because
// time.Date promises nothing where a clock change skips or repeats 00:00.
func midnight(date time.Time, zone *time.Location) time.Time {
	earliest := date.Add(-24 * time.Hour)
	second := func(n int) time.Time { return earliest.Add(time.Duration(n) * time.Second) }
	return second(sort.Search(2*24*60*60, func(n int) bool { return !dateOf(second(n), zone).Before(date) }))
}
