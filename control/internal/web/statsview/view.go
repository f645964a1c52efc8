package statsview

import (
	"net/url"
	"slices"
	"time"

	"waypost/control/internal/web/worldmap"
	"waypost/shared/click"
	"waypost/shared/page"
	"waypost/shared/page/chart"
)

// shownRanks is how many bars a panel shows before it is unfolded.
const shownRanks = 8

// Choice is a link to the same page with another selection.
type Choice struct {
	Label, URL string
	Current    bool
}

// Controls are the parts of the page that change the selection. They are shown beside a refused one, too.
type Controls struct {
	Ranges, Filters []Choice
	// Kept holds the filters as names and values, for the form that picks dates.
	Kept []page.Option
	// Query is the whole selection, from its question mark.
	Query string
	// OnlyBots and WithoutBots keep the period as it is. They are empty once either, or a device, is chosen.
	OnlyBots, WithoutBots string
}

// Controls lays out the controls. Without names, links, rules and variants are labelled by id or number.
func (s Selection) Controls(names Names) Controls {
	c := Controls{Query: "?" + s.values.Encode()}
	for _, p := range periods() {
		c.Ranges = append(c.Ranges, Choice{p.label, s.with("range", p.name, "from", "to", "interval"), p.name == s.period()})
	}
	for _, d := range click.Dimensions() {
		if value := s.values.Get(string(d)); value != "" {
			c.Filters = append(c.Filters, Choice{Label: heading(d) + ": " + names.label(d, value), URL: s.with(string(d), "")})
			c.Kept = append(c.Kept, page.Option{Label: string(d), Value: value})
		}
	}
	if s.values.Get("bots") == "exclude" {
		c.Filters = append(c.Filters, Choice{Label: "Without bots", URL: s.with("bots", "")})
	} else if !s.values.Has(string(click.Device)) {
		c.OnlyBots, c.WithoutBots = s.with(string(click.Device), "bot"), s.with("bots", "exclude")
	}
	return c
}

// PeriodFields returns the hidden fields that keep a named period, for the form that shows it as these dates.
func (s Selection) PeriodFields(dates url.Values) []page.Option {
	if s.period() == "" {
		return nil
	}
	return []page.Option{{Label: "range", Value: s.period()}, {Label: shownDates, Value: datesKey(dates)}}
}

// Panel is the ranking by one dimension.
type Panel struct {
	Name      click.Dimension
	Title     string
	Top, Rest chart.Bars
}

// Area is a country on the map, which filters the page.
type Area struct {
	worldmap.Area
	Name, URL string
}

// Figures are the statistics, laid out.
type Figures struct {
	Clicks, Visitors, Bots int64
	Series                 chart.Series
	// Countries stands beside the map, and Panels below it.
	Panels    []Panel
	Countries Panel
	World     []Area
}

// Figures lays out the answer to q.
func (s Selection) Figures(q click.Query, stats click.Stats, names Names, world worldmap.Map, now time.Time) Figures {
	f := Figures{Clicks: stats.Clicks, Visitors: stats.Visitors, Bots: stats.Bots, Series: series(q, stats.Series, now)}
	// Only a link's own page can say what its rules and variants are.
	order := []click.Dimension{click.Link, click.Referrer}
	if q.Link != "" {
		order = []click.Dimension{click.Referrer, click.Rule, click.Variant}
	}
	order = append(order, click.Browser, click.System, click.Device, click.Language)
	for _, d := range click.VisitorDimensions() {
		if d != click.Country && !slices.Contains(order, d) {
			order = append(order, d)
		}
	}
	f.Panels = s.panels(stats, names, order)
	f.Countries = s.panel(stats, names, click.Country)

	counts := map[string]int64{}
	for _, rank := range stats.Countries {
		counts[rank.Name] = rank.Clicks
	}
	for _, shaded := range world.Shade(counts) {
		f.World = append(f.World, Area{shaded, worldmap.Name(shaded.Code), s.with(string(click.Country), shaded.Code)})
	}
	return f
}

// panels leaves out what has nothing to say: rules of a link without any, cities on a server that knows none.
func (s Selection) panels(stats click.Stats, names Names, dimensions []click.Dimension) []Panel {
	var panels []Panel
	for _, d := range dimensions {
		ranks := stats.Ranking(d)
		if len(ranks) == 0 || d == click.City && len(ranks) == 1 && ranks[0].Name == click.Unknown {
			continue
		}
		panels = append(panels, s.panel(stats, names, d))
	}
	return panels
}

func (s Selection) panel(stats click.Stats, names Names, d click.Dimension) Panel {
	var items []chart.Item
	for _, rank := range stats.Ranking(d) {
		items = append(items, chart.Item{Label: names.label(d, rank.Name), Value: rank.Clicks, URL: s.with(string(d), rank.Name)})
	}
	rows := chart.Ranked(items, stats.Clicks).Rows
	cut := min(len(rows), shownRanks)
	return Panel{Name: d, Title: heading(d), Top: chart.Bars{Rows: rows[:cut]}, Rest: chart.Bars{Rows: rows[cut:]}}
}

func series(q click.Query, points []click.Point, now time.Time) chart.Series {
	layout := "2 Jan"
	switch q.Interval {
	case click.Minute:
		layout = "15:04"
	case click.Hour:
		layout = "Mon 15:04"
	case click.Month:
		layout = "Jan 2006"
	case click.Day, click.Week:
	}
	labelled := make([]chart.Point, len(points))
	for i, p := range points {
		labelled[i] = chart.Point{Label: p.Start.In(q.Zone).Format(layout), Clicks: p.Clicks, Visitors: p.Visitors}
		labelled[i].Running = i == len(points)-1 && !now.Before(p.Start) && now.Before(q.To)
	}
	return chart.NewSeries(labelled)
}

// Dates returns the days that q touches: in words, and as the values of the form that picks them.
func Dates(q click.Query) (string, url.Values) {
	first, last := q.From.In(q.Zone), q.To.Add(-time.Millisecond).In(q.Zone)
	values := url.Values{"from": {first.Format(time.DateOnly)}, "to": {last.Format(time.DateOnly)}, "tz": {q.Zone.String()}}
	if q.ExcludeBots {
		values.Set("bots", "exclude")
	}
	const day = "2 Jan 2006"
	switch {
	case first.Format(day) == last.Format(day):
		return last.Format(day), values
	case first.Year() == last.Year():
		return first.Format("2 Jan") + " – " + last.Format(day), values
	}
	return first.Format(day) + " – " + last.Format(day), values
}
