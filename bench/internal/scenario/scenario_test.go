package scenario

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"waypost/bench/internal/load"
	"waypost/bench/internal/rig"
	"waypost/deploy/local/enginetest"
	"waypost/deploy/local/tool"
	"waypost/e2e/stack"
)

func toy(t *testing.T, only ...string) Options {
	return Options{Only: only, Setup: "standalone", Rounds: 1, Duration: time.Second, Links: 100, Rate: 100, SoakTime: time.Minute, Out: t.TempDir()}
}

func TestALostOrDoubledCountFails(t *testing.T) {
	var sent count
	sent.add(load.Burst{Answered: 100, Unanswered: 2})
	for stored, fine := range map[int64]bool{99: false, 100: true, 102: true, 103: false} {
		if err := sent.check("clicks", stored); (err == nil) != fine {
			t.Errorf("%d stored: got %v", stored, err)
		}
	}
}

func TestAGeneratorThatHoldsTheFloorBackDoesNotLowerItsTopRate(t *testing.T) {
	halfIdle := runner{rounds: []round{{load.Burst{Answered: 1000, Elapsed: time.Second}, 0.5, 0.5}}}
	if got := halfIdle.topRate(); got != 2000 {
		t.Errorf("got %v, want 2000", got)
	}
}

func TestTheSoakTellsALeakFromWarmingUp(t *testing.T) {
	var leaking, warming gauge
	for second := range 120 {
		at := float64(second)
		leaking.points = append(leaking.points, [2]float64{at, 100 + at})
		warming.points = append(warming.points, [2]float64{at, 100 + min(at, 30)})
	}
	if leaking.growth() <= 1.1 || warming.growth() != 1 {
		t.Errorf("a leak grew by %v, and warming up by %v", leaking.growth(), warming.growth())
	}
}

func TestABadOptionIsNamed(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	deployment := &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}
	for flag, spoil := range map[string]func(*Options){
		"--only: \"fast\"": func(o *Options) { o.Only = []string{"fast"} },
		"--only: soak":     func(o *Options) { o.Only, o.URL, o.APIKey = []string{"soak"}, deployment, "key" },
		"--api-key":        func(o *Options) { o.URL = deployment },
		"--duration":       func(o *Options) { o.Duration = 1500 * time.Millisecond },
		"--links":          func(o *Options) { o.Links = 0 },
	} {
		o := toy(t)
		spoil(&o)
		if err := Run(t.Context(), o, t.Output()); err == nil || !strings.HasPrefix(err.Error(), flag) {
			t.Errorf("got %v, want a refusal of %s", err, flag)
		}
	}
}

func TestAToyRunMeasuresAndChecks(t *testing.T) {
	if _, err := rig.DivideCores(); err != nil {
		t.Skip(err)
	}
	enginetest.Require(t, tool.Wrk())
	enginetest.Require(t, tool.Nginx())
	o := toy(t, "hot", "connections", "https")
	o.Bin = stack.Bin(t)
	var out strings.Builder
	if err := Run(t.Context(), o, &out); err != nil || !strings.Contains(out.String(), "target ≥ 0.85") || !strings.Contains(out.String(), "target ≥ 1.1") ||
		!strings.Contains(out.String(), "new connections, per CPU-second, against nginx") {
		t.Errorf("got %v after\n%s", err, &out)
	}
}
