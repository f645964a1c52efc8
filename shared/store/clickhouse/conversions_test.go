package clickhouse

import (
	"context"
	"testing"
	"time"

	"waypost/shared/click"
	"waypost/shared/fault"
)

func TestAConversionThatGotInTwiceCountsOnce(t *testing.T) {
	a, ctx := migrated(t), t.Context()
	must(t, a.conn.Exec(ctx, "SYSTEM STOP MERGES "+a.table(conversionsTable)))
	c := click.Conversion{ClickID: "1", Event: "sale", Value: 5, Click: twoMonths().Clicks[0]}
	for _, token := range []string{"one replica's", "another's"} {
		must(t, a.write(ctx, func(ctx context.Context, w *writer) error { return w.insertConversions(ctx, token, 0, c) }))
	}
	q := click.Query{Link: "a", From: time.UnixMilli(c.Click.UnixMilli), To: time.UnixMilli(c.Click.UnixMilli + 1), Interval: click.Day, Zone: time.UTC}
	if stats, err := a.Stats(ctx, q); err != nil || stats.Outcome != (click.Outcome{Conversions: 1, Converted: 1, Value: 5}) {
		t.Errorf("got %+v, %v", stats.Outcome, err)
	}
}

func TestAnEdgeShipsBeforeTheTableKnowsOfScans(t *testing.T) {
	a, ctx, batch := migrated(t), t.Context(), twoMonths()
	must(t, a.conn.Exec(ctx, "ALTER TABLE "+a.table(clicksTable)+" DROP COLUMN qr"))
	must(t, a.Add(ctx, batch))
	batch.ID, batch.Clicks[0].QR = "with a scan", true
	if err := a.Add(ctx, batch); !fault.Is(err, fault.Unavailable) {
		t.Errorf("a scan gave %v, want unavailable", err)
	}
}
