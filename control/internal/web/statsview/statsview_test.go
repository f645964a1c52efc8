package statsview_test

import (
	"fmt"
	"net/url"
	"slices"
	"testing"
	"time"

	"waypost/control/internal/stats"
	"waypost/control/internal/web/statsview"
	"waypost/shared/click"
	"waypost/shared/fault"
	"waypost/shared/link"
)

func selection(t *testing.T, query string) statsview.Selection {
	t.Helper()
	values, err := url.ParseQuery(query)
	if err != nil {
		t.Fatal(err)
	}
	zone, err := time.LoadLocation("Asia/Kolkata")
	if err != nil {
		t.Fatal(err)
	}
	return statsview.Select(values, zone, statsview.Everything)
}

func TestARangeBeginsByTheReadersCalendar(t *testing.T) {
	now := time.Date(2026, 3, 10, 20, 0, 30, 0, time.UTC)
	for query, want := range map[string]string{
		"":                         "2026-02-10",
		"range=7d":                 "2026-03-05",
		"range=7d&tz=UTC":          "2026-03-04",
		"range=1h&tz=UTC":          "2026-03-10T19:00:00Z",
		"range=7d&from=2026-01-01": "2026-01-01",
	} {
		values, err := selection(t, query).Parameters(now)
		if err != nil || values.Get("from") != want {
			t.Errorf("%q begins at %q (%v), want %q", query, values.Get("from"), err, want)
		}
	}
	if _, err := selection(t, "range=ever").Parameters(now); err == nil || fault.From(err).Field != "range" {
		t.Errorf("an unknown range gave %v", err)
	}
}

func expectAll(t *testing.T, pairs [][2]string) {
	t.Helper()
	for _, pair := range pairs {
		if pair[0] != pair[1] {
			t.Errorf("got %q, want %q", pair[0], pair[1])
		}
	}
}

func TestLinksChangeOnePartOfTheSelection(t *testing.T) {
	s := selection(t, "country=DE&from=2026-01-01&stray=1")
	found := stats.Stats{Stats: click.NewStats(nil), Query: click.Query{Link: "id", Zone: time.UTC}}
	found.SetRanking(click.Referrer, []click.Rank{{Name: "a&b.example", Clicks: 1}})
	found.SetRanking(click.Country, []click.Rank{{Name: "DE", Clicks: 1}})
	found.SetRanking(click.Variant, []click.Rank{{Name: "1", Clicks: 2}, {Name: "7", Clicks: 1}})
	names := statsview.Names{Variants: []link.Variant{{URL: "https://example.com/a"}}}
	controls, figures := s.Controls(names, false), s.Figures(found, names, nil, time.Time{})

	expectAll(t, [][2]string{
		{figures.Cards[0].Tabs[0].Rows[0].Label, "1 · example.com/a"},
		{figures.Cards[0].Tabs[0].Rows[1].Label, "Variant 7"},
		{figures.Cards[2].Tabs[0].Rows[0].URL, "?country=DE&from=2026-01-01&referrer=a%26b.example"},
		{figures.Cards[1].Tabs[0].Rows[0].Symbol.Flag, "🇩🇪"},
		{figures.Headline[1].URL, "?country=DE&from=2026-01-01&metric=visitors"},
		{controls.Ranges[2].URL, "?country=DE&range=7d"},
		{controls.Groupings[1].URL, "?country=DE&from=2026-01-01&group=tag"},
		{controls.WithoutBots, "?bots=exclude&country=DE&from=2026-01-01"},
		{controls.Filters[0].Label, "Country: Germany"},
		{controls.Filters[0].URL, "?from=2026-01-01"},
	})
}

