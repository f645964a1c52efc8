package remote

import (
	"cmp"
	"context"
	"fmt"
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
	Links       []string          `arg:"" optional:"" name:"link" sep:"none" help:"The key, short URL or id of up to 20 links. Without any, the whole workspace."`
	Tag         string            `help:"Only the links with this tag."`
	Domain      string            `placeholder:"HOST" help:"Only the links on this domain."`
	UTMSource   string            `name:"utm-source" placeholder:"VALUE" help:"Only the links whose destination has this utm_source."`
	UTMMedium   string            `name:"utm-medium" placeholder:"VALUE" help:"Likewise for utm_medium."`
	UTMCampaign string            `name:"utm-campaign" placeholder:"VALUE" help:"Likewise for utm_campaign."`
	Group       string            `placeholder:"BY" help:"Compare links by tag, domain, link, utm_source, utm_medium or utm_campaign."`
	Compare     bool              `help:"Show the change against the equal span before."`
	Event       string            `placeholder:"NAME" help:"Count only the conversions of this event."`
	From        string            `placeholder:"WHEN" help:"The first date, or an RFC 3339 time (default: 30 days back)."`
	To          string            `placeholder:"WHEN" help:"The last date, or an RFC 3339 time (default: now)."`
	Interval    string            `placeholder:"UNIT" help:"minute, hour, day, week or month (default: what suits the range)."`
	TZ          string            `name:"tz" default:"UTC" help:"The IANA time zone in which days begin."`
	Bots        bool              `default:"true" negatable:"" help:"Count bots too."`
	Filter      map[string]string `mapsep:"none" placeholder:"NAME=VALUE" help:"Only clicks with this value, such as country=DE or trigger=qr. Repeat it for more."`
	Top         uint              `default:"5" help:"How many of each ranking to show."`
	Connection
}

func (c *stats) query() (url.Values, error) {
	query := url.Values{"from": {c.From}, "to": {c.To}, "interval": {c.Interval}, "tz": {c.TZ}}
	for name, value := range map[string]string{
		"tag": c.Tag, "domain": c.Domain, "utm_source": c.UTMSource, "utm_medium": c.UTMMedium, "utm_campaign": c.UTMCampaign, "group": c.Group, "event": c.Event,
	} {
		if value != "" { // an older server refuses the names that it does not know
			query.Set(name, value)
		}
	}
	if c.Compare {
		query.Set("compare", "previous")
	}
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

// findLinks returns the id of the only link that was named, or puts those of several in the query.
func (c *stats) findLinks(ctx context.Context, s *session, query url.Values) (id, subject string, _ error) {
	var ids, addresses []string
	for _, ref := range c.Links {
		l, err := s.FindLink(ctx, ref)
		if err != nil {
			return "", "", err
		}
		if len(c.Links) == 1 {
			return l.Value.ID, l.Value.ShortURL + " → " + l.Value.URL, nil
		}
		ids, addresses = append(ids, l.Value.ID), append(addresses, l.Value.ShortURL)
	}
	if len(ids) == 0 {
		return "", "All links", nil
	}
	query.Add("link", strings.Join(ids, ","))
	return "", strings.Join(addresses, ", "), nil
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
