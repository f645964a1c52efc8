package statsview

import (
	"cmp"
	"slices"

	"waypost/shared/click"
	"waypost/shared/page/chart"
)

// chartedGroups is how many lines can be told apart.
const chartedGroups = 6

// Groups is the table of the groups that are compared, best first by the charted metric.
type Groups struct {
	Facet
	// Columns sort the table, and choose what is charted.
	Columns []Choice
	Rows    []GroupRow
	// Cut says that there may be more groups than rows.
	Cut bool
}

// GroupRow is one group. Class is that of its line, or empty if it has none. Change is that of the charted metric.
type GroupRow struct {
	Choice
	Class  string
	Cells  []string
	Change Change
}

func (l *layout) groups() (chart.Lines, *Groups) {
	table := &Groups{Cut: len(l.Groups) >= click.MaxGroups}
	for _, g := range groupings() {
		if g.Name == string(l.GroupBy) {
			table.Facet = g
		}
	}
	for _, m := range l.metrics {
		table.Columns = append(table.Columns, Choice{m.label, l.with("metric", m.name), m.name == l.charted.name})
	}
	before := map[string]sums{}
	for _, g := range l.before.Groups {
		before[g.Name] = sumsOfGroup(g)
	}
	groups := slices.SortedStableFunc(slices.Values(l.Groups), func(a, b click.Group) int {
		return cmp.Compare(l.charted.of(sumsOfGroup(b)), l.charted.of(sumsOfGroup(a)))
	})
	moments := l.moments()
	var lines []chart.Line
	for i, g := range groups {
		row := GroupRow{Choice: Choice{Label: g.Name, URL: l.with(table.Name, g.Name, "group")}, Change: l.charted.change(sumsOfGroup(g), before[g.Name])}
		if table.Name == string(click.Link) {
			row.Label = l.names.row(click.Link, g.Name)
		}
		for _, m := range l.metrics {
			row.Cells = append(row.Cells, m.text(sumsOfGroup(g)))
		}
		if i < chartedGroups && g.Clicks > 0 {
			row.Class = chart.Tone(i)
			lines = append(lines, l.line(row.Class, g.Series))
			for at, p := range g.Series[:min(len(g.Series), len(moments))] {
				moments[at].Readings = append(moments[at].Readings, chart.Reading{Class: row.Class, Label: row.Label, Text: l.charted.text(sumsOfPoint(p))})
			}
		}
		table.Rows = append(table.Rows, row)
	}
	return chart.NewLines(l.charted.label+" of each "+table.Label+" over time", l.charted.unit, moments, lines), table
}
