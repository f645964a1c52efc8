package statsview

import (
	"time"

	"waypost/control/internal/stats"
	"waypost/control/internal/web/worldmap"
	"waypost/shared/page/chart"
)

// Figures are the statistics, laid out.
type Figures struct {
	Clicks, Bots int64
	// Running says that the period is not over, so its numbers can still move.
	Running  bool
	Headline []Headline
	Chart    chart.Lines
	// Legend is empty when Groups is the chart's legend.
	Legend []chart.Reading
	Groups *Groups
	Cards  []Card
}

// Headline is one of the numbers above the chart. Its URL, if it has one, charts it.
type Headline struct {
	Choice
	ID, Text string
	Change   Change
}

// layout holds what the parts of Figures are made from.
type layout struct {
	Selection
	stats.Stats
	names   Names
	before  stats.Period
	metrics []metric
	charted metric
	now     time.Time
}

// Figures lays out statistics that were asked for with compare=previous.
func (s Selection) Figures(found stats.Stats, names Names, world worldmap.Map, now time.Time) Figures {
	l := layout{Selection: s, Stats: found, names: names, now: now}
	if found.Previous != nil {
		l.before = *found.Previous
	}
	total, before := sums{found.Clicks, found.Visitors, found.Outcome}, sums{l.before.Clicks, l.before.Visitors, l.before.Outcome}
	l.metrics = metricsFor(total, before)
	l.charted = named(l.metrics, s.values.Get("metric"))

	f := Figures{Clicks: found.Clicks, Bots: found.Bots, Running: now.Before(found.Query.To), Cards: l.cards(world)}
	for _, m := range l.metrics {
		choice := Choice{m.label, s.with("metric", m.name), m.name == l.charted.name}
		f.Headline = append(f.Headline, Headline{choice, m.name, m.text(total), m.change(total, before)})
	}
	// These two have no series.
	addClicks := func(label, id string, count, before int64) {
		m, part := l.metrics[0], sums{clicks: count}
		f.Headline = append(f.Headline, Headline{Choice{Label: label}, id, m.text(part), m.change(part, sums{clicks: before})})
	}
	if found.Scans() > 0 || l.before.Scans > 0 {
		addClicks("QR scans", "scans", found.Scans(), l.before.Scans)
	}
	addClicks("Bots", "bots-seen", found.Bots, l.before.Bots)
	if found.GroupBy == "" {
		f.Chart, f.Legend = l.total()
	} else {
		f.Chart, f.Groups = l.groups()
	}
	return f
}
