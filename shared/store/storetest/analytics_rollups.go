package storetest

import (
	"slices"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"waypost/shared/click"
)

// rollupsStayExact changes summed days in every way that a store knows, and compares statistics with a slow count after each.
func rollupsStayExact(s clickStore) {
	const days = 4
	ctx, start := s.t.Context(), clickTime("2026-03-27T00:00:00Z") // Europe's clocks go forward on the third day
	all := madeUpClicks(16_000)
	for i := range all {
		all[i].UnixMilli = start.UnixMilli() + all[i].UnixMilli%(days*click.DayMillis)
		all[i].Visitor += uint64(i % 200)
		if all[i].Workspace == "" { // one day is enough for the clicks from before a claim
			all[i].UnixMilli = start.UnixMilli() + click.DayMillis + all[i].UnixMilli%click.DayMillis
		}
	}
	slices.SortFunc(all, func(a, b click.Click) int { return int(a.UnixMilli - b.UnixMilli) })
	evening := start.Add((days*24 - 3) * time.Hour)
	cut := slices.IndexFunc(all, func(c click.Click) bool { return c.UnixMilli > evening.UnixMilli() })
	var stored []click.Click
	add := func(clicks ...click.Click) {
		s.add(clicks...)
		stored = append(stored, clicks...)
	}
	exact := func(when string) {
		s.t.Helper()
		for seed := range 12 {
			q := rapid.Custom(func(t *rapid.T) click.Query { return drawRollupQuery(t, start, days) }).Example(seed + len(stored))
			got, err := s.Stats(ctx, q)
			s.must(err)
			if diff := cmp.Diff(slowCount(q, stored), got); diff != "" {
				s.t.Fatalf("%s, %+v (-slow count +store):\n%s", when, q, diff)
			}
		}
	}

	add(all[:cut]...)
	s.must(s.Claim(ctx, click.Claim{Workspace: "w", Link: "claimed"}))
	s.must(s.RollUp(ctx, evening))
	exact("summed")
	add(all[cut:]...)
	exact("with new clicks")
	add(clickAt("w", "a", "2026-03-27T10:00:00Z"), clickAt("w", "late", "2026-03-30T01:00:00Z"))
	exact("with late clicks")
	s.must(s.RollUp(ctx, evening.AddDate(0, 0, 1)))
	exact("summed again")

	// As many clicks come as go, so that counting them would not notice.
	s.must(s.EraseLinks(ctx, "w", []string{"late"}))
	stored = slices.DeleteFunc(stored, func(c click.Click) bool { return c.Link == "late" })
	other := clickAt("w", "b", "2026-03-30T01:00:00Z")
	other.Visitor++
	add(other)
	exact("after an erasure")
	s.must(s.RollUp(ctx, evening.AddDate(0, 0, 1)))
	s.must(s.Expire(ctx, start.AddDate(0, 0, 1)))
	stored = slices.DeleteFunc(stored, func(c click.Click) bool { return c.UnixMilli < start.UnixMilli()+click.DayMillis })
	exact("after retention")
	s.must(s.Clear(ctx))
	stored = nil
	exact("after clearing")
	add(all[cut/2:]...)
	s.must(s.Claim(ctx, click.Claim{Workspace: "w", Link: "claimed"}))
	s.must(s.RollUp(ctx, evening.AddDate(0, 0, 1)))
	s.must(s.EraseWorkspace(ctx, "w"))
	s.wantClicks("w", "", 0)
}

func drawRollupQuery(t *rapid.T, start time.Time, days int) click.Query {
	quarters := func(label string, from, to int) time.Duration {
		return time.Duration(rapid.IntRange(from*96, to*96).Draw(t, label)) * 15 * time.Minute
	}
	zone, err := time.LoadLocation(rapid.SampledFrom([]string{"Europe/Berlin", "Asia/Kathmandu", "Pacific/Kiritimati", "UTC"}).Draw(t, "tz"))
	if err != nil {
		t.Fatal(err)
	}
	q := click.Query{
		Workspace: "w", Zone: zone, From: start.Add(quarters("from", -1, 1)), To: start.AddDate(0, 0, days).Add(quarters("to", -1, 1) + time.Duration(rapid.IntRange(0, 1).Draw(t, "odd"))*time.Minute),
		Interval: rapid.SampledFrom([]click.Interval{click.Hour, click.Day, click.Week}).Draw(t, "interval"), ExcludeBots: rapid.Bool().Draw(t, "no bots"),
	}
	// Half of the queries are those that the sums of a rollup answer, and the others need its columns.
	if rapid.Bool().Draw(t, "narrowed") {
		drawLinks(t, &q)
		q.Filters = rapid.SampledFrom([][]click.Filter{
			nil, {{Dimension: click.City, Value: "Köln"}}, {{Dimension: click.Variant, Value: "10"}, {Dimension: click.Trigger, Value: click.TriggerQR}},
		}).Draw(t, "filters")
	}
	return q
}
