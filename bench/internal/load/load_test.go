package load

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func visits() *Script {
	return &Script{Method: http.MethodGet, Paths: []string{"/a", "/b", "/c"}, Visitors: Visitors()[:5], Status: http.StatusFound}
}

// serve answers with the status, after calling before.
func serve(t *testing.T, status int, before func()) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		before()
		w.Header().Set("Location", r.URL.Path)
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAStallCountsAgainstEveryRequestThatWasDue(t *testing.T) {
	const rate, duration, stall = 2000, 200 * time.Millisecond, 500 * time.Millisecond
	for name, send := range map[string]func(base string) (Latencies, error){
		"Pace": func(base string) (Latencies, error) {
			paced, err := Pace(t.Context(), base, visits(), rate, duration)
			return paced.Took, err
		},
		"Attack": func(base string) (Latencies, error) {
			took, err := Attack(t.Context(), base, []Share{{Script: visits(), Weight: 1}}, rate, duration)
			return took[0], err
		},
	} {
		t.Run(name, func(t *testing.T) {
			var served atomic.Int64
			stalled := sync.OnceFunc(func() { time.Sleep(stall) })
			took, err := send(serve(t, http.StatusFound, func() { served.Add(1); stalled() }))
			if err != nil || int64(len(took)) != served.Load() {
				t.Fatalf("%d latencies for %d requests, %v", len(took), served.Load(), err)
			}
			if quickest := took.Quantile(0); quickest < stall-duration-10*time.Millisecond {
				t.Errorf("a request that was due during the stall took only %v", quickest)
			}
		})
	}
}

func TestAWrongAnswerIsAnError(t *testing.T) {
	right, wrong := serve(t, http.StatusFound, func() {}), serve(t, http.StatusOK, func() {})
	_, pace := Pace(t.Context(), wrong, visits(), 100, time.Second)
	_, attack := Attack(t.Context(), wrong, []Share{{Script: visits(), Weight: 1}}, 100, time.Second)
	_, status := Sweep(t.Context(), wrong, visits(), nil)
	_, location := Sweep(t.Context(), right, visits(), func(int) string { return "/a" })
	for name, err := range map[string]error{"Pace": pace, "Attack": attack, "Sweep's status": status, "Sweep's location": location} {
		if err == nil || !strings.Contains(err.Error(), "wrong answer") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestWrkIsBelievedOnlyWithoutErrors(t *testing.T) {
	for _, c := range []struct {
		line   string
		status int
		fine   bool
	}{
		{"100 1000000 0 0 5 9", 302, true},
		{"100 1000000 100 0 5 9", 404, true},
		{"100 1000000 1 0 5 9", 302, false},
		{"100 1000000 99 0 5 9", 404, false},
		{"100 1000000 0 1 5 9", 302, false},
		{"0 1000000 0 0 0 0", 302, false},
		{"", 302, false},
	} {
		if _, err := readWrk("Running\nresult "+c.line, c.status); (err == nil) != c.fine {
			t.Errorf("%q for status %d: got %v", c.line, c.status, err)
		}
	}
}

func TestKeysDifferAndHaveOneLength(t *testing.T) {
	links, seen := Links{Salt: 7}, map[string]bool{}
	for _, i := range append(Range(0, 20_000), Range(60_000_000, 20_000)...) {
		key := links.Key(i)
		if seen[key] || len(key) != 7 {
			t.Fatalf("link %d has the key %q", i, key)
		}
		seen[key] = true
	}
}
