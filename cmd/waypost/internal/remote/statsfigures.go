package remote

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"waypost/cmd/waypost/internal/client"
	"waypost/cmd/waypost/internal/terminal"
	"waypost/shared/click"
)

// headline writes the sums, each with its change if there is a span to compare with.
func headline(got *client.Statistics) string {
	before := cmp.Or(got.Previous, &click.Stats{})
	var figures []string
	add := func(name, text string, now, then float64) {
		if got.Previous != nil {
			text += " (" + change(now, then) + ")"
		}
		figures = append(figures, name+": "+text)
	}
	count := func(name string, now, then int64) { add(name, terminal.Count(now), float64(now), float64(then)) }
	count("Clicks", got.Clicks, before.Clicks)
	count("Visitors", got.Visitors, before.Visitors)
	count("Bots", got.Bots, before.Bots)
	if got.Conversions > 0 || before.Conversions > 0 {
		count("Conversions", got.Conversions, before.Conversions)
		add("Value", amount(got.Value), got.Value, before.Value)
	}
	return strings.Join(figures, "   ")
}

func change(now, before float64) string {
	switch {
	case now == before:
		return "no change"
	case before <= 0:
		return "was " + amount(before)
	}
	return fmt.Sprintf("%+.1f%%", 100*(now-before)/before)
}

func amount(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// figures is a table of numbers, in which only the names may be shortened.
type figures struct {
	columns []terminal.Column
	rows    [][]string
}

func newFigures(name string, numbers ...string) *figures {
	f := &figures{columns: []terminal.Column{{Title: strings.ToUpper(name), Elastic: true}}}
	for _, title := range numbers {
		f.columns = append(f.columns, terminal.Column{Title: title, Right: true})
	}
	return f
}

func (f *figures) print(s *session) {
	if len(f.rows) > 0 {
		s.print("\n")
		_ = s.table(f.columns...).Write(f.rows) // the session keeps a failed write
	}
}

func outcomeTitles() []string { return []string{"CONVERSIONS", "RATE", "VALUE"} }

// outcomeCells has a rate, which is the share of the clicks that converted.
func outcomeCells(o click.Outcome, clicks int64) []string {
	rate := "-"
	if clicks > 0 {
		rate = fmt.Sprintf("%.1f%%", 100*o.Rate(clicks))
	}
	return []string{terminal.Count(o.Conversions), rate, amount(o.Value)}
}

func groupFigures(got *client.Statistics, groupBy string) *figures {
	titles := []string{"CLICKS", "VISITORS"}
	if got.Previous != nil {
		titles = slices.Insert(titles, 1, "CHANGE")
	}
	if got.Conversions > 0 {
		titles = append(titles, outcomeTitles()...)
	}
	f := newFigures(groupBy, titles...)
	for i, group := range got.Groups {
		row := []string{group.Name, terminal.Count(group.Clicks)}
		if groupBy == string(click.Link) {
			row[0] = cmp.Or(got.ShortURLs[group.Name], group.Name)
		}
		if got.Previous != nil && i < len(got.Previous.Groups) {
			row = append(row, change(float64(group.Clicks), float64(got.Previous.Groups[i].Clicks)))
		}
		if row = append(row, terminal.Count(group.Visitors)); got.Conversions > 0 {
			row = append(row, outcomeCells(group.Outcome, group.Clicks)...)
		}
		f.rows = append(f.rows, row)
	}
	return f
}

func eventFigures(events []click.EventRank, clicks int64) *figures {
	f := newFigures("event", outcomeTitles()...)
	for _, event := range events {
		f.rows = append(f.rows, append([]string{event.Name}, outcomeCells(event.Outcome, clicks)...))
	}
	return f
}

func rankFigures(d click.Dimension, ranks []click.Rank) *figures {
	f := newFigures(string(d), append([]string{"CLICKS"}, outcomeTitles()...)...)
	for _, rank := range ranks {
		f.rows = append(f.rows, append([]string{rank.Name, terminal.Count(rank.Clicks)}, outcomeCells(rank.Outcome, rank.Clicks)...))
	}
	return f
}
