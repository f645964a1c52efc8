package scenario

import (
	"context"
	"errors"

	"waypost/bench/internal/load"
	"waypost/bench/internal/report"
)

// pureEnough is the share of lookups that a tier must answer for a figure to be that tier's.
const pureEnough = 0.9

// answeredBy runs do, and returns and reports the share of the edge's lookups that the tier answered meanwhile.
func (s *session) answeredBy(ctx context.Context, tier string, do func() error) (float64, error) {
	const lookups = "waypost_key_lookups_total"
	read := func() (ours, all float64, err error) {
		ours, oursErr := s.local.Edge.Metric(ctx, lookups, `tier="`+tier+`"`)
		all, err = s.local.Edge.Metric(ctx, lookups)
		return ours, all, errors.Join(oursErr, err)
	}
	oursBefore, allBefore, err := read()
	if err != nil {
		return 0, err
	}
	if err := do(); err != nil {
		return 0, err
	}
	ours, all, err := read()
	share := (ours - oursBefore) / (all - allBefore)
	s.report.Add("lookups answered by the "+tier+" tier", 100*share, "%", nil)
	return share, err
}

func (s *session) sharedTier(ctx context.Context) (err error) {
	if err := s.restart(ctx, "--cache-size", "64KiB"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.restart(ctx)) }()
	tier, rounds := "catalog", 1
	if s.cluster() {
		tier, rounds = "redis", s.Rounds
		if err := s.warm(ctx); err != nil {
			return err
		}
	}
	floor := s.baseline("floor", s.floor)
	edge := s.waypost("redirects past the cache", s.script(s.links.Paths(load.Range(0, s.Links)), 302))
	share, err := s.answeredBy(ctx, tier, func() error { return s.raceRedirects(ctx, "redis", rounds, edge, floor) })
	if err != nil {
		return err
	}
	s.show(edge)
	target := s.inCluster(report.AtLeast(0.30))
	if target != nil && share < pureEnough {
		target = nil
		s.report.Note("Redis answered too few of the lookups for the target to be judged.")
	}
	s.showAgainst(floor, edge, target)
	s.report.Add("redirects past the cache, a second, against the floor", edge.perSecond()/floor.topRate(), "×", nil)
	return nil
}

func (s *session) catalogTier(ctx context.Context) error {
	floor, edge := s.baseline("floor", s.floor), s.waypost("first redirects", nil)
	edge.drive = func(ctx context.Context) (load.Burst, error) { return s.visitAll(ctx, s.Links) }
	empty := func() error {
		err := s.restart(ctx)
		if s.cluster() {
			_, flushErr := s.local.AskRedis(ctx, "FLUSHALL")
			err = errors.Join(err, flushErr)
		}
		edge.pids = []int{s.local.Edge.PID()}
		return err
	}
	sweep := func(r *runner) error {
		return s.counting(ctx, func(sent *count) error {
			err := r.run(ctx)
			sent.add(r.rounds[len(r.rounds)-1].Burst)
			return err
		})
	}
	if s.Profile != "" {
		if err := empty(); err != nil {
			return err
		}
		unmeasured := runner{drive: edge.drive}
		if err := s.profile(ctx, "catalog", func() error { return sweep(&unmeasured) }); err != nil {
			return err
		}
	}
	rounds := 1
	if s.cluster() {
		rounds = s.Rounds
	}
	for range rounds {
		if err := errors.Join(empty(), floor.run(ctx)); err != nil {
			return err
		}
		if _, err := s.answeredBy(ctx, "catalog", func() error { return sweep(edge) }); err != nil {
			return err
		}
	}
	s.warmed = true
	s.show(edge)
	s.showAgainst(floor, edge, s.inCluster(report.AtLeast(0.20)))
	return nil
}
