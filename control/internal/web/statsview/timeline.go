package statsview

import (
	"time"

	"waypost/shared/click"
	"waypost/shared/page/chart"
)

// moments returns the chart's intervals, without readings.
func (l *layout) moments() []chart.Moment {
	short, _ := layouts(l.Query.Interval)
	moments := make([]chart.Moment, len(l.Series))
	for i, p := range l.Series {
		start := p.Start.In(l.Query.Zone)
		running := i == len(moments)-1 && !l.now.Before(start) && l.now.Before(l.Query.To)
		moments[i] = chart.Moment{Label: start.Format(short), Title: l.title(p, l.Query.From), Running: running}
	}
	return moments
}

// title names an interval of the span that begins at from. If that cuts the interval, it says where.
func (l *layout) title(p click.Point, from time.Time) string {
	_, full := layouts(l.Query.Interval)
	title := p.Start.In(l.Query.Zone).Format(full)
	switch from = from.In(l.Query.Zone); {
	case !p.Start.Before(from):
		return title
	case l.Query.Interval == click.Week || l.Query.Interval == click.Month:
		return title + ", from " + from.Format("2 Jan")
	}
	return title + ", from " + from.Format("15:04")
}

func (l *layout) line(class string, series []click.Point) chart.Line {
	line := chart.Line{Class: class, Values: make([]float64, len(series))}
	for i, p := range series {
		line.Values[i] = l.charted.of(sumsOfPoint(p))
	}
	return line
}

// total charts one metric beside the period before. A moment's readings have the other metrics too.
func (l *layout) total() (_ chart.Lines, legend []chart.Reading) {
	moments := l.moments()
	for i, p := range l.Series {
		readings := []chart.Reading{{Class: "main", Label: l.charted.label, Text: l.charted.text(sumsOfPoint(p))}}
		if i < len(l.before.Series) {
			earlier := l.before.Series[i]
			readings = append(readings, chart.Reading{Class: "before", Label: l.title(earlier, l.before.From), Text: l.charted.text(sumsOfPoint(earlier))})
		}
		for _, m := range l.metrics {
			if m.name != l.charted.name {
				readings = append(readings, chart.Reading{Label: m.label, Text: m.text(sumsOfPoint(p))})
			}
		}
		moments[i].Readings = readings
	}
	earlier := l.line("before", l.before.Series)
	earlier.Finished = true
	// A period that ends now has a span before that starts within an interval. That part would read as a dip.
	if len(l.before.Series) > 2 && l.before.Series[0].Start.Before(l.before.From) {
		earlier.First = 1
	}
	legend = []chart.Reading{{Class: "main", Label: span(l.Query.From, l.Query.To, l.Query)}}
	if l.Previous != nil {
		legend = append(legend, chart.Reading{Class: "before", Label: span(l.before.From, l.before.To, l.Query)})
	}
	return chart.NewLines(l.charted.label+" over time", l.charted.unit, moments, []chart.Line{l.line("main", l.Series), earlier}), legend
}
