package sqlite

import (
	"context"
	"database/sql"

	"waypost/shared/click"
)

// ofFeed takes a feed's workspace and its first day. It repeats the condition of the index, without which that is not used.
const ofFeed = `workspace = ? AND arrival != 0 AND +day >= ?`

// Arrivals unpacks no row, and estimates the clicks from the rows' lengths.
func (s analytics) Arrivals(ctx context.Context, feed click.Feed, after int64, limit int) ([]click.Arrival, error) {
	shortestClick := headSize + len(click.TextFields())
	return allRows(ctx, s.db.reader, func(rows *sql.Rows) (a click.Arrival, err error) {
		err = rows.Scan(&a.Number, &a.Clicks)
		return a, err
	}, `SELECT arrival, sum(length(clicks) / ?) FROM click_groups WHERE arrival > ? AND `+ofFeed+` GROUP BY arrival ORDER BY arrival LIMIT ?`,
		shortestClick, after, feed.Workspace, feed.Since.UnixMilli()/click.DayMillis, limit)
}

func (s analytics) Arrived(ctx context.Context, feed click.Feed, numbers []int64) (arrived []click.Click, err error) {
	since := feed.Since.UnixMilli()
	err = eachGroupWhere(ctx, s.db.reader, func(g group) error {
		for _, c := range g.clicks {
			if c.UnixMilli >= since {
				arrived = append(arrived, c)
			}
		}
		return nil
	}, `arrival IN (SELECT value FROM json_each(?)) AND `+ofFeed, jsonArgument(numbers), feed.Workspace, since/click.DayMillis)
	return arrived, err
}
