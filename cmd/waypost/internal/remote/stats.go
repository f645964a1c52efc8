package remote

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/terminal"
	"waypost/shared/click"
	"waypost/shared/timezone"
)

type stats struct {
	Link     string            `arg:"" optional:"" help:"The link's key, short URL or id. Without it, the whole workspace."`
	From     string            `placeholder:"WHEN" help:"The first date, or an RFC 3339 time (default: 30 days back)."`
	To       string            `placeholder:"WHEN" help:"The last date, or an RFC 3339 time (default: now)."`
	Interval string            `placeholder:"UNIT" help:"minute, hour, day, week or month (default: what suits the range)."`
	TZ       string            `name:"tz" default:"UTC" help:"The IANA time zone in which days begin."`
	Bots     bool              `default:"true" negatable:"" help:"Count bots too."`
	Filter   map[string]string `mapsep:"none" placeholder:"NAME=VALUE" help:"Only clicks with this value, such as country=DE or browser=Firefox. Repeat it for more."`
	Top      uint              `default:"5" help:"How many of each ranking to show."`
	Connection
}

func (c *stats) query() (url.Values, error) {
	query := url.Values{"from": {c.From}, "to": {c.To}, "interval": {c.Interval}, "tz": {c.TZ}}
	if !c.Bots {
		query.Set("bots", "exclude")
	}
	for name, value := range c.Filter {
		if !slices.Contains(click.Dimensions(), click.Dimension(name)) || value == "" {
			return nil, fmt.Errorf("--filter: give a value to one of %v, such as country=DE", click.Dimensions())
		}
		query.Set(name, value)
	}
	return query, nil
}

func (c *stats) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		query, err := c.query()
		if err != nil {
			return err
		}
		id, subject := "", "All links"
		if c.Link != "" {
			l, err := s.FindLink(ctx, c.Link)
			if err != nil {
				return err
			}
			id, subject = l.Value.ID, l.Value.ShortURL+" → "+l.Value.URL
		}
		answer, err := s.Stats(ctx, id, query)
		if err == nil {
			s.show(answer.Raw, func() { c.draw(s, subject, answer.Value) })
		}
		return err
	})
}

func (c *stats) draw(s *session, subject string, got click.Stats) {
	s.say("%s", subject)
	s.say("Clicks: %s   Visitors: %s   Bots: %s", terminal.Count(got.Clicks), terminal.Count(got.Visitors), terminal.Count(got.Bots))
	if got.Clicks == 0 {
		return
	}
	s.print("\n" + terminal.Series(c.points(got.Series), min(cmp.Or(s.width, 80), 120)))
	order := []click.Dimension{click.Country, click.City, click.Referrer}
	order = append(order, slices.DeleteFunc(click.VisitorDimensions(), func(d click.Dimension) bool { return slices.Contains(order, d) })...)
	if c.Link != "" { // rule 1 of one link has nothing to do with rule 1 of another
		order = append(order, click.Rule, click.Variant)
	}
	for _, d := range order {
		var bars []terminal.Bar
		ranks := got.Ranking(d)
		for _, r := range ranks[:min(uint(len(ranks)), c.Top)] {
			bars = append(bars, terminal.Bar{Label: r.Name, Value: r.Clicks})
		}
		if slices.ContainsFunc(bars, func(b terminal.Bar) bool { return b.Label != click.Unknown }) {
			s.print("\n" + d.Plural() + "\n" + terminal.Bars(bars, got.Clicks))
		}
	}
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
