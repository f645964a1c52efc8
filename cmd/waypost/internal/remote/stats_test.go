package remote

import (
	"strings"
	"testing"

	"waypost/cmd/waypost/internal/client"
	"waypost/shared/click"
)

func TestConversionsAreShownWithTheirRatesAndChanges(t *testing.T) {
	sales := click.Outcome{Conversions: 30, Converted: 25, Value: 499.5}
	got := client.Statistics{
		Stats: click.Stats{
			Clicks: 1000, Visitors: 900, Outcome: sales, Series: make([]click.Point, 1), Events: []click.EventRank{{Name: "sale", Outcome: sales}},
			Groups:    []click.Group{{Name: "spring", Clicks: 500, Visitors: 450, Outcome: sales}, {Name: "idle"}},
			Countries: []click.Rank{{Name: "DE", Clicks: 100, Outcome: sales}},
		},
		Previous: &click.Stats{Clicks: 800, Visitors: 1000, Groups: []click.Group{{Name: "spring", Clicks: 100}, {Name: "idle", Clicks: 4}}},
	}
	var out strings.Builder
	(&stats{Group: "tag", Top: 5}).draw(&session{out: &errorKeeper{Writer: &out}}, "All links", &got)
	for _, line := range []string{
		"Clicks: 1,000 (+25.0%) Visitors: 900 (-10.0%) Bots: 0 (no change) Conversions: 30 (was 0) Value: 499.5 (was 0)",
		"TAG CLICKS CHANGE VISITORS CONVERSIONS RATE VALUE spring 500 +400.0% 450 30 5.0% 499.5 idle 0 -100.0% 0 0 - 0",
		"EVENT CONVERSIONS RATE VALUE sale 30 2.5% 499.5",
		"COUNTRY CLICKS CONVERSIONS RATE VALUE DE 100 30 25.0% 499.5",
	} {
		if !strings.Contains(strings.Join(strings.Fields(out.String()), " "), line) {
			t.Errorf("%q is not in\n%s", line, &out)
		}
	}
}
