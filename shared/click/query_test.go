package click

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"waypost/shared/fault"
)

func parse(t *testing.T, query string) (Query, error) {
	t.Helper()
	values, err := url.ParseQuery(query)
	if err != nil {
		t.Fatal(err)
	}
	return ParseQuery(values, time.Date(2026, 1, 31, 12, 0, 30, 0, time.UTC))
}

func TestABadParameterIsNamed(t *testing.T) {
	for query, field := range map[string]string{
		"from=yesterday":                   "from",
		"from=2026-02-30":                  "from",
		"from=1969-12-31":                  "from",
		"from=2026-01-06&to=2026-01-05":    "from",
		"to=9999-01-01":                    "to",
		"to=2026-01-05T10:00:00":           "to",
		"interval=year":                    "interval",
		"interval=minute":                  "interval",
		"tz=Mars/Olympus":                  "tz",
		"tz=Local":                         "tz",
		"tz=../UTC":                        "tz",
		"bots=no":                          "bots",
		"country=Germany":                  "country",
		"country=DE&country=FR":            "country",
		"device=toaster":                   "device",
		"system=Plan9":                     "system",
		"rule=-1":                          "rule",
		"variant=256":                      "variant",
		"browser=%ff":                      "browser",
		"referrer=a%00b":                   "referrer",
		"city=" + strings.Repeat("a", 256): "city",

		"from=2026-01-01T00:00:00Z&to=2026-01-02T09:20:01Z&interval=minute": "interval",
	} {
		if _, err := parse(t, query); !fault.Is(err, fault.InvalidRequest) || fault.From(err).Field != field {
			t.Errorf("%s: got %v, want a refusal of %s", query, err, field)
		}
	}
}

func TestFiltersAreSpelledAsClicksAre(t *testing.T) {
	q, err := parse(t, "rule=01&country=de&system=ios&referrer=Example.COM&city=&workspace=w")
	want := []Filter{{System, "iOS"}, {Country, "DE"}, {Referrer, "example.com"}, {Rule, "1"}}
	if err != nil || !slices.Equal(q.Filters, want) {
		t.Errorf("got %v, %v; want %v", q.Filters, err, want)
	}
}

func TestSeriesAreCutByTheLocalClock(t *testing.T) {
	for _, c := range []struct {
		name, query string
		points      int
		first, last string
	}{
		{"the default is 30 days", "", 30, "2026-01-02T00:00", "2026-01-31T00:00"},
		{"one date is cut into hours", "from=2026-01-05&to=2026-01-05&tz=Asia/Kolkata", 24, "2026-01-04T18:30", "2026-01-05T17:30"},
		{"an hour is cut into minutes", "from=2026-01-31T11:01:00Z", 60, "2026-01-31T11:01", "2026-01-31T12:00"},
		{"a year is cut into weeks, from Monday", "from=2025-01-01&to=2025-12-31", 53, "2024-12-30T00:00", "2025-12-29T00:00"},
		{"years are cut into months", "from=2023-01-31&tz=Europe/Berlin", 37, "2022-12-31T23:00", "2025-12-31T23:00"},
		{"2,000 points are allowed", "from=2026-01-01T00:00:00Z&to=2026-01-02T09:20:00Z&interval=minute", 2000, "2026-01-01T00:00", "2026-01-02T09:19"},
		{"a day of 23 hours", "from=2026-03-29&to=2026-03-29&tz=Europe/Berlin", 23, "2026-03-28T23:00", "2026-03-29T21:00"},
		{"a day of 25 hours", "from=2026-10-25&to=2026-10-25&tz=Europe/Berlin", 25, "2026-10-24T22:00", "2026-10-25T22:00"},
		{"midnight is skipped", "from=2026-03-08&to=2026-03-09&interval=day&tz=America/Havana", 2, "2026-03-08T05:00", "2026-03-09T04:00"},
		{"midnight comes twice", "from=2026-11-01&to=2026-11-02&interval=day&tz=America/Havana", 2, "2026-11-01T04:00", "2026-11-02T05:00"},
		{"a date is skipped", "from=2011-12-29&to=2011-12-31&interval=day&tz=Pacific/Apia", 2, "2011-12-29T10:00", "2011-12-30T10:00"},
		{"the clock moves half an hour", "from=2026-10-04&to=2026-10-04&tz=Australia/Lord_Howe", 23, "2026-10-03T13:30", "2026-10-04T12:00"},
	} {
		t.Run(c.name, func(t *testing.T) {
			q, err := parse(t, c.query)
			if err != nil {
				t.Fatal(err)
			}
			series := NewStats(q.Starts()).Series
			first, last := series[0].Start.Format("2006-01-02T15:04"), series[len(series)-1].Start.Format("2006-01-02T15:04")
			if len(series) != c.points || first != c.first || last != c.last {
				t.Errorf("%d points from %s to %s, want %d from %s to %s", len(series), first, last, c.points, c.first, c.last)
			}
		})
	}
}

func TestEveryLocalDateIsOnePoint(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone, err := time.LoadLocation(rapid.SampledFrom([]string{"America/Sao_Paulo", "America/Havana", "Asia/Beirut", "Pacific/Apia", "Australia/Lord_Howe"}).Draw(t, "zone"))
		if err != nil {
			t.Fatal(err)
		}
		from := time.Unix(rapid.Int64Range(1_200_000_000, 1_900_000_000).Draw(t, "from"), 0)
		q := Query{From: from, To: from.AddDate(0, 0, 200), Interval: Day, Zone: zone}
		date := func(milli int64) string { return time.UnixMilli(milli).In(zone).Format(time.DateOnly) }
		starts := q.Starts()
		for i, start := range starts[1:] {
			if date(start-1) != date(starts[i]) || date(start-1) == date(start) {
				t.Fatalf("the point of %s ends on %s, and the next begins on %s", date(starts[i]), date(start-1), date(start))
			}
		}
	})
}

func TestEmptyStatisticsHaveListsNotNulls(t *testing.T) {
	if body, err := json.Marshal(NewStats(nil)); err != nil || strings.Contains(string(body), "null") {
		t.Errorf("got %s, %v", body, err)
	}
}

func TestThePreviousSpanIsAsLongAndEndsAtTheStart(t *testing.T) {
	for query, want := range map[string]string{
		"from=2026-01-11&to=2026-01-20":                                      "2026-01-01T00:00:00Z",
		"from=2026-03-30&to=2026-04-05&tz=Europe/Berlin":                     "2026-03-22T23:00:00Z", // seven days, of which one has 23 hours
		"from=2026-03-29T12:00:00Z&to=2026-03-30T12:00:00Z&tz=Europe/Berlin": "2026-03-28T12:00:00Z",
		"from=1970-01-05&to=2026-01-01":                                      "1970-01-01T00:00:00Z",
		"from=1970-01-01&to=1970-01-02&tz=Asia/Kolkata":                      "1969-12-31T18:30:00Z",
	} {
		values, _ := url.ParseQuery(query)
		q, err := ParseQuery(values, time.Now())
		if err != nil {
			t.Fatal(err)
		}
		if before := q.Previous(); before.From.Format(time.RFC3339) != want || !before.To.Equal(q.From) {
			t.Errorf("%s: got %v to %v, want it from %s", query, before.From, before.To, want)
		}
	}
}
