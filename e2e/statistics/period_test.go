package statistics

import (
	"net/http"
	"testing"
	"time"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

const firefox = "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:130.0) Gecko/20100101 Firefox/130.0"

func TestTheOverviewKeepsItsPeriodAndFollowsACampaign(t *testing.T) {
	chromium := browser.Start(t)
	stack.Each(t, stack.Options{}, func(t *testing.T, s *stack.Stack) {
		owner := s.SignUp(t, "owner@example.com")
		link := owner.Shorten(t, `{"url": "https://example.com/"}`)
		s.Client().With("User-Agent", firefox).Get(t, link.Path()).Expect(t, http.StatusFound)
		owner.AwaitClicks(t, link, 1)

		type counted struct{ Clicks int }
		for query, want := range map[string]int{"browser=firefox&tz=asia/tokyo": 1, "browser=FIREFOX&city=Unknown&interval=Day": 1, "browser=fire": 0} {
			if got := stack.Decode[counted](t, owner.Get(t, "/api/v1/stats?"+query).Expect(t, http.StatusOK)); got.Clicks != want {
				t.Errorf("%s counts %d clicks, want %d", query, got.Clicks, want)
			}
		}

		tab := chromium.Open(t, browser.Profile{})
		tab.Visit(s.URL + "/app/login")
		tab.Fill(`[name="email"]`, "owner@example.com")
		tab.Fill(`[name="password"]`, stack.Password)
		tab.Follow(`#credentials button:not([type="button"])`)
		// These two zones are 25 hours apart, so today in the first has always ended in the second.
		tab.Visit(tab.Href(`.sidebar nav a[href$="/overview"]`) + "?tz=Pacific/Pago_Pago")
		apply := func(field, value string) {
			tab.Click(".period summary")
			tab.Fill(`#period [name="`+field+`"]`, value)
			tab.Follow("#period button")
		}
		apply("tz", "pacific/kiritimati")
		tab.Expect("#clicks", "1")
		tab.Expect(".ranges [aria-current]", "30 days")
		tab.Expect(".credits", "Pacific/Kiritimati")

		apply("to", time.Now().AddDate(0, 0, -3).Format(time.DateOnly))
		tab.Expect("#clicks", "0")
		if tab.Count(".ranges [aria-current]") > 0 {
			t.Error("dates that were changed still count as a named period")
		}

		followCampaign(t, s, owner, chromium, tab)
	})
}
