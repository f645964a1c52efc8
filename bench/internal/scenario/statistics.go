package scenario

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"waypost/bench/internal/load"
	"waypost/bench/internal/report"
	"waypost/bench/internal/rig"
	"waypost/shared/click"
	"waypost/shared/secret"
)

// busyDays is how many of the default range's 30 days the clicks cover, so that none is outside it in any time zone.
const busyDays = 28

func (s *session) statistics(ctx context.Context) error {
	// In SQLite the clicks of one batch and day share a row. A batch with one click for each day gives
	// every click a row of its own, as on a link that is clicked now and then, which is the slowest to read.
	total, batchSize, target := s.Links, busyDays, report.AtMost(1000)
	if s.cluster() {
		total, batchSize, target = 100*s.Links, 100_000, report.AtMost(2000)
	}
	link, err := rig.Post[struct{ ID, Workspace string }](ctx, s.api, "/api/v1/links", `{"url": "https://example.com/busy"}`)
	bytesBefore, bytesErr := s.local.AnalyticsBytes(ctx)
	if err := errors.Join(err, bytesErr, s.local.Spread(ctx)); err != nil {
		return err
	}
	if err := s.storeClicks(ctx, link.Workspace, []string{link.ID}, total, batchSize); err != nil {
		return fmt.Errorf("storing the clicks: %w", err)
	}
	took, err := s.timeStatistics(ctx, s.api, "/api/v1/links/"+link.ID+"/stats?", total)
	if err != nil {
		return err
	}
	s.report.Add("statistics of "+number(total)+" clicks, each of a new visitor", took, "ms", target)
	bytes, err := s.local.AnalyticsBytes(ctx)
	s.report.Add("disk for each of these clicks", (bytes-bytesBefore)/float64(total), "bytes", nil)
	s.report.Note("The clicks were written straight into the store just before. Every process may use every core.")
	return err
}

// rollups times a workspace's statistics, and again with ten times the clicks.
func (s *session) rollups(ctx context.Context) error {
	api, err := rig.SignUp(ctx, s.api.URL)
	if err := errors.Join(err, s.local.Spread(ctx)); err != nil {
		return err
	}
	link, err := rig.Post[struct{ Workspace string }](ctx, api, "/api/v1/links", `{"url": "https://example.com/"}`)
	if err != nil {
		return err
	}
	links := make([]string, s.Links/10)
	for i := range links {
		links[i] = secret.NewID()
	}
	var stored int
	var times []float64
	for _, total := range []int{10 * s.Links, 100 * s.Links} {
		if err := s.storeClicks(ctx, link.Workspace, links, total-stored, 100_000); err != nil {
			return fmt.Errorf("storing the clicks: %w", err)
		}
		summing, err := timed(1, func() error { return s.rollUp(ctx) })
		if err != nil {
			return err
		}
		took, err := s.timeStatistics(ctx, api, "/api/v1/stats?", total)
		if err != nil {
			return err
		}
		s.report.Add("summing "+number(total)+" clicks", summing/1000, "s", nil)
		s.report.Add("their statistics", took, "ms", report.AtMost(300))
		stored, times = total, append(times, took)
	}
	s.report.Add("ten times the clicks take", times[1]/times[0], "times as long", report.AtMost(2))
	s.report.Note("The clicks are of %s links, each from a new visitor, and go on until a minute ago. Every process may use every core.", number(len(links)))
	return nil
}

// rollUp does now what control does once a minute.
func (s *session) rollUp(ctx context.Context) error {
	analytics, closer, err := s.local.OpenAnalytics(ctx)
	if err != nil {
		return err
	}
	defer closer.Close()
	return analytics.RollUp(ctx, time.Now())
}

// timeStatistics returns the milliseconds that the default 30 days take, and checks their counts. The path has a query, which may be empty.
func (s *session) timeStatistics(ctx context.Context, api rig.API, path string, clicks int) (float64, error) {
	return timed(s.Rounds, func() error {
		// In this zone no day of the series is a UTC day, so visitors must be counted twice over.
		stats, err := rig.Get[click.Stats](ctx, api, path+"&tz=Asia/Kolkata")
		if err == nil && (stats.Clicks != int64(clicks) || stats.Visitors != int64(clicks)) {
			return fmt.Errorf("the statistics have %d clicks and %d visitors, not %d", stats.Clicks, stats.Visitors, clicks)
		}
		return err
	})
}

// storeClicks adds clicks of some links over the last busyDays.
func (s *session) storeClicks(ctx context.Context, workspace string, links []string, total, batchSize int) error {
	analytics, closer, err := s.local.OpenAnalytics(ctx)
	if err != nil {
		return err
	}
	defer closer.Close()
	names := func(prefix string, n int) func() string {
		drawn := make([]string, 10_007)
		for i, number := range load.Zipf(n, len(drawn)) {
			drawn[i] = fmt.Sprint(prefix, number)
		}
		return func() string { return drawn[rand.IntN(len(drawn))] }
	}
	browser, system, device, country := names("Browser ", 15), names("System ", 6), names("device ", 4), names("C", 200)
	city, referrer, language := names("City ", 5000), names("www.example.com.", 2000), names("l", 40)
	end, clicks := time.Now().Add(-time.Minute).UnixMilli(), make([]click.Click, 0, batchSize)
	popular := load.Zipf(len(links), 100_003)
	for i := range total {
		c := click.Click{Workspace: workspace, Link: links[popular[i%len(popular)]]}
		c.UnixMilli, c.Visitor = end-int64(total-i)*busyDays*click.DayMillis/int64(total), rand.Uint64()
		if batchSize == busyDays {
			c.UnixMilli = end - int64(i%busyDays)*click.DayMillis - int64(i/busyDays)
		}
		c.Browser, c.System, c.Device, c.Country, c.City, c.Referrer, c.Language = browser(), system(), device(), country(), city(), referrer(), language()
		if clicks = append(clicks, c); len(clicks) < batchSize && i < total-1 {
			continue
		}
		if err := analytics.Add(ctx, click.Batch{ID: secret.NewID(), Clicks: clicks}); err != nil {
			return err
		}
		clicks = clicks[:0]
	}
	return nil
}

func (s *session) sizes(ctx context.Context) error {
	if err := s.warm(ctx); err != nil {
		return err
	}
	catalog, catalogErr := s.local.CatalogBytes(ctx)
	analytics, analyticsErr := s.local.AnalyticsBytes(ctx)
	cache, cacheErr := s.local.Edge.Metric(ctx, "waypost_key_cache_bytes")
	clicks, err := s.api.ClicksSince(ctx, s.began)
	if err := errors.Join(catalogErr, analyticsErr, cacheErr, err); err != nil {
		return err
	}
	s.report.Add("a link in the catalog, with its indexes", catalog/float64(s.Links), "bytes", nil)
	s.report.Add("a link in the edge's cache, by its own count", cache/float64(s.Links), "bytes", nil)
	if s.cluster() {
		redis, err := s.local.RedisBytes(ctx)
		if err != nil {
			return err
		}
		s.report.Add("a link in Redis's memory", redis/float64(s.Links), "bytes", nil)
	}
	s.report.Add("a click of the "+number(int(clicks))+" so far, with the totals", analytics/float64(clicks), "bytes", nil)
	s.report.Note("These are whole stores divided by a count, so fixed costs weigh on a small run. The statistics scenario gives the size of clicks that are spread over a month.")
	return nil
}
