package remote

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"time"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/client"
	"waypost/cmd/waypost/internal/terminal"
	"waypost/shared/splittest"
)

type convert struct {
	ClickID string  `arg:"" help:"The value of wp_id that the destination got."`
	Event   string  `arg:"" help:"What happened, such as signup or purchase."`
	Value   float64 `placeholder:"NUMBER" help:"What it was worth."`
	Connection
}

func (c *convert) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		if math.IsNaN(c.Value) || math.IsInf(c.Value, 0) { // JSON has neither
			return errors.New("--value: give a number, such as 49.90")
		}
		answer, err := s.ReportConversion(ctx, client.Conversion{ClickID: c.ClickID, Event: c.Event, Value: c.Value})
		if got := answer.Value; err == nil {
			s.show(answer.Raw, func() {
				s.say("Counted once: %s, worth %s, first reported at %s", got.Event, strconv.FormatFloat(got.Value, 'f', -1, 64), got.CreatedAt.Format(time.RFC3339))
			})
		}
		return err
	})
}

type splitTest struct {
	Link string `arg:"" help:"The link's key, short URL or id."`
	From string `placeholder:"WHEN" help:"The first date, or an RFC 3339 time (default: 30 days back)."`
	To   string `placeholder:"WHEN" help:"The last date, or an RFC 3339 time (default: now)."`
	TZ   string `name:"tz" default:"UTC" help:"The IANA time zone in which days begin."`
	Keep *int   `placeholder:"NUMBER" help:"End the test, and send everyone to this variant."`
	Connection
}

func (c *splitTest) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		l, err := s.FindLink(ctx, c.Link)
		if err != nil {
			return err
		}
		if c.Keep != nil {
			if l, err = s.KeepVariant(ctx, l.Value.ID, *c.Keep); err == nil {
				s.show(l.Raw, func() { s.say("%s → %s", l.Value.ShortURL, l.Value.URL) })
			}
			return err
		}
		answer, err := s.SplitTest(ctx, l.Value.ID, url.Values{"from": {c.From}, "to": {c.To}, "tz": {c.TZ}})
		if err == nil {
			s.show(answer.Raw, func() { drawSplitTest(s, answer.Value) })
		}
		return err
	})
}

func drawSplitTest(s *session, test splittest.Result) {
	var rows [][]string
	for _, v := range test.Variants {
		rows = append(rows, []string{
			strconv.Itoa(v.Number), terminal.Count(v.Clicks), terminal.Count(v.Converted),
			fmt.Sprintf("%.1f%%", 100*v.Rate), fmt.Sprintf("%.1f%% to %.1f%%", 100*v.Low, 100*v.High), v.URL,
		})
	}
	table := s.table(terminal.Column{Title: "VARIANT"}, terminal.Column{Title: "CLICKS", Right: true}, terminal.Column{Title: "CONVERTED", Right: true},
		terminal.Column{Title: "RATE", Right: true}, terminal.Column{Title: "95% INTERVAL"}, terminal.Column{Title: "DESTINATION", Elastic: true})
	_ = table.Write(rows) // the session keeps a failure
	s.say("%s", test.Summary)
}
