package monitoring_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"waypost/deploy/local/enginetest"
	"waypost/deploy/local/tool"
	"waypost/e2e/stack"
)

func TestEveryQueryWorksOnARunningStack(t *testing.T) {
	program := enginetest.Require(t, tool.Prometheus())
	for _, setup := range []stack.Setup{stack.Standalone, stack.Cluster} {
		t.Run(string(setup), func(t *testing.T) {
			t.Parallel()
			s := stack.Start(t, stack.Options{Setup: setup, Flags: []string{"--rate-limits=false"}})
			p := startPrometheus(t, program, s)
			awaitPanels(t, p, traffic(t, s.Client()))

			for _, q := range slices.Concat(panels(t), alerts(t)) {
				checkSelectors(t, p, q)
			}
			for _, alert := range alerts(t) {
				// These two can hold on a machine that is merely busy.
				if p.hasData(t, alert.expr) && alert.owner != "WaypostRedirectsSlow" && alert.owner != "WaypostChangeNoticesLost" {
					t.Errorf("the condition of %s holds on a healthy stack", alert.owner)
				}
			}
			for _, name := range p.ownMetrics(t) {
				if !strings.Contains(read(t, manual), "`"+name+"`") {
					t.Errorf("%s is not in %s", name, manual)
				}
			}
		})
	}
}

// awaitPanels sends rounds of traffic until every query of every panel has data.
func awaitPanels(t *testing.T, p prometheus, round func()) {
	empty := panels(t)
	stack.Eventually(t, func() error {
		round()
		// One at a time, so that waiting costs one query a round.
		for len(empty) > 0 && p.hasData(t, empty[0].expr) {
			empty = empty[1:]
		}
		if len(empty) > 0 {
			return fmt.Errorf("%s gets no data from %s", empty[0].owner, empty[0].expr)
		}
		return nil
	})
}

func checkSelectors(t *testing.T, p prometheus, q query) {
	found := selectors(q.expr)
	if len(found) == 0 {
		t.Errorf("%s reads no metric of Waypost's", q.owner)
	}
	for _, selector := range found {
		if !p.hasData(t, selector) {
			t.Errorf("%s reads %s, which does not exist", q.owner, selector)
		}
	}
}

// traffic returns a function that does a little of everything that the dashboards show.
func traffic(t *testing.T, c stack.Client) (round func()) {
	link := c.Shorten(t, `{"url": "https://example.com"}`)
	type created struct {
		ID string `json:"poll_id"`
	}
	poll := stack.Decode[created](t, c.Post(t, "/api/v1/polls", `{"title": "Lunch?", "options": ["Soup", "Pie"]}`).Expect(t, http.StatusCreated))
	return func() {
		c.Post(t, "/api/v1/polls/"+poll.ID+"/vote", `{"option_indices": [0]}`).Expect(t, http.StatusOK)
		c.Get(t, link.Path()).Expect(t, http.StatusFound)
		c.Get(t, "/nothing").Expect(t, http.StatusNotFound)
		c.Clicks(t, link)
	}
}
