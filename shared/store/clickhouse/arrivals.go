package clickhouse

import (
	"context"
	"slices"

	"waypost/shared/click"
)

// Arrivals lists the inserts that have clicks of the feed.
func (a *Analytics) Arrivals(ctx context.Context, feed click.Feed, after int64, limit int) (all []click.Arrival, err error) {
	var next click.Arrival
	query := ofFeed(feed).and(sql("arrival > ?", after)).within("SELECT arrival, toInt64(count()) FROM "+a.table(clicksTable)+" WHERE ", " GROUP BY arrival ORDER BY arrival")
	err = a.each(ctx, sql(query.text+" LIMIT ?", append(query.args, limit)...), []any{&next.Number, &next.Clicks}, func() error {
		all = append(all, next)
		return nil
	})
	return all, err
}

// Arrived returns the feed's clicks in the numbered inserts.
func (a *Analytics) Arrived(ctx context.Context, feed click.Feed, numbers []int64) (clicks []click.Click, err error) {
	for some := range slices.Chunk(numbers, idsAtOnce) {
		if err := a.eachClick(ctx, ofFeed(feed).and(sql("arrival IN ?", some)), func(c *click.Click) error {
			clicks = append(clicks, *c)
			return nil
		}); err != nil {
			return nil, err
		}
	}
	return clicks, nil
}

func ofFeed(feed click.Feed) clause {
	return sql("workspace = ? AND at >= fromUnixTimestamp64Milli(toInt64(?), 'UTC')", feed.Workspace, feed.Since.UnixMilli())
}
