package statsview_test

import (
	"net/url"
	"testing"
	"time"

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
	return statsview.Select(values, zone)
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

func TestLinksChangeOnePartOfTheSelection(t *testing.T) {
	s := selection(t, "country=DE&from=2026-01-01&stray=1")
	stats := click.NewStats(nil)
	stats.SetRanking(click.Referrer, []click.Rank{{Name: "a&b.example", Clicks: 1}})
	stats.SetRanking(click.Variant, []click.Rank{{Name: "1", Clicks: 2}, {Name: "7", Clicks: 1}})
	names := statsview.Names{Variants: []link.Variant{{URL: "https://example.com/a"}}}
	controls, panels := s.Controls(names), s.Figures(click.Query{Link: "id"}, stats, names, nil, time.Time{}).Panels

	for _, pair := range [][2]string{
		{panels[0].Top.Rows[0].URL, "?country=DE&from=2026-01-01&referrer=a%26b.example"},
		{panels[1].Top.Rows[0].Label, "1 · example.com/a"},
		{panels[1].Top.Rows[1].Label, "7"},
		{controls.Ranges[2].URL, "?country=DE&range=7d"},
		{controls.WithoutBots, "?bots=exclude&country=DE&from=2026-01-01"},
		{controls.OnlyBots, "?country=DE&device=bot&from=2026-01-01"},
		{controls.Filters[0].Label, "Country: Germany"},
		{controls.Filters[0].URL, "?from=2026-01-01"},
	} {
		if pair[0] != pair[1] {
			t.Errorf("got %q, want %q", pair[0], pair[1])
		}
	}
}
