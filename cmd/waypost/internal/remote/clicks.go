package remote

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"waypost/shared/click"
)

// ClickFilter is the arguments and flags that select clicks.
type ClickFilter struct {
	Links       []string          `arg:"" optional:"" name:"link" sep:"none" help:"The key, short URL or id of up to 20 links. Without any, the whole workspace."`
	Tag         string            `help:"Only the links with this tag."`
	Domain      string            `placeholder:"HOST" help:"Only the links on this domain."`
	UTMSource   string            `name:"utm-source" placeholder:"VALUE" help:"Only the links whose destination has this utm_source."`
	UTMMedium   string            `name:"utm-medium" placeholder:"VALUE" help:"Likewise for utm_medium."`
	UTMCampaign string            `name:"utm-campaign" placeholder:"VALUE" help:"Likewise for utm_campaign."`
	From        string            `placeholder:"WHEN" help:"The first date, or an RFC 3339 time (default: 30 days back)."`
	To          string            `placeholder:"WHEN" help:"The last date, or an RFC 3339 time (default: now)."`
	TZ          string            `name:"tz" default:"UTC" help:"The IANA time zone in which days begin."`
	Bots        bool              `default:"true" negatable:"" help:"Count bots too."`
	Filter      map[string]string `mapsep:"none" placeholder:"NAME=VALUE" help:"Only clicks with this value, such as country=DE or trigger=qr. Repeat it for more."`
}

// query leaves out Links, which findLinks looks up.
func (c *ClickFilter) query() (url.Values, error) {
	query := url.Values{"from": {c.From}, "to": {c.To}, "tz": {c.TZ}}
	setGiven(query, map[string]string{"tag": c.Tag, "domain": c.Domain, "utm_source": c.UTMSource, "utm_medium": c.UTMMedium, "utm_campaign": c.UTMCampaign})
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

// setGiven leaves out the empty values, since an older server refuses the names that it does not know.
func setGiven(query url.Values, values map[string]string) {
	for name, value := range values {
		if value != "" {
			query.Set(name, value)
		}
	}
}

// findLinks returns the id of the only link that was named, or puts those of several in the query.
func (c *ClickFilter) findLinks(ctx context.Context, s *session, query url.Values) (id, subject string, _ error) {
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

type singleClicks struct {
	ClickFilter
	Download
	Connection
}

func (c *singleClicks) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		query, err := c.query()
		if err != nil {
			return err
		}
		id, _, err := c.findLinks(ctx, s, query)
		if err != nil {
			return err
		}
		if id != "" {
			query.Add("link", id)
		}
		query.Set("format", c.format(c.JSON))
		return c.save(s, func(w io.Writer) error { return s.Clicks(ctx, query, w) })
	})
}
