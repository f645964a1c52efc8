package scenario

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"waypost/bench/internal/report"
	"waypost/bench/internal/rig"
	"waypost/shared/click"
)

// campaigns times the statistics of a tag, in a workspace whose other links have clicks too.
func (s *session) campaigns(ctx context.Context) error {
	links, clicks := s.Links/10, 100*s.Links
	api, err := rig.SignUp(ctx, s.api.URL)
	if err := errors.Join(err, s.local.Spread(ctx)); err != nil {
		return err
	}
	workspace, tagged, err := s.importCampaign(ctx, api, "spring", links)
	if err != nil {
		return err
	}
	_, others, err := s.importCampaign(ctx, api, "autumn", max(2, links/10))
	if err != nil {
		return err
	}
	if err := errors.Join(s.storeClicks(ctx, workspace, tagged, clicks, 100_000), s.storeClicks(ctx, workspace, others, clicks/10, 100_000), s.rollUp(ctx)); err != nil {
		return fmt.Errorf("storing the clicks: %w", err)
	}
	measure := func(what, query string, target *report.Target) error {
		took, err := s.timeStatistics(ctx, api, "/api/v1/stats?tag=spring"+query, clicks)
		s.report.Add(what, took, "ms", target)
		return err
	}
	if err := errors.Join(
		measure("a tag on "+number(links)+" links with "+number(clicks)+" clicks", "", report.AtMost(1000)),
		measure("the same in ten groups, against the 30 days before", "&group=utm_source&compare=previous", nil),
		s.storeConversions(ctx, workspace, tagged, clicks/100),
		measure("the tag with "+number(clicks/100)+" conversions", "", nil),
	); err != nil {
		return err
	}
	s.report.Note("Each click is from a new visitor. The workspace has a tenth as many links and clicks again outside the tag. Every process may use every core.")
	return nil
}

// importCampaign makes links with a tag and ten values of utm_source, and returns their ids.
func (s *session) importCampaign(ctx context.Context, api rig.API, tag string, count int) (workspace string, ids []string, _ error) {
	path, table := filepath.Join(s.dir, "campaign.csv"), []byte("key,url,tags\n")
	for i := range count {
		table = fmt.Appendf(table, "%s%d,https://example.com/%[1]s/%d?utm_source=source%d,%[1]s\n", tag, i, i%10)
	}
	if err := errors.Join(os.WriteFile(path, table, 0o600), api.Import(ctx, path, count), os.Remove(path)); err != nil {
		return "", nil, err
	}
	for cursor := ""; ; {
		page, err := rig.Get[linkPage](ctx, api, "/api/v1/links?limit=1000&tag="+tag+"&cursor="+cursor)
		for _, l := range page.Items {
			workspace, ids = l.Workspace, append(ids, l.ID)
		}
		if cursor = page.NextCursor; err != nil || cursor == "" {
			return workspace, ids, err
		}
	}
}

// storeConversions adds conversions of some links over the last busyDays.
func (s *session) storeConversions(ctx context.Context, workspace string, links []string, total int) error {
	analytics, closer, err := s.local.OpenAnalytics(ctx)
	if err != nil {
		return err
	}
	defer closer.Close()
	end, conversions := time.Now().Add(-time.Minute).UnixMilli(), make([]click.Conversion, total)
	for i := range conversions {
		at := end - int64(total-i)*busyDays*click.DayMillis/int64(total)
		conversions[i] = click.Conversion{
			ClickID: strconv.Itoa(i), Event: "sale", Value: 19.99, UnixMilli: at,
			Click: click.Click{UnixMilli: at, Workspace: workspace, Link: links[i%len(links)], Country: "C" + strconv.Itoa(i%200)},
		}
	}
	for some := range slices.Chunk(conversions, click.PartSize) {
		if err := analytics.Restore(ctx, click.Part{Conversions: some}); err != nil {
			return err
		}
	}
	return nil
}