func TestEveryHeadlineNumberHasItsChange(t *testing.T) {
	found := stats.Stats{
		Stats:    click.Stats{Clicks: 2000, Visitors: 975, Bots: 7, Outcome: click.Outcome{Conversions: 50, Converted: 40, Value: 1234.5}},
		Previous: &stats.Period{Clicks: 1000, Visitors: 1000, Bots: 7, Outcome: click.Outcome{Conversions: 4, Converted: 100}},
		Query:    click.Query{Zone: time.UTC},
	}
	var got []string
	for _, h := range selection(t, "").Figures(found, statsview.Names{}, nil, time.Time{}).Headline {
		got = append(got, fmt.Sprintf("%s %s %v", h.Label, h.Text, h.Change))
	}
	want := []string{
		"Clicks 2,000 {up 100% 1,000}", "Visitors 975 {down 2.5% 1,000}", "Conversions 50 {up 12.5× 4}",
		"Conversion rate 2.0% {down 80% 10.0%}", "Value 1,234.50 {up new 0.00}", "Bots 7 {flat 0% 7}",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAConversionThatIsAheadOfItsClickKeepsTheRateInBounds(t *testing.T) {
	for clicks, want := range map[int64]string{0: "0.0%", 1: "100.0%", 4: "50.0%"} {
		found := stats.Stats{Stats: click.Stats{Clicks: clicks, Outcome: click.Outcome{Conversions: 2, Converted: 2}}, Query: click.Query{Zone: time.UTC}}
		expectAll(t, [][2]string{{selection(t, "").Figures(found, statsview.Names{}, nil, time.Time{}).Headline[3].Text, want}})
	}
}

func TestGroupsAreSortedAndComparedByTheChartedMetric(t *testing.T) {
	group := func(name string, clicks, visitors int64) click.Group {
		return click.Group{Name: name, Clicks: clicks, Visitors: visitors, Series: []click.Point{{Clicks: clicks, Visitors: visitors}}}
	}
	found := stats.Stats{
		Stats:    click.Stats{Series: make([]click.Point, 1), Groups: []click.Group{group("a", 9, 1), group("b", 5, 3), group("c", 0, 0)}},
		Previous: &stats.Period{Groups: []click.Group{group("a", 1, 1), group("b", 2, 2), group("c", 4, 4)}},
		Query:    click.Query{Zone: time.UTC}, GroupBy: "tag",
	}
	figures := selection(t, "group=tag&metric=visitors").Figures(found, statsview.Names{}, nil, time.Time{})
	expectAll(t, [][2]string{
		{fmt.Sprint(figures.Groups.Rows[0]), "{{b ?metric=visitors&tag=b false} tone-0 [5 3] {up 50% 2}}"},
		{fmt.Sprint(figures.Groups.Rows[2]), "{{c ?metric=visitors&tag=c false}  [0 0] {down 100% 4}}"},
		{fmt.Sprint(figures.Chart.Stops[0].Readings), "[{tone-0 b 3} {tone-1 a 1}]"},
	})
}

func TestAPartOfADayIsNotChartedAsAWholeOne(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2026, 3, n, 0, 0, 0, 0, time.UTC) }
	series := func(first int, clicks ...int64) (points []click.Point) {
		for i, n := range clicks {
			points = append(points, click.Point{Start: day(first + i), Clicks: n})
		}
		return points
	}
	for from, want := range map[time.Time][2]string{
		day(7):                     {"0,75 50,0 100,0", "Sat 7 Mar"},
		day(7).Add(21 * time.Hour): {"50,0 100,0", "Sat 7 Mar, from 21:00"},
	} {
		found := stats.Stats{
			Stats:    click.Stats{Series: series(10, 4, 4, 4)},
			Previous: &stats.Period{From: from, To: day(10), Series: series(7, 1, 4, 4)},
			Query:    click.Query{From: day(10), To: day(13), Interval: click.Day, Zone: time.UTC},
		}
		drawn := selection(t, "").Figures(found, statsview.Names{}, nil, day(20)).Chart
		expectAll(t, [][2]string{{drawn.Paths[0].Finished, want[0]}, {drawn.Stops[0].Readings[1].Label, want[1]}, {drawn.Stops[0].Title, "Tue 10 Mar"}})
	}
}

func TestARowBeginsWithWhatTellsLinksApart(t *testing.T) {
	found := stats.Stats{Stats: click.Stats{Links: []click.Rank{{Name: "1"}, {Name: "gone"}}}, Query: click.Query{Zone: time.UTC}}
	for other, want := range map[string]string{"https://a.example/two": "/one/x", "https://b.example/two": "/one/x · a.example"} {
		names := statsview.Names{Links: map[string]string{"1": "https://a.example/one/x", "2": other}, MissingLink: "Deleted"}
		rows := selection(t, "").Figures(found, names, nil, time.Time{}).Cards[0].Tabs[0].Rows
		expectAll(t, [][2]string{{rows[0].Label, want}, {rows[1].Label, "Deleted"}})
	}
}
