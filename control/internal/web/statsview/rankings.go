package statsview

import (
	"slices"

	"waypost/control/internal/web/worldmap"
	"waypost/shared/click"
	"waypost/shared/page/chart"
)

// shownRanks is how many rows a ranking shows before all are asked for.
const shownRanks = 7

// Card is related rankings, one at a time behind tabs.
type Card struct {
	Name, Title string
	Tabs        []Ranking
}

// Ranking is the rows of one dimension, or the map.
type Ranking struct {
	Name, Title string
	// Columns are the headings of a row's count and of its Further numbers.
	Columns []string
	Rows    []Row
	World   []Area
}

// Top returns the ranking with only the rows that its card has room for.
func (r Ranking) Top() Ranking {
	r.Rows = r.Rows[:min(len(r.Rows), shownRanks)]
	return r
}

// Row is a bar whose link filters the page.
type Row struct {
	chart.Bar
	Symbol  Symbol
	Further []string
}

// Area is a country on the map, which filters the page.
type Area struct {
	worldmap.Area
	Name, URL string
}

func (l *layout) cards(world worldmap.Map) []Card {
	// Only a link's own page can say what its rules and variants are.
	links := Card{"links", "Links", l.rankings(click.Link)}
	if l.Query.Link != "" {
		links = Card{"links", "Destinations", l.rankings(click.Variant, click.Rule)}
	}
	if len(l.Events) > 0 {
		links.Tabs = append(links.Tabs, l.events())
	}
	placed := []click.Dimension{click.Referrer, click.Country, click.City, click.Language, click.Device}
	others := slices.DeleteFunc(click.VisitorDimensions(), func(d click.Dimension) bool { return slices.Contains(placed, d) })
	sources := Card{"sources", "Sources", l.rankings(click.Referrer, click.Trigger)}
	places := Card{"places", "Places", l.rankings(click.Country, click.City, click.Language)}
	devices := Card{"devices", "Devices", l.rankings(append([]click.Dimension{click.Device}, others...)...)}
	if len(links.Tabs) == 0 {
		return []Card{sources, devices, places, {"map", "Map", []Ranking{l.world(world)}}}
	}
	places.Tabs = slices.Insert(places.Tabs, min(len(places.Tabs), 1), l.world(world))
	return []Card{links, places, sources, devices}
}

// rankings leaves out what has nothing to say: rules or scans where there are none, cities on a server that knows none.
func (l *layout) rankings(dimensions ...click.Dimension) []Ranking {
	var rankings []Ranking
	for _, d := range dimensions {
		ranks := l.Ranking(d)
		if len(ranks) == 0 || d == click.City && len(ranks) == 1 && ranks[0].Name == click.Unknown || d == click.Trigger && l.Scans() == 0 {
			continue
		}
		rankings = append(rankings, l.ranking(d, ranks))
	}
	return rankings
}

func (l *layout) ranking(d click.Dimension, ranks []click.Rank) Ranking {
	r := Ranking{Name: string(d), Title: d.Plural(), Columns: []string{"Clicks"}}
	if d == click.Trigger {
		r.Title = "Scans"
	}
	further := l.only("conversions", "value")
	for _, m := range further {
		r.Columns = append(r.Columns, m.label)
	}
	items := make([]chart.Item, len(ranks))
	for i, rank := range ranks {
		items[i] = chart.Item{Label: l.names.row(d, rank.Name), Value: rank.Clicks, URL: l.with(string(d), rank.Name)}
	}
	for i, bar := range chart.Ranked(items, l.Clicks).Rows {
		r.Rows = append(r.Rows, Row{bar, symbolOf(d, ranks[i].Name), texts(further, ranks[i].Outcome)})
	}
	return r
}

func (l *layout) events() Ranking {
	r := Ranking{Name: "event", Title: "Events", Columns: []string{"Conversions"}}
	further := l.only("value")
	for _, m := range further {
		r.Columns = append(r.Columns, m.label)
	}
	items := make([]chart.Item, len(l.Events))
	for i, event := range l.Events {
		items[i] = chart.Item{Label: event.Name, Value: event.Conversions, URL: l.with("event", event.Name)}
	}
	for i, bar := range chart.Ranked(items, l.Conversions).Rows {
		r.Rows = append(r.Rows, Row{bar, Symbol{Outline: outlines["event"]}, texts(further, l.Events[i].Outcome)})
	}
	return r
}

// only returns those of the page's metrics that have one of the names.
func (l *layout) only(names ...string) []metric {
	return slices.DeleteFunc(slices.Clone(l.metrics), func(m metric) bool { return !slices.Contains(names, m.name) })
}

func texts(metrics []metric, outcome click.Outcome) []string {
	all := make([]string, len(metrics))
	for i, m := range metrics {
		all[i] = m.text(sums{Outcome: outcome})
	}
	return all
}

func (l *layout) world(world worldmap.Map) Ranking {
	r := Ranking{Name: "map", Title: "Map"}
	counts := map[string]int64{}
	for _, rank := range l.Countries {
		counts[rank.Name] = rank.Clicks
	}
	for _, shaded := range world.Shade(counts) {
		r.World = append(r.World, Area{shaded, worldmap.Name(shaded.Code), l.with(string(click.Country), shaded.Code)})
	}
	return r
}
