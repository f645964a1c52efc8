package scenario

import (
	"context"
	"errors"
	"fmt"

	"waypost/bench/internal/load"
	"waypost/bench/internal/report"
	"waypost/bench/internal/rig"
)

// saturated is the share of its core above which a server, and not the generator, set the pace.
const saturated = 0.9

// runner is a server under full load, and the rounds it has run.
type runner struct {
	name string
	// drive applies the load for one round.
	drive func(context.Context) (load.Burst, error)
	// pids are the processes whose CPU time counts; none if they are on another machine.
	pids []int
	// settle, if set, waits for the work that the round left behind.
	settle func(context.Context) error

	rounds []round
	sent   count
}

type round struct {
	load.Burst
	// loadedCPU was used under load, and cpu until the work was settled.
	loadedCPU, cpu float64
}

func (s *session) wrk(base string, script *load.Script) func(context.Context) (load.Burst, error) {
	return func(ctx context.Context) (load.Burst, error) { return load.Wrk(ctx, s.dir, base, script, s.Duration) }
}

// waypost is the edge under a script.
func (s *session) waypost(name string, script *load.Script) *runner {
	r := &runner{name: name, drive: s.wrk(s.api.URL, script)}
	if s.local != nil {
		r.pids, r.settle = []int{s.local.Edge.PID()}, s.local.AwaitShipped
	}
	return r
}

// baseline is another server under the Zipf mix, or nil if there is none.
func (s *session) baseline(name string, server *rig.Baseline) *runner {
	if server == nil {
		return nil
	}
	return &runner{name: name, drive: s.wrk(server.URL, &s.visits), pids: []int{server.PID()}}
}

// race lets the runners take turns, so that a machine that slows down slows them all. Nil ones are left out.
func race(ctx context.Context, rounds int, runners ...*runner) error {
	for range rounds {
		for _, r := range runners {
			if r == nil {
				continue
			}
			if err := r.run(ctx); err != nil {
				return fmt.Errorf("%s: %w", r.name, err)
			}
		}
	}
	return nil
}

func (r *runner) run(ctx context.Context) error {
	before, beforeErr := r.cpuSeconds()
	burst, err := r.drive(ctx)
	loaded, loadedErr := r.cpuSeconds()
	if err == nil && r.settle != nil {
		err = r.settle(ctx)
	}
	settled, settledErr := r.cpuSeconds()
	r.sent.add(burst)
	r.rounds = append(r.rounds, round{burst, loaded - before, settled - before})
	return errors.Join(err, beforeErr, loadedErr, settledErr)
}

func (r *runner) cpuSeconds() (sum float64, err error) {
	for _, pid := range r.pids {
		seconds, err := rig.CPUSeconds(pid)
		if err != nil {
			return 0, err
		}
		sum += seconds
	}
	return sum, nil
}

// profiled adds a round for the profile, which the figures leave out.
func (s *session) profiled(ctx context.Context, name string, r *runner) error {
	return s.profile(ctx, name, func() error {
		burst, err := r.drive(ctx)
		r.sent.add(burst)
		return err
	})
}

func (r *runner) perSecond() float64 {
	return median(r.rounds, func(x round) float64 { return float64(x.Answered) / x.Elapsed.Seconds() })
}

func (r *runner) perCPUSecond() float64 {
	return median(r.rounds, func(x round) float64 { return float64(x.Answered) / x.cpu })
}

func (r *runner) busy() float64 {
	return median(r.rounds, func(x round) float64 { return x.loadedCPU / x.Elapsed.Seconds() })
}

// topRate is what the server would answer with its core full. A rate that the generator held
// down would make everything that is compared with it look better.
func (r *runner) topRate() float64 { return max(r.perSecond(), r.perCPUSecond()) }

// show reports the runners' own figures.
func (s *session) show(runners ...*runner) {
	for _, r := range runners {
		if r == nil {
			continue
		}
		s.report.Add(r.name, r.perSecond(), "requests/s", nil)
		s.report.Add(r.name+", p50 at full load", median(r.rounds, func(x round) float64 { return milliseconds(x.P50) }), "ms", nil)
		s.report.Add(r.name+", p99 at full load", median(r.rounds, func(x round) float64 { return milliseconds(x.P99) }), "ms", nil)
		if len(r.pids) == 0 {
			continue
		}
		s.report.Add(r.name+", per CPU-second", r.perCPUSecond(), "requests", nil)
		if r.busy() < saturated {
			s.report.Note("%s kept its core %.0f%% busy, so the generator, an engine or the disk limited its rate, and its cost per request includes waking up.", r.name, 100*r.busy())
		}
	}
}

// showAgainst reports a runner's requests per CPU-second as a share of the floor's, if there is one.
func (s *session) showAgainst(floor, r *runner, target *report.Target) {
	if floor == nil {
		return
	}
	s.report.Add(r.name+", per CPU-second, against the floor", r.perCPUSecond()/floor.perCPUSecond(), "×", target)
	if target != nil && floor.busy() < saturated {
		s.report.Note("The generator kept the floor only %.0f%% busy, and Waypost %.0f%%. An idler server pays more for each request, so this ratio may flatter Waypost.",
			100*floor.busy(), 100*r.busy())
	}
}
