package scenario

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"waypost/bench/internal/load"
	"waypost/bench/internal/report"
)

// The shares of the mix whose counts are checked.
const (
	hotShare = iota
	ruleShare
	voteShare
)

// mixViewers watch the mix's poll.
const mixViewers = 50

// runMix sends the mix for the duration, and checks that its clicks and votes were stored exactly.
func (s *session) runMix(ctx context.Context, duration time.Duration, meanwhile func(context.Context) error) (mix []load.Share, took []load.Latencies, err error) {
	rules, rulesErr := s.ruleLinks(ctx)
	polls, votes, pollsErr := s.ballots(ctx, 1)
	watched, linkErr := s.linkID(ctx, 99)
	if err := errors.Join(rulesErr, pollsErr, linkErr, s.warm(ctx)); err != nil {
		return nil, nil, err
	}
	mix = []load.Share{
		hotShare:  {Name: "hot redirects", Script: &s.visits, Weight: 860},
		ruleShare: {Name: "links with rules", Script: rules, Weight: 40},
		voteShare: {Name: "votes", Script: votes, Weight: 50},
		{Name: "results", Script: s.script([]string{polls[0] + "/results"}, http.StatusOK), Weight: 25},
		{Name: "unknown keys", Script: s.unknownKeys(s.Links), Weight: 20},
		{Name: "new links", Script: s.creations(), Weight: 4},
		{Name: "statistics", Script: s.owner(http.MethodGet, "/api/v1/links/"+watched+"/stats", "", http.StatusOK), Weight: 1},
	}
	audience, err := load.Watch(ctx, s.api.URL+polls[0]+"/events", mixViewers)
	if err != nil {
		return nil, nil, err
	}
	defer audience.Close()
	err = s.counting(ctx, func(sent *count) error {
		running, stop := context.WithCancel(ctx)
		tasks, running := errgroup.WithContext(running)
		tasks.Go(func() error { return audience.Follow(running) })
		tasks.Go(func() error { return meanwhile(running) })
		took, err = load.Attack(running, s.api.URL, mix, s.Rate, duration)
		stop()
		sent.addExactly(len(took[hotShare]) + len(took[ruleShare]))
		return errors.Join(err, tasks.Wait(), ctx.Err())
	})
	if err != nil {
		return nil, nil, err
	}
	var cast count
	cast.addExactly(len(took[voteShare]))
	return mix, took, s.checkVotes(ctx, polls, cast)
}

func (s *session) showMix(mix []load.Share, took []load.Latencies) {
	for i, share := range mix {
		if len(took[i]) > 0 {
			s.report.Add(share.Name+", p50", milliseconds(took[i].Quantile(0.5)), "ms", nil)
			s.report.Add(share.Name+", p99 of "+number(len(took[i])), milliseconds(took[i].Quantile(0.99)), "ms", nil)
		}
	}
	s.report.Note("%s requests a second, with %d live viewers. The counts of clicks and votes were exact. The times include up to a millisecond of the generator's timer.",
		number(s.Rate), mixViewers)
}

func (s *session) mix(ctx context.Context) error {
	mix, took, err := s.runMix(ctx, time.Duration(s.Rounds)*s.Duration, func(context.Context) error { return nil })
	if err != nil {
		return err
	}
	s.showMix(mix, took)
	if s.Profile != "" {
		_, _, err = s.runMix(ctx, s.Duration, func(context.Context) error { return s.profile(ctx, "mix", func() error { return nil }) })
	}
	return err
}

// gauge is something that must not grow during the soak.
type gauge struct {
	name, title, metric string
	scale               float64
	// noise is added to both sides of the comparison, so that wobbles of a small figure do not count as growth.
	noise  float64
	points [][2]float64
}

func (s *session) soak(ctx context.Context) error {
	const samples = 120
	gauges := []*gauge{
		{name: "memory", title: "The edge's memory in MB", metric: "process_resident_memory_bytes", scale: 1e-6},
		{name: "goroutines", title: "The edge's goroutines", metric: "go_goroutines", scale: 1, noise: load.Connections},
		{name: "spool", title: "The spool's size in MB", metric: "waypost_spool_bytes", scale: 1e-6},
		{name: "pending", title: "Clicks that wait in the spool", metric: "waypost_spool_pending_clicks", scale: 1, noise: float64(10 * s.Rate)},
	}
	// An edge that is still giving back the memory of a scenario at full load could hide a leak.
	if err := s.restart(ctx); err != nil {
		return err
	}
	mix, took, err := s.runMix(ctx, s.SoakTime, func(running context.Context) error {
		began, ticker := time.Now(), time.NewTicker(s.SoakTime/samples)
		defer ticker.Stop()
		for {
			for _, g := range gauges {
				value, err := s.local.Edge.Metric(ctx, g.metric)
				if err != nil {
					return err
				}
				g.points = append(g.points, [2]float64{time.Since(began).Seconds(), value * g.scale})
			}
			select {
			case <-running.Done():
				return nil
			case <-ticker.C:
			}
		}
	})
	if err != nil {
		return err
	}
	s.showMix(mix, took)
	for _, g := range gauges {
		s.report.Add(g.name+", last third against middle third", g.growth(), "×", report.AtMost(1.1))
		s.report.Draw(report.Plot{Name: "soak-" + g.name, Title: g.title + ", " + s.name, XLabel: "seconds", Lines: []report.Line{{Name: g.name, Points: g.points}}})
	}
	s.report.Note("Medians are compared, after adding %d to the goroutines and ten seconds of requests to the pending clicks, which both wobble by design.", load.Connections)
	return nil
}

func (g *gauge) growth() float64 {
	thirds := slices.Collect(slices.Chunk(g.points, (len(g.points)+2)/3))
	level := func(points [][2]float64) float64 {
		return median(points, func(p [2]float64) float64 { return p[1] }) + g.noise
	}
	return level(thirds[len(thirds)-1]) / level(thirds[(len(thirds)-1)/2])
}
