package clickhouse

import (
	"context"
	"fmt"
	"math"
	"slices"

	"waypost/shared/click"
)

// Totals returns the number of clicks of each link.
func (a *Analytics) Totals(ctx context.Context, linkIDs []string) ([]int64, error) {
	sums := make(map[string]int64, len(linkIDs))
	var total click.Total
	for ids := range slices.Chunk(linkIDs, idsAtOnce) {
		query := sql("SELECT link, sum(clicks) FROM "+a.table(totalsTable)+" WHERE link IN ? AND link != '' GROUP BY link", ids)
		if err := a.each(ctx, query, []any{&total.Link, &total.Clicks}, func() error {
			sums[total.Link] = total.Clicks
			return nil
		}); err != nil {
			return nil, err
		}
	}
	totals := make([]int64, len(linkIDs))
	for i, id := range linkIDs {
		totals[i] = sums[id]
	}
	return totals, nil
}

// MostClicked returns the highest totals of a workspace's links.
func (a *Analytics) MostClicked(ctx context.Context, workspace string, after *click.Total, limit int) (totals []click.Total, _ error) {
	if after == nil {
		after = &click.Total{Clicks: math.MaxInt64}
	}
	owned, err := a.ofWorkspace(ctx, workspace)
	if err != nil {
		return nil, err
	}
	query := sql("SELECT link, sum(clicks) AS total FROM "+a.table(totalsTable)+" WHERE link != '' AND ("+owned.text+") GROUP BY link "+
		fmt.Sprintf("HAVING total > 0 AND (total, link) < (toInt64(?), ?) ORDER BY total DESC, link DESC LIMIT %d", limit), append(owned.args, after.Clicks, after.Link)...)
	var total click.Total
	err = a.each(ctx, query, []any{&total.Link, &total.Clicks}, func() error {
		totals = append(totals, total)
		return nil
	})
	return totals, err
}
