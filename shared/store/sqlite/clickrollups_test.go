package sqlite

import (
	"testing"
	"time"

	"waypost/shared/click"
	"waypost/shared/click/rollup"
)

func TestASummedDayIsNotScanned(t *testing.T) {
	ctx := t.Context()
	db, err := openDatabase(ctx, t.TempDir(), "analytics")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.close() })
	s, day := analytics{db}, time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)
	batch := click.Batch{ID: "b", Clicks: make([]click.Click, rollup.MinClicks)}
	for i := range batch.Clicks {
		batch.Clicks[i] = click.Click{UnixMilli: day.UnixMilli() + int64(i), Workspace: "w", Link: "a"}
	}
	if err := s.Add(ctx, batch); err != nil {
		t.Fatal(err)
	}
	if err := s.RollUp(ctx, time.Now()); err != nil {
		t.Fatal(err)
	}
	if _, err := db.exec(ctx, `UPDATE click_groups SET clicks = x''`); err != nil {
		t.Fatal(err)
	}
	stats, err := s.Stats(ctx, click.Query{Workspace: "w", From: day, To: day.AddDate(0, 0, 2), Interval: click.Day, Zone: time.UTC})
	if err != nil || stats.Clicks != rollup.MinClicks {
		t.Errorf("got %d clicks, %v", stats.Clicks, err)
	}
}
