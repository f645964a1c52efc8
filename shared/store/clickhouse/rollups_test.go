package clickhouse

import (
	"errors"
	"testing"
	"time"

	"waypost/shared/click"
	"waypost/shared/click/rollup"
)

func TestRollupsAreReadAndForgetWhatWasErased(t *testing.T) {
	a, ctx := migrated(t), t.Context()
	day := time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)
	batch := click.Batch{ID: "b", Clicks: make([]click.Click, rollup.MinClicks)}
	for i := range batch.Clicks {
		batch.Clicks[i] = click.Click{UnixMilli: day.UnixMilli() + int64(i), Workspace: "w", Link: "erased"}
	}
	must(t, a.Add(ctx, batch))
	q := click.Query{Workspace: "w", From: day, To: day.AddDate(0, 0, 2), Interval: click.Day, Zone: time.UTC}
	if _, err := a.statsFromRollups(ctx, q); !errors.Is(err, errNoRollups) {
		t.Fatalf("before summing, got %v", err)
	}
	must(t, a.RollUp(ctx, time.Now()))
	if stats, err := a.statsFromRollups(ctx, q); err != nil || stats.Clicks != rollup.MinClicks {
		t.Fatalf("got %d clicks, %v", stats.Clicks, err)
	}

	must(t, a.EraseLinks(ctx, "w", []string{"erased"}))
	must(t, a.RollUp(ctx, time.Now()))
	if named, err := a.has(ctx, rollupsTable+" FINAL", sql("position(totals, 'erased') > 0")); named || err != nil {
		t.Errorf("a rollup still names the erased link: %v, %v", named, err)
	}
}
