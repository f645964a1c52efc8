package storetest

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"waypost/shared/click"
	"waypost/shared/store"
)

func conversionOf(c click.Click, id, event string, value float64) click.Conversion {
	c.Visitor = 0
	return click.Conversion{ClickID: id, Event: event, Value: value, UnixMilli: c.UnixMilli + 3*click.DayMillis, Click: c}
}

// convert stores a conversion, and checks whether it is new.
func (s clickStore) convert(c click.Conversion, wantAdded bool) click.Conversion {
	s.t.Helper()
	stored, added, err := s.AddConversion(s.t.Context(), c)
	s.must(err)
	s.equal("whether "+c.ClickID+"/"+c.Event+" was added", wantAdded, added)
	return stored
}

func (s clickStore) wantConversions(workspace, link string, want int64) {
	s.t.Helper()
	s.equal("conversions of "+workspace+"/"+link, want, s.stats(workspace, link, wholeYear).Conversions)
}

func conversionCountsOnce(s clickStore) {
	c := clickAt("w", "a", "2026-01-05T10:00:00Z")
	c.QR, c.Variant = true, 2
	s.add(c, c)
	sale := conversionOf(c, `it's "1"`, "sale ?", 0.1)
	if _, err := s.Conversion(s.t.Context(), sale); !errors.Is(err, store.ErrNotFound) {
		s.t.Errorf("before it is stored, got %v", err)
	}
	var senders errgroup.Group
	var firsts atomic.Int64
	for range 4 {
		senders.Go(func() error {
			_, added, err := s.AddConversion(s.t.Context(), sale)
			if added {
				firsts.Add(1)
			}
			return err
		})
	}
	s.must(senders.Wait())
	s.equal("senders who added it", int64(1), firsts.Load())
	s.equal("what a repeat returns", sale, s.convert(conversionOf(c, sale.ClickID, sale.Event, 99), false))
	found, err := s.Conversion(s.t.Context(), sale)
	s.must(err)
	s.equal("what is found", sale, found)

	signup := click.Conversion{ClickID: sale.ClickID, Event: "signup", Value: 0.20004, Click: c}
	signup.Click.City = ""
	s.equal("what is kept", click.Conversion{ClickID: sale.ClickID, Event: "signup", Value: 0.2, Click: sale.Click}, s.convert(signup, true))
	got := s.stats("w", "a", wholeYear)
	both := click.Outcome{Conversions: 2, Converted: 1, Value: 0.3}
	s.equal("the sums", both, got.Outcome)
	s.equal("the variants", []click.Rank{{Name: "2", Clicks: 2, Outcome: both}}, got.Variants)
	s.equal("one event", click.Outcome{Conversions: 1, Converted: 1, Value: 0.2}, s.stats("w", "", wholeYear+"&event=signup").Outcome)
}

func conversionsFollowTheirClicks(s, restored clickStore) {
	const at = "2026-01-05T10:00:00Z"
	ctx := s.t.Context()
	convert := func(workspace, link, at string, wantAdded bool) {
		s.t.Helper()
		s.convert(conversionOf(clickAt(workspace, link, at), link+at, "sale", 1), wantAdded)
	}
	for _, link := range []string{"moved", "erased", "stays"} {
		convert("w", link, at, true)
	}
	convert("w", "stays", "2026-01-04T23:59:59.999Z", true)
	convert("", "claimed", at, true)
	convert("u", "theirs", at, true)
	s.wantConversions("w", "", 4)
	s.wantConversions("w", "claimed", 1)
	s.must(s.Claim(ctx, click.Claim{Workspace: "w", Link: "claimed"}))
	s.move("moved", "w", "v")
	convert("v", "moved", at, false)
	convert("w", "moved", "2026-01-06T10:00:00Z", true) // reported as the link moves
	s.must(s.Expire(ctx, clickTime("2026-01-05T12:00:00Z")))
	s.must(s.EraseLinks(ctx, "w", []string{"erased", "theirs"}))

	for range 2 {
		s.must(s.Dump(ctx, func(part click.Part) error { return restored.Restore(ctx, part) }))
	}
	restored.convert(conversionOf(clickAt("w", "stays", at), "stays"+at, "sale", 1), false)
	for _, s := range []clickStore{s, restored} {
		s.wantConversions("w", "", 2)
		s.wantConversions("v", "", 2)
		s.wantConversions("v", "moved", 2)
		s.must(s.EraseWorkspace(ctx, "w"))
		s.equal("conversions left", 3, len(s.dump().Conversions))
		s.must(s.EraseWorkspace(ctx, "v"))
		s.equal("conversions left", []click.Conversion{conversionOf(clickAt("u", "theirs", at), "theirs"+at, "sale", 1)}, s.dump().Conversions)
	}
	convert("w", "erased", at, true)
	s.must(s.Clear(ctx))
	s.equal("conversions after clearing", 0, len(s.dump().Conversions))
}

