package stats

import (
	"context"
	"encoding/csv"
	"io"
	"net/url"
	"strconv"
	"time"

	"waypost/control/internal/access"
	"waypost/shared/click"
	"waypost/shared/sheet"
)

// WriteCSV writes the statistics as one table: the totals, the series in the query's time zone, the groups, the span before,
// then each ranking. It has the columns conversions and value if there are any conversions.
func (s *Stats) WriteCSV(w io.Writer) error {
	t := table{Stats: s, rows: [][]string{{"group", "name", "clicks", "visitors", "conversions", "value"}}}
	t.addPeriod("", Period{Clicks: s.Clicks, Bots: s.Bots, Visitors: s.Visitors, Outcome: s.Outcome, Series: s.Series, Groups: s.Groups})
	if s.Previous != nil {
		t.addPeriod("previous_", *s.Previous)
	}
	for _, d := range click.Dimensions() {
		for _, r := range s.Ranking(d) {
			t.add(string(d), t.label(r.Name, d == click.Link), count(r.Clicks), "", r.Outcome)
		}
	}
	for _, event := range s.Events {
		t.add("event", event.Name, "", "", event.Outcome)
	}
	if s.Conversions == 0 && (s.Previous == nil || s.Previous.Conversions == 0) {
		for i, row := range t.rows {
			t.rows[i] = row[:len(row)-2]
		}
	}
	return csv.NewWriter(w).WriteAll(t.rows)
}

// table collects the rows of statistics.
type table struct {
	*Stats
	rows [][]string
}

func count(n int64) string { return strconv.FormatInt(n, 10) }

func (t *table) add(group, name, clicks, visitors string, o click.Outcome) {
	t.rows = append(t.rows, []string{group, sheet.Guard(name), clicks, visitors, count(o.Conversions), strconv.FormatFloat(o.Value, 'f', -1, 64)})
}

func (t *table) addPeriod(prefix string, p Period) {
	t.add(prefix+"total", "all", count(p.Clicks), count(p.Visitors), p.Outcome)
	t.rows = append(t.rows, []string{prefix + "total", "bots", count(p.Bots), "", "", ""})
	for _, point := range p.Series {
		t.add(prefix+string(t.Query.Interval), point.Start.In(t.Query.Zone).Format(time.RFC3339), count(point.Clicks), count(point.Visitors), point.Outcome)
	}
	for _, group := range p.Groups {
		t.add(prefix+"by_"+string(t.GroupBy), t.label(group.Name, t.GroupBy == ByLink), count(group.Clicks), count(group.Visitors), group.Outcome)
	}
}

// label names a link by its address, if it has one.
func (t *table) label(name string, isLink bool) string {
	if short, ok := t.ShortURLs[name]; ok && isLink {
		return short
	}
	return name
}

// WriteClicksCSV writes the clicks of EachClick as a table. It buffers its start, so that nothing is written if they are refused.
func (s *Service) WriteClicksCSV(ctx context.Context, actor access.Actor, parameters url.Values, w io.Writer) error {
	out := csv.NewWriter(w)
	_ = out.Write([]string{"at", "link", "short_url", "bot", "browser", "system", "device", "country", "city", "referrer", "language", "rule", "variant", "trigger"})
	err := s.EachClick(ctx, actor, parameters, func(c Click) error {
		row := []string{
			c.At.Format("2006-01-02T15:04:05.000Z07:00"), c.Link, c.ShortURL, strconv.FormatBool(c.Bot), c.Browser, c.System, c.Device,
			c.Country, c.City, c.Referrer, c.Language, strconv.Itoa(int(c.Rule)), strconv.Itoa(int(c.Variant)), c.Trigger,
		}
		for i := range row {
			row[i] = sheet.Guard(row[i])
		}
		return out.Write(row)
	})
	if err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}
