package clickhouse

import (
	"context"
	"fmt"

	"waypost/shared/click"
)

// Clicks returns a page of single clicks. The server sorts one span of days at a time, which bounds its memory.
func (a *Analytics) Clicks(ctx context.Context, q click.Query, skip, limit int) (clicks []click.Click, _ error) {
	ctx = withRoomFor(ctx, &q)
	where, err := a.selection(ctx, &q)
	if err != nil {
		return nil, err
	}
	r := reading{store: a, where: where}
	spans, err := r.spans(ctx)
	var c click.Click
	columns, targets := columnsOf(&c)
	for i := len(spans) - 1; i >= 0 && err == nil && len(clicks) < limit; i-- {
		if spans[i].clicks <= int64(skip) {
			skip -= int(spans[i].clicks)
			continue
		}
		query := where.and(between(spans[i].from, spans[i].to)).within("SELECT "+columns+r.from(),
			fmt.Sprintf(" ORDER BY at DESC, %s LIMIT %d OFFSET %d", columns, limit-len(clicks), skip))
		skip = 0
		err = a.each(ctx, query, targets, func() error {
			clicks = append(clicks, c)
			return nil
		})
	}
	return clicks, err
}