// madeUpConversions gives some of the clicks one event, and some two.
func madeUpConversions(clicks []click.Click) (conversions []click.Conversion) {
	for i, c := range clicks {
		if i%5 == 0 {
			conversions = append(conversions, conversionOf(c, strconv.Itoa(i), "signup", 0))
		}
		if i%7 == 0 {
			conversions = append(conversions, conversionOf(c, strconv.Itoa(i), "sale", float64(i%1000)/100))
		}
	}
	return conversions
}

// addSlowOutcomes counts conversions into the statistics of their clicks, in the plainest way.
func addSlowOutcomes(stats *click.Stats, q click.Query, all []click.Conversion) {
	selected := slices.DeleteFunc(slices.Clone(all), func(c click.Conversion) bool { return !slowKeeps(&q, &c.Click) || q.Event != "" && c.Event != q.Event })
	where := func(conversions []click.Conversion, keeps func(c *click.Conversion) bool) (kept []click.Conversion) {
		for i := range conversions {
			if keeps(&conversions[i]) {
				kept = append(kept, conversions[i])
			}
		}
		return kept
	}
	sum := func(conversions []click.Conversion, series []click.Point) click.Outcome {
		byPoint := make([][]click.Conversion, len(series))
		for _, c := range conversions {
			point := slowPoint(series, c.Click.UnixMilli)
			byPoint[point] = append(byPoint[point], c)
		}
		for i := range series {
			series[i].Outcome = slowOutcome(byPoint[i])
		}
		return slowOutcome(conversions)
	}
	stats.Outcome = sum(selected, stats.Series)
	for i, group := range q.Groups {
		stats.Groups[i].Outcome = sum(where(selected, func(c *click.Conversion) bool { return slices.Contains(group.Links, c.Click.Link) }), stats.Groups[i].Series)
	}
	for _, d := range click.Dimensions() {
		for i, rank := range stats.Ranking(d) {
			stats.Ranking(d)[i].Outcome = slowOutcome(where(selected, func(c *click.Conversion) bool { return c.Click.Value(d) == rank.Name }))
		}
	}
	for _, event := range []string{"sale", "signup"} {
		if of := where(selected, func(c *click.Conversion) bool { return c.Event == event }); len(of) > 0 {
			stats.Events = append(stats.Events, click.EventRank{Name: event, Outcome: slowOutcome(of)})
		}
	}
	slices.SortStableFunc(stats.Events, func(a, b click.EventRank) int { return cmp.Compare(b.Conversions, a.Conversions) })
}

func slowOutcome(conversions []click.Conversion) click.Outcome {
	clicks, cents := map[string]bool{}, 0.0
	for _, c := range conversions {
		clicks[c.ClickID] = true
		cents += math.Round(100 * c.Value)
	}
	return click.Outcome{Conversions: int64(len(conversions)), Converted: int64(len(clicks)), Value: cents / 100}
}
