package stats

import (
	"context"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/links"
	"waypost/shared/click"
	"waypost/shared/fault"
)

// MaxClicks is the most single clicks that are read at once.
const MaxClicks = 50_000

// ClickFilter selects among a workspace's clicks. Empty fields select all.
type ClickFilter struct {
	// Link is an id. Tag and Domain select the links that have it now, as in links.Filter.
	Link, Tag, Domain string
	// From is the first moment that counts, and To the first that does not.
	From, To    time.Time
	ExcludeBots bool
}

// ClickPage is some single clicks, newest first and without their visitors.
type ClickPage struct {
	Clicks []click.Click
	// Total counts all that the filter selects, and Bots those of them that were not people.
	Total, Bots int64
}

// Clicks returns a page of single clicks by its position, for the APIs that number their pages.
func (s *Service) Clicks(ctx context.Context, actor access.Actor, f ClickFilter, offset, limit int) (page ClickPage, _ error) {
	workspace, err := s.workspaceFor(ctx, actor, f.Link)
	if err != nil {
		return page, err
	}
	if offset < 0 || limit < 0 || limit > MaxClicks {
		return page, fault.Invalid("limit", "A page has up to 50,000 clicks, and none is before the first.")
	}
	r := request{query: f.query(workspace, s.Now()), links: links.Filter{Tag: f.Tag, Domain: f.Domain}}
	if err := s.selectLinks(ctx, &r); err != nil || !r.query.From.Before(r.query.To) {
		return page, err
	}
	q := r.query
	err = s.queue.Run(ctx, workspace, func() error {
		sums, err := s.stores.Analytics.Stats(ctx, q)
		if page.Total, page.Bots = sums.Clicks, sums.Bots; err == nil && limit > 0 && int64(offset) < page.Total {
			page.Clicks, err = s.stores.Analytics.Clicks(ctx, q, offset, limit)
		}
		return err
	})
	for i := range page.Clicks {
		page.Clicks[i].Visitor = 0
	}
	return page, err
}

// query keeps the range between 1970 and tomorrow, so that its series is not too long.
func (f *ClickFilter) query(workspace string, now time.Time) click.Query {
	q := click.Query{
		Workspace: workspace, Link: f.Link, ExcludeBots: f.ExcludeBots,
		From: time.Unix(0, 0), To: now.AddDate(0, 0, 1), Interval: click.Month, Zone: time.UTC,
	}
	if f.From.After(q.From) {
		q.From = f.From
	}
	if !f.To.IsZero() && f.To.Before(q.To) {
		q.To = f.To
	}
	return q
}
