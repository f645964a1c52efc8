package stats

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"time"

	"waypost/control/internal/access"
	"waypost/shared/click"
)

// Click is one click as its link's owner sees it. It has nothing that tells one visitor from another.
type Click struct {
	At       time.Time `json:"at"`
	Link     string    `json:"link" doc:"The link's id."`
	ShortURL string    `json:"short_url" doc:"The link's address now; empty if it is deleted."`
	Bot      bool      `json:"bot"`
	Browser  string    `json:"browser"`
	System   string    `json:"system"`
	Device   string    `json:"device"`
	Country  string    `json:"country"`
	City     string    `json:"city"`
	Referrer string    `json:"referrer"`
	Language string    `json:"language"`
	Rule     uint8     `json:"rule" doc:"The rule that sent the visitor on, counted from 1; 0 is none."`
	Variant  uint8     `json:"variant" doc:"Likewise the variant."`
	Trigger  string    `json:"trigger" enum:"qr,link"`
}

// EachClick passes the clicks of the actor's workspace to visit, newest first. It reads the ClickParameters as Get does.
// It holds one page at a time, and no connection to a store while visit runs.
func (s *Service) EachClick(ctx context.Context, actor access.Actor, parameters url.Values, visit func(Click) error) error {
	selecting := maps.Clone(parameters)
	maps.DeleteFunc(selecting, func(name string, _ []string) bool { return !slices.Contains(ClickParameters(), name) })
	r, err := s.request(ctx, actor, "", selecting)
	if err != nil {
		return err
	}
	q := r.query
	return s.downloads.Run(ctx, q.Workspace, func() error {
		urls := map[string]string{}
		for skip := 0; ; {
			var page []click.Click
			err := s.queue.Run(ctx, q.Workspace, func() (err error) {
				page, err = s.stores.Analytics.Clicks(ctx, q, skip, s.pageSize)
				return err
			})
			if err == nil {
				err = s.addShortURLs(ctx, q.Workspace, page, urls)
			}
			for i := 0; i < len(page) && err == nil; i++ {
				err = visit(viewOf(&page[i], urls[page[i].Link], q.Zone))
			}
			if err != nil || len(page) < s.pageSize {
				return err
			}
			skip = advance(&q, skip, page)
		}
	})
}

// advance moves the query's end to the millisecond of the page's last click, and returns how many clicks of that
// millisecond the next page must skip. So clicks that arrive meanwhile do not shift the pages.
func advance(q *click.Query, skipped int, page []click.Click) (skip int) {
	last := page[len(page)-1].UnixMilli
	if last+1 == q.To.UnixMilli() {
		skip = skipped
	}
	q.To = time.UnixMilli(last + 1)
	return skip + len(page) - slices.IndexFunc(page, func(c click.Click) bool { return c.UnixMilli == last })
}

// addShortURLs looks up the links of the clicks that urls lacks. It empties urls first when that has grown large.
func (s *Service) addShortURLs(ctx context.Context, workspace string, clicks []click.Click, urls map[string]string) error {
	if len(urls) > 2*MaxClicks {
		clear(urls)
	}
	var missing []string
	for i := range clicks {
		id := clicks[i].Link
		if _, known := urls[id]; !known {
			urls[id], missing = "", append(missing, id)
		}
	}
	found, err := s.shortURLs(ctx, workspace, missing)
	maps.Copy(urls, found)
	return err
}

func viewOf(c *click.Click, shortURL string, zone *time.Location) Click {
	return Click{
		At: time.UnixMilli(c.UnixMilli).In(zone), Link: c.Link, ShortURL: shortURL, Bot: c.Bot, Rule: c.Rule, Variant: c.Variant,
		Browser: c.Browser, System: c.System, Device: c.Device, Country: c.Country, City: c.City, Referrer: c.Referrer, Language: c.Language,
		Trigger: c.Value(click.Trigger),
	}
}
