package rollup

import (
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"waypost/shared/click"
)

const (
	day      = 20_000
	dayStart = day * click.DayMillis
)

func scanOf(clicks []click.Click) Scan {
	return func(visit func(*click.Click)) error {
		for i := range clicks {
			visit(&clicks[i])
		}
		return nil
	}
}

// moments lie on the edges of quarters more often than not.
func moments(from, to int64) *rapid.Generator[int64] {
	return rapid.Custom(func(t *rapid.T) int64 {
		within := rapid.SampledFrom([]int64{0, 0, 0, 1, 60_000, QuarterMillis - 1}).Draw(t, "within")
		return dayStart + rapid.Int64Range(from, to-1).Draw(t, "quarter")*QuarterMillis + within
	})
}

func someClicks() *rapid.Generator[[]click.Click] {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) click.Click {
		return click.Click{
			UnixMilli: moments(0, quartersPerDay).Draw(t, "at"), Visitor: rapid.Uint64Range(0, 4).Draw(t, "visitor") << 61,
			Bot: rapid.Bool().Draw(t, "bot"), Link: rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "link"), City: rapid.StringN(0, 1, -1).Draw(t, "city"),
			Rule: rapid.Uint8Max(2).Draw(t, "rule"),
		}
	}), 0, 60)
}

func TestARollupAndTheClicksItLacksCountAsAllTheClicksDo(t *testing.T) {
	uses := map[Use]int{}
	rapid.Check(t, func(t *rapid.T) {
		summed, missing := someClicks().Draw(t, "summed"), someClicks().Draw(t, "missing")
		now := time.UnixMilli(dayStart)
		if rapid.Bool().Draw(t, "ended") {
			now, missing = now.AddDate(0, 0, 2), nil
		}
		built, err := Build(day, now, scanOf(summed))
		if err != nil {
			t.Fatal(err)
		}
		for range 20 {
			from := moments(-quartersPerDay, quartersPerDay).Draw(t, "from")
			q := click.Query{
				From: time.UnixMilli(from), To: time.UnixMilli(max(from+1, moments(0, 2*quartersPerDay).Draw(t, "to"))),
				Interval: rapid.SampledFrom(click.Intervals()[1:]).Draw(t, "interval"), ExcludeBots: rapid.Bool().Draw(t, "no bots"),
				Zone: time.FixedZone("", rapid.IntRange(-48, 56).Draw(t, "offset")*15*60),
			}
			if rapid.Bool().Draw(t, "narrowed") {
				q.Links = rapid.SampledFrom([][]string{nil, {"a", "b"}}).Draw(t, "links")
				q.Filters = rapid.SampledFrom([][]click.Filter{nil, {{Dimension: click.Rule, Value: "1"}}, {{Dimension: click.City, Value: "a"}}}).Draw(t, "filters")
				q.Groups = []click.LinkGroup{{Name: "ab", Links: []string{"a", "b"}}, {Name: "bc", Links: []string{"b", "c"}}}
			}
			want, got, read := NewCounter(q), NewCounter(q), built
			use := got.Use(built.Header, len(missing) > 0)
			switch uses[use]++; use {
			case Nothing:
				continue
			case Totals:
				read.Quarters, read.Visitors, read.Columns = nil, nil, nil
			case Detail:
				read.Columns = nil
			case Columns:
				read.Quarters = nil
			}
			if err := want.AddClicks(scanOf(append(summed[:len(summed):len(summed)], missing...))); err != nil {
				t.Fatal(err)
			}
			if err := got.AddRollup(read, scanOf(missing)); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want.Stats(), got.Stats()); diff != "" {
				t.Fatalf("(-clicks +rollup):\n%s", diff)
			}
		}
	})
	if uses[Totals] == 0 || uses[Detail] == 0 || uses[Columns] == 0 {
		t.Errorf("the queries made too little use of the rollups: %v", uses)
	}
}

