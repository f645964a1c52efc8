package api_test

import (
	"image/png"
	"strings"
	"testing"
	"time"

	"waypost/control/internal/config"
	"waypost/e2e/stack"
	"waypost/shared/click"
	"waypost/shared/fault"
	"waypost/shared/secret"
)

// addClicks stores one click from each country, as an edge would.
func addClicks(t *testing.T, w *world, l thing, countries ...string) {
	t.Helper()
	batch := click.Batch{ID: secret.NewID()}
	for i, country := range countries {
		batch.Clicks = append(batch.Clicks, click.Click{
			UnixMilli: time.Now().UnixMilli(), Workspace: l.Workspace, Link: l.ID, Visitor: uint64(i + 1), Country: country,
			Browser: "Firefox", System: "Linux", Device: "desktop", City: "=1+1", Referrer: click.Unknown, Language: "de",
		})
	}
	stack.Must(t, w.stores.Analytics.Add(t.Context(), batch))
}

func TestStatisticsAreFilteredZonedAndExported(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		owner, other := w.signUp(t, ""), w.signUp(t, "")
		a, b := shorten(t, owner.Client, aliased("a")), shorten(t, owner.Client, aliased("b"))
		addClicks(t, w, a, "DE", "DE", "FR")
		addClicks(t, w, b, "DE")
		for path, want := range map[string]int64{"/api/v1/stats": 4, "/api/v1/stats?country=de": 3, a.api() + "/stats": 3, a.api() + "/stats?country=FR": 1, a.api(): 3} {
			equal(t, "the clicks of "+path, read[thing](t, owner.Client, path).Clicks, want)
		}
		equal(t, "another workspace's clicks by filter", read[thing](t, other.Client, "/api/v1/stats?link="+a.ID).Clicks, 0)

		refused(t, owner.Do(t, "PATCH", "/api/v1/me", `{"time_zone":"Mars/Olympus"}`), fault.InvalidRequest, "time_zone")
		patch(t, owner.Client, "/api/v1/me", `{"time_zone":"Asia/Kolkata"}`)
		equal(t, "the start of a day", read[click.Stats](t, owner.Client, "/api/v1/stats").Series[0].Start.Format("15:04"), "18:30")

		table := owner.Get(t, "/api/v1/stats?format=csv").Expect(t, 200).Body
		for _, line := range []string{"total,all,4,3", "country,DE,3,", "city,'=1+1,4,", "link,https://go.example.net/a,3,"} {
			contains(t, table, "\n"+line+"\n")
		}
		for query, field := range map[string]string{
			"tz=Mars/Olympus": "tz", "from=yesterday": "from", "from=2030-01-02&to=2030-01-01": "from", "interval=minute": "interval",
			"interval=year": "interval", "country=Germany": "country", "bots=no": "bots", "format=xml": "format", "city=%00": "city", "contry=DE": "contry",
		} {
			refused(t, owner.Get(t, a.api()+"/stats?"+query), fault.InvalidRequest, field)
		}

		w.pass(10 * day)
		w.runJob(t, "expire_clicks")
		stack.Eventually(t, func() error { return hasClicks(t, owner, "/api/v1/stats", 0) })
		equal(t, "the total after the retention", read[thing](t, owner.Client, a.api()).Clicks, 3)
	}, func(s *config.Settings) { s.ClickRetention = 2 * day })
}

func hasClicks(t *testing.T, p person, path string, want int64) error {
	t.Helper()
	if got := read[thing](t, p.Client, path); got.Clicks != want || got.ClicksUnknown {
		return fault.New(fault.Internal, "%s has %d clicks, want %d", path, got.Clicks, want)
	}
	return nil
}

func TestQRCodesComeAsSVGAndPNG(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		made := shorten(t, w.stranger, aliased("a"))
		holder := w.stranger.As(made.ManageToken)
		svg := holder.Get(t, made.api()+"/qr").Expect(t, 200)
		equal(t, "the type", svg.Header.Get("Content-Type"), "image/svg+xml")
		contains(t, svg.Body, "<svg")
		_, err := png.Decode(strings.NewReader(holder.Get(t, made.api()+"/qr?format=png").Expect(t, 200).Body))
		stack.Must(t, err)
		refused(t, holder.Get(t, made.api()+"/qr?format=gif"), fault.InvalidRequest, "format")
	})
}
