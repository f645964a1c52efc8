package sqlite

import (
	"context"
	"math"

	"waypost/shared/click"
)

func (s links) MostCarried(ctx context.Context, workspace string, after *click.Total, limit int) ([]click.Total, error) {
	if after == nil {
		after = &click.Total{Clicks: math.MaxInt64}
	}
	return allRows(ctx, s.db.reader, scanTotal, `SELECT id, body ->> 'carried_clicks' AS carried FROM keys INDEXED BY keys_by_carried
		WHERE workspace = ?1 AND kind = 'link' AND instr(body, '"carried_clicks":') AND carried > 0 AND carried <= ?2 AND (carried < ?2 OR id < ?3)
		ORDER BY carried DESC, id DESC LIMIT ?4`, workspace, after.Clicks, after.Link, limit)
}
