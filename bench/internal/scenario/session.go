package scenario

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"waypost/bench/internal/load"
	"waypost/bench/internal/report"
	"waypost/bench/internal/rig"
)

// Where each kind of link starts in the list of made-up links. The plain ones start at 0.
const (
	firstRuleLink    = 50_000_000
	firstUnknownLink = 60_000_000
)

// session is the state that the scenarios share for one Waypost.
type session struct {
	*suite
	name string
	api  rig.API
	// local is nil when the load goes to someone's deployment.
	local *rig.Installation

	began       time.Time
	firstImport time.Duration
	// warmed says that the edge has seen every link since it started.
	warmed    bool
	rulePaths []string
}

func (s *session) cluster() bool { return s.local != nil && s.local.Redis != nil }

// inCluster is a target that was set for the cluster alone.
func (s *session) inCluster(target *report.Target) *report.Target {
	if !s.cluster() {
		return nil
	}
	return target
}

// script returns visits of the paths, which are answered with the status.
func (s *session) script(paths []string, status int) *load.Script {
	return &load.Script{Method: "GET", Paths: paths, Visitors: s.visits.Visitors, Status: status}
}

// importLinks returns how long the import took; writing its file is not part of that.
func (s *session) importLinks(ctx context.Context, first, count int) (time.Duration, error) {
	if s.local != nil {
		if err := s.local.Spread(ctx); err != nil {
			return 0, err
		}
	}
	path := filepath.Join(s.dir, "links.csv")
	if err := s.links.WriteCSV(path, first, count); err != nil {
		return 0, err
	}
	began := time.Now()
	err := s.api.Import(ctx, path, count)
	return time.Since(began), errors.Join(err, os.Remove(path))
}

// visitAll follows each of the first count links once, and checks where it leads.
func (s *session) visitAll(ctx context.Context, count int) (load.Burst, error) {
	return load.Sweep(ctx, s.api.URL, s.script(s.links.Paths(load.Range(0, count)), 302), s.links.URL)
}

// warm fills the caches with the links.
func (s *session) warm(ctx context.Context) error {
	if s.warmed {
		return nil
	}
	s.warmed = true
	return s.counting(ctx, func(sent *count) error {
		burst, err := s.visitAll(ctx, s.Links)
		sent.add(burst)
		return err
	})
}

func (s *session) restart(ctx context.Context, flags ...string) error {
	s.warmed = false
	return s.local.RestartEdge(ctx, flags...)
}

// count is how many clicks or votes a generator's requests should have left.
type count struct{ least, most int64 }

func (c *count) add(b load.Burst) {
	c.least += b.Answered
	c.most += b.Answered + b.Unanswered
}

func (c *count) addExactly(n int) { c.add(load.Burst{Answered: int64(n)}) }

func (c *count) check(what string, stored int64) error {
	if stored < c.least || stored > c.most {
		return fmt.Errorf("%d %s were stored, but %d were answered and at most %d sent", stored, what, c.least, c.most)
	}
	return nil
}

// counting runs do, which adds up the redirects it causes, and fails unless the statistics gain as many clicks.
func (s *session) counting(ctx context.Context, do func(sent *count) error) error {
	since := time.Now()
	if s.local == nil {
		since = s.began.Add(-time.Hour) // the deployment's clock is not ours
	}
	redirectsBefore, metricErr := s.redirectsServed(ctx)
	before, err := s.api.ClicksSince(ctx, since)
	if err := errors.Join(metricErr, err); err != nil {
		return err
	}
	var sent count
	if err := do(&sent); err != nil {
		return err
	}
	if s.local != nil {
		// The edge also knows of the redirects that wrk hung up on.
		redirects, metricErr := s.redirectsServed(ctx)
		sent.least = max(sent.least, redirects-redirectsBefore)
		err = errors.Join(metricErr, s.local.AwaitShipped(ctx))
	} else {
		time.Sleep(5 * time.Second) // its spools cannot be seen, but a click is promised to show within three
	}
	if err != nil {
		return err
	}
	after, err := s.api.ClicksSince(ctx, since)
	if err != nil {
		return err
	}
	return sent.check("clicks", after-before)
}

// redirectsServed is the edge's own count, or 0 if it is on another machine.
func (s *session) redirectsServed(ctx context.Context) (int64, error) {
	if s.local == nil {
		return 0, nil
	}
	served, err := s.local.Edge.Metric(ctx, "waypost_edge_requests_total", `status="302"`)
	return int64(served), err
}

// profile runs do, which loads the edge for a round, and saves the edge's profile. Without --profile it does nothing.
func (s *session) profile(ctx context.Context, name string, do func() error) error {
	if s.Profile == "" {
		return nil
	}
	var both errgroup.Group
	both.Go(func() error {
		const margin = 2 * time.Second // for the generator to start, and the last clicks to be shipped
		return s.local.SaveProfile(ctx, filepath.Join(s.Profile, s.name+"-"+name+".pprof"), s.Duration+margin)
	})
	both.Go(do)
	return both.Wait()
}

// several calls do with 0 to n-1, a few at a time.
func several(n int, do func(i int) error) error {
	var calls errgroup.Group
	calls.SetLimit(16)
	for i := range n {
		calls.Go(func() error { return do(i) })
	}
	return calls.Wait()
}

func median[T any](items []T, value func(T) float64) float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func number(n int) string { return report.Number(float64(n)) }
