package load

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	vegeta "github.com/tsenart/vegeta/v12/lib"
)

// Share is one kind of request in a mix.
type Share struct {
	Name   string
	Script *Script
	// Weight is its part of the mix.
	Weight int
}

// Attack sends a mix at a fixed rate through vegeta, for the duration or until ctx ends, and returns how long the
// requests of each share took. Any wrong status is an error. No two shares have a method and a path in common.
func Attack(ctx context.Context, base string, mix []Share, perSecond int, duration time.Duration) ([]Latencies, error) {
	var turns []int
	shareOf := map[string]int{}
	for i, share := range mix {
		for range share.Weight {
			turns = append(turns, i)
		}
		for _, path := range share.Script.Paths {
			shareOf[share.Script.Method+base+path] = i
		}
	}
	var turn atomic.Int64
	sent := make([]atomic.Int64, len(mix))
	targeter := func(target *vegeta.Target) error {
		// Stepping by a prime interleaves the shares.
		i := turns[turn.Add(1)*7919%int64(len(turns))]
		*target = mix[i].Script.target(base, int(sent[i].Add(1)))
		return nil
	}
	transport := &http.Transport{MaxIdleConnsPerHost: 1000}
	defer transport.CloseIdleConnections()
	attacker := vegeta.NewAttacker(vegeta.Client(&http.Client{Transport: transport, Timeout: patience}),
		vegeta.Redirects(vegeta.NoFollow), vegeta.MaxWorkers(1000), vegeta.MaxBody(200))
	defer context.AfterFunc(ctx, func() { attacker.Stop() })()

	took := make([]Latencies, len(mix))
	var failure error
	began := time.Now()
	for result := range attacker.Attack(targeter, vegeta.Rate{Freq: perSecond, Per: time.Second}, duration, "") {
		i := shareOf[result.Method+result.URL]
		if int(result.Code) != mix[i].Script.Status && failure == nil {
			failure = fmt.Errorf("%s %s: wrong answer: %d %s %s", result.Method, result.URL, result.Code, result.Error, result.Body)
			attacker.Stop()
		}
		// vegeta times a request from when it was sent, which hides the wait once all its workers are held up.
		due := began.Add(time.Duration(result.Seq+1) * (time.Second / time.Duration(perSecond)))
		took[i] = append(took[i], max(result.Latency, result.End().Sub(due)))
	}
	return took, failure
}

func (s *Script) target(base string, n int) vegeta.Target {
	target := vegeta.Target{Method: s.Method, URL: base + s.Paths[n%len(s.Paths)], Header: s.Visitors[n%len(s.Visitors)]}
	if s.Body != "" {
		target.Body, target.Header = []byte(s.Body), target.Header.Clone()
		target.Header.Set("Content-Type", "application/json")
	}
	return target
}
