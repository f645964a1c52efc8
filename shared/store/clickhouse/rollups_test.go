package clickhouse

import (
	"errors"
	"slices"
	"strconv"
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

	q.Links = []string{"erased"}
	if stats, err := a.statsFromRollups(ctx, q); err != nil || stats.Clicks != rollup.MinClicks {
		t.Fatalf("the busy link has %d clicks, %v", stats.Clicks, err)
	}
	q.Links = []string{"quiet"}
	if _, err := a.statsFromRollups(ctx, q); !errors.Is(err, errNoRollups) {
		t.Fatalf("for a quiet link, got %v", err)
	}

	must(t, a.EraseLinks(ctx, "w", []string{"erased"}))
	must(t, a.RollUp(ctx, time.Now()))
	if named, err := a.has(ctx, rollupsTable+" FINAL", sql("position(totals, 'erased') > 0")); named || err != nil {
		t.Errorf("a rollup still names the erased link: %v, %v", named, err)
	}
}

func TestYearsOfQuietDaysAreCountedBesideARollup(t *testing.T) {
	const quietDays = 2200
	a, ctx := migrated(t), t.Context()
	first := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	batch := click.Batch{ID: "b"}
	add := func(day int) {
		batch.Clicks = append(batch.Clicks, click.Click{UnixMilli: first.AddDate(0, 0, day).UnixMilli(), Workspace: "w", Link: "a"})
	}
	for day := range quietDays {
		add(day)
	}
	for range rollup.MinClicks {
		add(quietDays / 2)
	}
	must(t, a.Add(ctx, batch))
	end := first.AddDate(0, 0, quietDays)
	must(t, a.RollUp(ctx, end))
	stats, err := a.statsFromRollups(ctx, click.Query{Workspace: "w", From: first, To: end, Interval: click.Month, Zone: time.UTC})
	if err != nil || stats.Clicks != quietDays+rollup.MinClicks {
		t.Errorf("got %d clicks, %.200v", stats.Clicks, err)
	}
}

func TestADayWithTooManyClicksIsNotSummedAndLosesItsRollup(t *testing.T) {
	a, ctx := migrated(t), t.Context()
	a.maxDayClicks = rollup.MinClicks
	day := time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)
	for _, step := range []struct {
		link                   string
		added, summed, counted int64
	}{
		{"first", rollup.MinClicks, rollup.MinClicks, rollup.MinClicks},
		{"late", 1, 0, rollup.MinClicks + 1},
	} {
		one := []click.Click{{UnixMilli: day.UnixMilli(), Workspace: "w", Link: step.link}}
		must(t, a.Add(ctx, click.Batch{ID: step.link, Clicks: slices.Repeat(one, int(step.added))}))
		must(t, a.RollUp(ctx, time.Now()))
		if found, err := a.has(ctx, rollupsTable+" FINAL", sql("clicks = ?", step.summed)); !found || err != nil {
			t.Errorf("after the %s batch, no rollup has %d clicks: %v", step.link, step.summed, err)
		}
		stats, err := a.Stats(ctx, click.Query{Workspace: "w", From: day, To: day.AddDate(0, 0, 1), Interval: click.Day, Zone: time.UTC})
		if err != nil || stats.Clicks != step.counted {
			t.Errorf("after the %s batch, got %d clicks, %v", step.link, stats.Clicks, err)
		}
	}
}

func TestTooManyNamesAreLeftToClickHouse(t *testing.T) {
	a, ctx := migrated(t), t.Context()
	a.maxNames = rollup.MinClicks * 3 / 2
	first := time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)
	batch := click.Batch{ID: "b", Clicks: make([]click.Click, 2*rollup.MinClicks)}
	for i := range batch.Clicks {
		batch.Clicks[i] = click.Click{UnixMilli: first.AddDate(0, 0, i%2).UnixMilli(), Workspace: "w", Link: strconv.Itoa(i)}
	}
	must(t, a.Add(ctx, batch))
	must(t, a.RollUp(ctx, time.Now()))
	for days, want := range map[int]error{1: nil, 2: errNoRollups} {
		q := click.Query{Workspace: "w", From: first, To: first.AddDate(0, 0, days), Interval: click.Day, Zone: time.UTC}
		if _, err := a.statsFromRollups(ctx, q); !errors.Is(err, want) {
			t.Errorf("%d days: got %v, want %v", days, err, want)
		}
	}
}
