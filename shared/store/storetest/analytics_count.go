package storetest

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"reflect"
	"slices"
	"sort"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"waypost/shared/click"
)

// The made-up clicks lie in five weeks in which America's and Europe's clocks go forward and a month ends.
const (
	madeUpStart = "2026-03-01T00:00:00Z"
	madeUpSpan  = 35 * 24 * time.Hour
)

// madeUpClicks returns the same varied clicks every time. Their text would break a careless query.
func madeUpClicks(n int) []click.Click {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	owners := [][2]string{{"w", "a"}, {"w", "a"}, {"w", "b"}, {"w", "claimed"}, {"", "claimed"}, {"", "free"}, {"v", "theirs"}}
	clicks := make([]click.Click, n)
	for i := range clicks {
		owner := owners[random.IntN(len(owners))]
		// Half-hours, and the milliseconds beside them, are where series are cut.
		offset := time.Duration(random.Int64N(int64(madeUpSpan))).Truncate(30 * time.Minute)
		clicks[i] = click.Click{
			UnixMilli: clickTime(madeUpStart).Add(offset).UnixMilli() + []int64{0, 1, 1_799_999, random.Int64N(1_800_000)}[random.IntN(4)],
			Workspace: owner[0], Link: owner[1], Domain: pick("", "go.example"),
			Visitor: random.Uint64N(12) << 60, Bot: random.IntN(5) == 0, QR: i%3 == 0,
			Rule: uint8(random.UintN(3)), Variant: uint8(random.UintN(2) * 10),
			Browser: pick("Chrome", "Firefox", `o'b\' OR 1=1 --`, "? $1 {a:String} @b"), System: pick(click.Systems()...),
			Device: pick(click.Devices()...), Country: pick("DE", "IN", click.Unknown), City: pick("Köln", "東京", `"\`, click.Unknown),
			Referrer: pick("example.com", "<script>", click.Unknown), Language: pick("de", "en"),
		}
	}
	return clicks
}

func statsEqualSlowCount(s clickStore) {
	clicks := madeUpClicks(4000)
	for batch := range slices.Chunk(clicks, 1500) {
		s.add(batch...)
	}
	s.must(s.Claim(s.t.Context(), click.Claim{Workspace: "w", Link: "claimed"}))
	conversions := madeUpConversions(clicks)
	s.must(s.Restore(s.t.Context(), click.Part{Conversions: conversions}))
	rapid.Check(s.t, func(t *rapid.T) {
		q := drawStatsQuery(t, clicks)
		got, err := s.Stats(s.t.Context(), q)
		if err != nil {
			t.Fatal(err)
		}
		want := slowCount(q, clicks)
		if addSlowOutcomes(&want, q, conversions); !reflect.DeepEqual(want, got) {
			t.Fatalf("statistics (-slow count +store):\n%s", cmp.Diff(want, got))
		}
	})
	pagesHaveEachClick(s, clicks)

	q := click.Query{Workspace: "w", Links: []string{"a", "claimed", "theirs"}, ExcludeBots: true, Interval: click.Month, Zone: time.UTC}
	q.From, q.To = clickTime("2026-03-02T10:00:00Z"), clickTime("2026-03-20T10:00:00Z")
	want := map[string]int64{}
	for _, c := range slowSelect(q, clicks) {
		want[c.Link]++
	}
	got, err := s.LinkClicks(s.t.Context(), q)
	s.must(err)
	s.equal("the clicks of each link", want, got)
}

// pagesHaveEachClick lists the made-up clicks, of which many share a millisecond.
func pagesHaveEachClick(s clickStore, all []click.Click) {
	// More ids than a query of the usual length holds.
	many := []string{"b", "claimed", "free", "theirs"}
	for i := range 15_000 {
		many = append(many, fmt.Sprintf("%020d", i))
	}
	for _, q := range []click.Query{{}, {Link: "claimed", ExcludeBots: true}, {Links: many}, {Links: []string{}}} {
		q.Workspace, q.From, q.To = "w", clickTime("2026-03-02T10:00:00Z"), clickTime("2026-03-20T10:00:00Z")
		want := slowSelect(q, all)
		var got []click.Click
		for more := true; more; {
			page, err := s.Clicks(s.t.Context(), q, len(got), 333)
			s.must(err)
			got, more = append(got, page...), len(page) == 333
		}
		s.equal("newest first", true, slices.IsSortedFunc(got, func(a, b click.Click) int { return int(b.UnixMilli - a.UnixMilli) }))
		s.equal("the clicks listed", timesOf(want), timesOf(got))
	}
}

// timesOf counts how often each click occurs.
func timesOf(clicks []click.Click) map[click.Click]int {
	times := map[click.Click]int{}
	for _, c := range clicks {
		times[c]++
	}
	return times
}

func drawStatsQuery(t *rapid.T, clicks []click.Click) click.Query {
	interval := rapid.SampledFrom(click.Intervals()).Draw(t, "interval")
	longest := madeUpSpan
	if interval == click.Minute {
		longest = 30 * time.Hour
	}
	// The range holds a click, and the filters are some of its values, so that few answers are empty.
	sample := rapid.SampledFrom(clicks).Draw(t, "click")
	side := rapid.Int64Range(0, longest.Milliseconds()/2)
	values := url.Values{
		"from":     {time.UnixMilli(sample.UnixMilli - side.Draw(t, "before")).Format(time.RFC3339Nano)},
		"to":       {time.UnixMilli(sample.UnixMilli + 1 + side.Draw(t, "after")).Format(time.RFC3339Nano)},
		"interval": {string(interval)},
		"tz":       {rapid.SampledFrom([]string{"Europe/Berlin", "America/Havana", "Asia/Kolkata", "Asia/Kathmandu", "Pacific/Kiritimati", "UTC"}).Draw(t, "tz")},
		"bots":     {rapid.SampledFrom([]string{"include", "exclude"}).Draw(t, "bots")},
		"event":    {rapid.SampledFrom([]string{"", "", "sale"}).Draw(t, "event")},
	}
	for _, d := range rapid.SliceOfN(rapid.SampledFrom(click.Dimensions()), 0, 2).Draw(t, "filters") {
		values.Set(string(d), sample.Value(d))
	}
	q, err := click.ParseQuery(values, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	q.Workspace, q.Link = "w", rapid.SampledFrom([]string{"", "a", "claimed"}).Draw(t, "link")
	drawLinks(t, &q)
	return q
}

// drawLinks may narrow a query to some links, and may give it groups, which overlap.
func drawLinks(t *rapid.T, q *click.Query) {
	q.Links = rapid.SampledFrom([][]string{nil, nil, {"a", "b"}, {"b", "claimed", "free", "theirs"}}).Draw(t, "links")
	if rapid.Bool().Draw(t, "grouped") {
		q.Groups = []click.LinkGroup{{Name: "ab", Links: []string{"a", "b"}}, {Name: "none"}, {Name: "rest", Links: []string{"b", "claimed", "theirs"}}}
	}
}

// slowSelect returns those of the made-up clicks that a query selects.
func slowSelect(q click.Query, all []click.Click) []click.Click {
	return slices.DeleteFunc(slices.Clone(all), func(c click.Click) bool { return !slowKeeps(&q, &c) })
}

func slowKeeps(q *click.Query, c *click.Click) bool {
	at := time.UnixMilli(c.UnixMilli)
	return (c.Workspace == q.Workspace || c.Link == "claimed") && (q.Link == "" || c.Link == q.Link) &&
		(q.Links == nil || slices.Contains(q.Links, c.Link)) && !at.Before(q.From) && at.Before(q.To) && (!q.ExcludeBots || !c.Bot) &&
		!slices.ContainsFunc(q.Filters, func(f click.Filter) bool { return c.Value(f.Dimension) != f.Value })
}

func slowPoint(series []click.Point, unixMilli int64) int {
	return sort.Search(len(series), func(i int) bool { return series[i].Start.UnixMilli() > unixMilli }) - 1
}

// slowSums fills a series, and returns the clicks and visitors of the whole.
func slowSums(clicks []click.Click, series []click.Point) (count, visitors int64) {
	byPoint := make([][]click.Click, len(series))
	for _, c := range clicks {
		point := slowPoint(series, c.UnixMilli)
		byPoint[point] = append(byPoint[point], c)
	}
	for i, within := range byPoint {
		series[i].Clicks, series[i].Visitors = int64(len(within)), slowVisitors(within)
	}
	return int64(len(clicks)), slowVisitors(clicks)
}

// slowCount answers a query on the made-up clicks in the plainest way.
func slowCount(q click.Query, all []click.Click) click.Stats {
	clicks := slowSelect(q, all)
	stats := q.NewStats()
	stats.Clicks, stats.Visitors = slowSums(clicks, stats.Series)
	for _, c := range clicks {
		if c.Bot {
			stats.Bots++
		}
	}
	for i := range stats.Groups {
		group := &stats.Groups[i]
		members := slices.DeleteFunc(slices.Clone(clicks), func(c click.Click) bool { return !slices.Contains(q.Groups[i].Links, c.Link) })
		group.Clicks, group.Visitors = slowSums(members, group.Series)
	}
	for _, d := range click.Dimensions() {
		counts := map[string]int64{}
		for _, c := range clicks {
			counts[c.Value(d)]++
		}
		var ranks []click.Rank
		for name, n := range counts {
			ranks = append(ranks, click.Rank{Name: name, Clicks: n})
		}
		stats.SetRanking(d, ranks)
	}
	return stats
}

func slowVisitors(clicks []click.Click) int64 {
	type visit struct {
		day     int64
		visitor uint64
	}
	visits := map[visit]bool{}
	for _, c := range clicks {
		if !c.Bot {
			visits[visit{c.UnixMilli / click.DayMillis, c.Visitor}] = true
		}
	}
	return int64(len(visits))
}
