package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"waypost/bench/internal/report"
	"waypost/bench/internal/rig"
	"waypost/shared/click"
	"waypost/shared/link"
	"waypost/shared/secret"
)

// sorting times the list by clicks in a workspace of ten times the links.
func (s *session) sorting(ctx context.Context) error {
	const size = 50
	api, err := rig.SignUp(ctx, s.api.URL)
	if err := errors.Join(err, s.local.Spread(ctx)); err != nil {
		return err
	}
	first, err := rig.Post[struct{ Workspace string }](ctx, api, "/api/v1/links", `{"url": "https://example.com/"}`)
	if err != nil {
		return err
	}
	want, err := s.storeClickedLinks(ctx, first.Workspace, 10*s.Links)
	if err != nil {
		return fmt.Errorf("storing the links: %w", err)
	}
	cursor := ""
	for number := 1; number <= 10; number++ {
		var page linkPage
		took, err := timed(s.Rounds, func() (err error) {
			page, err = rig.Get[linkPage](ctx, api, fmt.Sprintf("/api/v1/links?sort=clicks&limit=%d&cursor=%s", size, cursor))
			return err
		})
		if err != nil {
			return err
		}
		var got []int64
		for _, l := range page.Items {
			got = append(got, l.Clicks)
		}
		if !slices.Equal(got, want[:size]) {
			return fmt.Errorf("page %d has the clicks %v, not %v", number, got, want[:size])
		}
		if cursor, want = page.NextCursor, want[size:]; number == 1 || number == 10 {
			s.report.Add(fmt.Sprintf("page %d by clicks, of %s links", number, report.Number(float64(10*s.Links))), took, "ms", report.AtMost(1000))
		}
	}
	s.report.Note("The links and their totals were written straight into the stores. Each has clicks, and a tenth also carry some from an import. Every process may use every core.")
	return nil
}

// storeClickedLinks stores links whose clicks fall off as in a Zipf mix, and returns those numbers, the highest first.
func (s *session) storeClickedLinks(ctx context.Context, workspace string, count int) (clicks []int64, _ error) {
	catalog, catalogCloser, err := s.local.OpenLinks(ctx)
	if err != nil {
		return nil, err
	}
	defer catalogCloser.Close()
	analytics, closer, err := s.local.OpenAnalytics(ctx)
	if err != nil {
		return nil, err
	}
	defer closer.Close()
	writers, writing := errgroup.WithContext(ctx)
	writers.SetLimit(3)
	for len(clicks) < count && writing.Err() == nil {
		var links []link.Link
		var part click.Part
		for i := len(clicks); i < count && len(links) < 5000; i++ {
			l := link.Link{ID: secret.NewID(), Workspace: workspace, Name: link.Name{Key: "sorted" + strconv.Itoa(i)}, URL: "https://example.com/", CreatedAt: link.Stored(time.Now())}
			if i%10 == 3 { // in an order that has nothing to do with that of the totals
				l.CarriedClicks = int64(count / (1 + i*7919%count))
			}
			total := click.Total{Workspace: workspace, Link: l.ID, Clicks: int64(count / (1 + i))}
			links, part.Totals, clicks = append(links, l), append(part.Totals, total), append(clicks, total.Clicks+l.CarriedClicks)
		}
		writers.Go(func() error {
			_, err := catalog.Create(writing, links)
			return errors.Join(err, analytics.Restore(writing, part))
		})
	}
	slices.Sort(clicks)
	slices.Reverse(clicks)
	return clicks, cmp.Or(writers.Wait(), ctx.Err())
}
