package sqlite

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/pressly/goose/v3"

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
	for _, links := range [][]string{nil, {"a"}} {
		stats, err := s.Stats(ctx, click.Query{Workspace: "w", Links: links, From: day, To: day.AddDate(0, 0, 2), Interval: click.Day, Zone: time.UTC})
		if err != nil || stats.Clicks != rollup.MinClicks {
			t.Errorf("the links %v have %d clicks, %v", links, stats.Clicks, err)
		}
	}
}

func TestTheDaysThatVersion3SummedAreDueAgain(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	old, err := openPool(filepath.Join(dir, "analytics.db"), 1, "immediate", "journal_mode(WAL)")
	noError(t, err)
	files, err := fs.Sub(migrations, "migrations/analytics")
	noError(t, err)
	provider, err := goose.NewProvider(goose.DialectSQLite3, old, files)
	noError(t, err)
	_, err = provider.UpTo(ctx, 3)
	noError(t, err)
	_, err = old.ExecContext(ctx, `INSERT INTO click_days VALUES (9, 'w', 7, 0), (9, 'v', 3, 0);
		INSERT INTO rollups VALUES (9, 'w', 2, 1, 5000, 0, 0, 0, 0, x'00', x'00', NULL)`)
	noError(t, errors.Join(err, old.Close()))

	db, err := openDatabase(ctx, dir, "analytics")
	noError(t, err)
	defer db.close()
	missing, err := allRows(ctx, db.reader, scanOne[int64], `SELECT missing FROM click_days ORDER BY workspace`)
	if err != nil || !slices.Equal(missing, []int64{3, 5007}) {
		t.Errorf("the days miss %v clicks, %v", missing, err)
	}
}
