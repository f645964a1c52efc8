package remote

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/client"
	"waypost/cmd/waypost/internal/terminal"
	"waypost/shared/click"
	"waypost/shared/timezone"
)

type stats struct {
	ClickFilter
	Group    string `placeholder:"BY" help:"Compare links by tag, domain, link, utm_source, utm_medium or utm_campaign."`
	Compare  bool   `help:"Show the change against the equal span before."`
	Event    string `placeholder:"NAME" help:"Count only the conversions of this event."`
	Interval string `placeholder:"UNIT" help:"minute, hour, day, week or month (default: what suits the range)."`
	Top      uint   `default:"5" help:"How many of each ranking to show."`
	Connection
}

func (c *stats) query() (url.Values, error) {
	query, err := c.ClickFilter.query()
	if err != nil {
		return nil, err
	}
	setGiven(query, map[string]string{"interval": c.Interval, "group": c.Group, "event": c.Event})
	if c.Compare {
		query.Set("compare", "previous")
	}
	return query, nil
}

func (c *stats) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		query, err := c.query()
		if err != nil {
			return err
		}
		id, subject, err := c.findLinks(ctx, s, query)
		if err != nil {
			return err
		}
		answer, err := s.Stats(ctx, id, query)
		if err == nil {
			s.show(answer.Raw, func() { c.draw(s, subject+selectors(query), &answer.Value) })
		}
		return err
	})
}

// selectors describes what a query selects links by, as in " with tag spring".
func selectors(query url.Values) string {
	var given []string
	for _, name := range []string{"tag", "domain", "utm_source", "utm_medium", "utm_campaign"} {
		if query.Has(name) {
			given = append(given, name+" "+query.Get(name))
		}
	}
	if len(given) == 0 {
		return ""
	}
	return " with " + strings.Join(given, " and ")
}

func (c *stats) draw(s *session, subject string, got *client.Statistics) {
	s.say("%s", subject)
	s.say("%s", headline(got))
	if got.Clicks > 0 {
		s.print("\n" + terminal.Series(c.points(got.Series), min(cmp.Or(s.width, 80), 120)))
	}
	groupFigures(got, strings.ToLower(c.Group)).print(s)
	eventFigures(got.Events[:min(uint(len(got.Events)), c.Top)], got.Clicks).print(s)
	for _, d := range c.rankings(got) {
		ranks := got.Ranking(d)
		if ranks = ranks[:min(uint(len(ranks)), c.Top)]; !slices.ContainsFunc(ranks, func(r click.Rank) bool { return r.Name != click.Unknown }) {
			continue
		}
		if got.Conversions > 0 {
			rankFigures(d, ranks).print(s)
			continue
		}
		var bars []terminal.Bar
		for _, r := range ranks {
			bars = append(bars, terminal.Bar{Label: r.Name, Value: r.Clicks})
		}
		s.print("\n" + d.Plural() + "\n" + terminal.Bars(bars, got.Clicks))
	}
}

func (c *stats) rankings(got *client.Statistics) []click.Dimension {
	order := []click.Dimension{click.Country, click.City, click.Referrer}
	order = append(order, slices.DeleteFunc(click.VisitorDimensions(), func(d click.Dimension) bool { return slices.Contains(order, d) })...)
	if got.Scans() > 0 {
		order = append(order, click.Trigger)
	}
	if len(c.Links) == 1 { // rule 1 of one link has nothing to do with rule 1 of another
		order = append(order, click.Rule, click.Variant)
	}
	return order
}

func (c *stats) points(series []click.Point) []terminal.Bar {
	zone, ok := timezone.Load(c.TZ)
	if !ok { // the server knows a newer zone
		zone = time.UTC
	}
	layout := time.DateOnly
	if len(series) > 1 && series[1].Start.Sub(series[0].Start) < 12*time.Hour {
		layout += " 15:04"
	}
	points := make([]terminal.Bar, len(series))
	for i, p := range series {
		points[i] = terminal.Bar{Label: p.Start.In(zone).Format(layout), Value: p.Clicks}
	}
	return points
}