func TestACutRollupIsAnError(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		built, err := Build(day, time.Now(), scanOf(someClicks().Draw(t, "clicks")))
		if err != nil {
			t.Fatal(err)
		}
		built.Totals = built.Totals[:rapid.IntRange(0, len(built.Totals)-1).Draw(t, "cut")]
		q := click.Query{From: time.UnixMilli(dayStart), To: time.UnixMilli(dayStart + click.DayMillis), Interval: click.Day, Zone: time.UTC}
		if err := NewCounter(q).AddRollup(built, nil); err == nil {
			t.Fatal("it was counted")
		}
	})
}

func TestColumnsWidenForManyNamesAndACutOneIsAnError(t *testing.T) {
	clicks := make([]click.Click, 1<<16+2)
	for i := range clicks {
		clicks[i] = click.Click{UnixMilli: dayStart + int64(i/256), Visitor: uint64(i % 999), Link: "a", City: strconv.Itoa(i), Referrer: strconv.Itoa(i % 257)}
	}
	built, err := Build(day, time.Now(), scanOf(clicks))
	q := click.Query{From: time.UnixMilli(dayStart), To: time.UnixMilli(dayStart + click.DayMillis), Interval: click.Minute, Zone: time.UTC}
	q.Filters = []click.Filter{{Dimension: click.Referrer, Value: "2"}}
	want, got := NewCounter(q), NewCounter(q)
	if err := errors.Join(err, want.AddClicks(scanOf(clicks)), got.AddRollup(built, nil)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want.Stats(), got.Stats()); diff != "" {
		t.Errorf("(-clicks +rollup):\n%s", diff)
	}
	if built.Columns = built.Columns[1:]; !errors.Is(NewCounter(q).AddRollup(built, nil), errDamaged) {
		t.Error("cut columns were counted")
	}
}

func TestADayTooVariedForMemoryIsLeftToBeCounted(t *testing.T) {
	const clicks = maxCells / 8
	built, err := Build(day, time.Now(), func(visit func(*click.Click)) error {
		for i := range int64(clicks) {
			name := strconv.FormatInt(i/quartersPerDay, 10)
			c := click.Click{UnixMilli: dayStart + i%quartersPerDay*QuarterMillis, Bot: true}
			for _, field := range click.TextFields() {
				*field(&c) = name
			}
			visit(&c)
		}
		return nil
	})
	q := click.Query{From: time.UnixMilli(dayStart), To: time.UnixMilli(dayStart + click.DayMillis), Interval: click.Day, Zone: time.UTC}
	if err != nil || built.Clicks != clicks || NewCounter(q).Use(built.Header, false) != Nothing {
		t.Errorf("got %+v, %v", built.Header, err)
	}
}

func TestADayIsDueWhenItHasEndedOrGrown(t *testing.T) {
	during, after := time.UnixMilli(dayStart+1), time.UnixMilli(dayStart).AddDate(0, 0, 2)
	for name, c := range map[string]struct {
		Header
		missing int64
		now     time.Time
		due     bool
	}{
		"a quiet day":                   {Header{}, 999, after, false},
		"a busy day":                    {Header{}, 1000, after, true},
		"a summed day":                  {Header{Clicks: 5000}, 0, after, false},
		"a late click":                  {Header{Clicks: 5000}, 1, after, true},
		"summed before it ended":        {Header{Clicks: 5000, Open: true}, 0, after, true},
		"the largest day":               {Header{}, MaxClicks, after, true},
		"too large a day":               {Header{}, MaxClicks + 1, after, false},
		"too large since it was summed": {Header{Clicks: 5000, Open: true}, MaxClicks, after, false},
		"today has grown a little":      {Header{Clicks: 160_000, Open: true}, 9999, during, false},
		"today has grown":               {Header{Clicks: 160_000, Open: true}, 10_000, during, true},
		"today is too large to redo":    {Header{}, 2_000_001, during, false},
	} {
		if c.Day = day; c.Due(c.missing, c.now) != c.due {
			t.Errorf("%s: due is %v", name, !c.due)
		}
	}
}
