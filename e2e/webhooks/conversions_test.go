package webhooks

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"waypost/e2e/receiver"
	"waypost/e2e/stack"
	"waypost/shared/click"
)

func TestConversionsCountOnceThroughRetriesAndKills(t *testing.T) {
	const clicks, rounds = 60, 3
	t.Parallel()
	for _, setup := range []stack.Setup{stack.Standalone, stack.Cluster} {
		t.Run(string(setup), func(t *testing.T) {
			t.Parallel()
			s := stack.Start(t, stack.Options{Setup: setup, ControlFlags: flags})
			owner := s.SignUp(t, "owner@example.com")
			r := receiver.Subscribe(t, owner, "conversion.created")
			l := owner.Shorten(t, `{"url":"https://example.com/","track_conversions":true}`)
			ids := make([]string, clicks)
			for i := range ids {
				location, err := url.Parse(s.Client().Get(t, l.Path()+"?wp_qr").Expect(t, http.StatusFound).Header.Get("Location"))
				stack.Must(t, err)
				ids[i] = location.Query().Get("wp_id")
			}

			// Each round reports every click again, and all but the last kill control while its new reports are under way.
			answered := make([]bool, clicks)
			for round := 1; round <= rounds; round++ {
				var reports sync.WaitGroup
				created := make(chan struct{}, clicks)
				for i, id := range ids[:clicks*round/rounds] {
					reports.Go(func() {
						got, _ := owner.Try(t.Context(), http.MethodPost, "/api/v1/conversions", fmt.Sprintf(`{"click_id":%q,"event":"purchase","value":2.5}`, id))
						if got.Status == http.StatusCreated {
							if created <- struct{}{}; answered[i] {
								t.Errorf("click %d was answered before, and is new again", i)
							}
						}
						if answered[i] = answered[i] || got.Status/100 == 2; round == rounds && got.Status/100 != 2 {
							t.Errorf("click %d: %d %s", i, got.Status, got.Body)
						}
					})
				}
				go func() { reports.Wait(); close(created) }()
				if <-created; round < rounds {
					stack.Must(t, s.Control.Kill())
				}
				reports.Wait()
				if round < rounds {
					stack.Must(t, s.Control.Start(t.Context()))
					stack.Eventually(t, func() error { return owner.Get(t, l.API()).Is(http.StatusOK) })
				}
			}

			run := func(want string, args ...string) {
				got := stack.Run(t, nil, "waypost", append(args, "--server", s.URL, "--key", owner.Token)...)
				if !strings.Contains(got.Stdout+got.Stderr, want) {
					t.Errorf("waypost %s: %+v", args[0], got)
				}
			}
			run("purchase, worth 2.5,", "convert", ids[0], "purchase", "--value", "7")
			run("not a click id", "convert", "forged", "purchase")
			owner.AwaitClicks(t, l, clicks)
			got := stack.Decode[click.Outcome](t, owner.Get(t, l.API()+"/stats?trigger=qr").Expect(t, http.StatusOK))
			if got != (click.Outcome{Conversions: clicks, Converted: clicks, Value: 2.5 * clicks}) {
				t.Errorf("got %+v", got)
			}
			stack.Eventually(t, func() error { return r.Has(map[string]int{"conversion.created": clicks}) })
		})
	}
}
