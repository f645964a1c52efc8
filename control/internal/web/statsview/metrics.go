package statsview

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"waypost/shared/click"
	"waypost/shared/page/chart"
)

// sums are the numbers of a period, of a point of its series or of a group.
type sums struct {
	clicks, visitors int64
	click.Outcome
}

func sumsOfPoint(p click.Point) sums { return sums{p.Clicks, p.Visitors, p.Outcome} }
func sumsOfGroup(g click.Group) sums { return sums{g.Clicks, g.Visitors, g.Outcome} }

// metric is a number that can be charted.
type metric struct {
	name, label string
	unit        chart.Unit
	of          func(sums) float64
	// cents makes an amount show two decimals.
	cents bool
}

// metricsFor returns the metrics that have something to say about these periods.
func metricsFor(now, before sums) []metric {
	metrics := []metric{
		{name: "clicks", label: "Clicks", of: func(s sums) float64 { return float64(s.clicks) }},
		{name: "visitors", label: "Visitors", of: func(s sums) float64 { return float64(s.visitors) }},
	}
	if now.Conversions > 0 || before.Conversions > 0 {
		metrics = append(metrics,
			metric{name: "conversions", label: "Conversions", of: func(s sums) float64 { return float64(s.Conversions) }},
			metric{name: "rate", label: "Conversion rate", unit: chart.Percent, of: func(s sums) float64 { return 100 * s.Rate(s.clicks) }})
	}
	if now.Value != 0 || before.Value != 0 {
		cents := now.Value != math.Round(now.Value) || before.Value != math.Round(before.Value)
		metrics = append(metrics, metric{name: "value", label: "Value", unit: chart.Amount, cents: cents, of: func(s sums) float64 { return s.Value }})
	}
	return metrics
}

// named returns the metric of that name, or else the first.
func named(metrics []metric, name string) metric {
	return metrics[max(slices.IndexFunc(metrics, func(m metric) bool { return m.name == name }), 0)]
}

// english is never changed.
var english = message.NewPrinter(language.English)

func (m metric) text(s sums) string {
	switch value := m.of(s); {
	case m.unit == chart.Percent:
		return percentage(value)
	case m.cents:
		return english.Sprintf("%.2f", value)
	default:
		return english.Sprintf("%.0f", value)
	}
}

// percentage keeps a second decimal where one would hide too much.
func percentage(value float64) string {
	if value > 0 && value < 1 {
		return english.Sprintf("%.2f%%", value)
	}
	return english.Sprintf("%.1f%%", value)
}

// Change is how a number compares with that of the period before.
type Change struct {
	// Direction is "up", "down" or "flat". Text is the size of the change, and Before the earlier number.
	Direction, Text, Before string
}

func (m metric) change(now, before sums) Change {
	is, was := m.of(now), m.of(before)
	c := Change{Direction: "up", Before: m.text(before)}
	if is < was {
		c.Direction = "down"
	}
	switch size := 100 * math.Abs((is-was)/was); {
	case is == was:
		c.Direction, c.Text = "flat", "0%"
	case was == 0:
		c.Text = "new"
	case is >= 10*was:
		c.Text = strings.TrimSuffix(english.Sprintf("%.1f", is/was), ".0") + "×"
	case size < 0.1:
		c.Text = "<0.1%"
	case size < 10:
		c.Text = strings.TrimSuffix(english.Sprintf("%.1f", size), ".0") + "%"
	default:
		c.Text = english.Sprintf("%.0f%%", size)
	}
	return c
}
