package scenario

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"waypost/bench/internal/load"
	"waypost/bench/internal/report"
	"waypost/bench/internal/rig"
)

// cacheBytes is the default of the edge's --cache-size. It is passed all the same, so that the target cannot drift from it.
const cacheBytes = 256 << 20

// standaloneBytes is what docs/deployment.md allows a standalone server beside its cache.
const standaloneBytes = 640 << 20

// level is how fast Waypost is with some number of links.
type level struct {
	lists []report.Bar
	// speed is hot redirects per CPU-second as a share of the floor's, which takes the machine's drift out.
	speed float64
	// peak is the edge's memory in MB.
	peak float64
}

func (s *session) million(ctx context.Context) error {
	added := 10 * s.Links
	few, err := s.measureLevel(ctx, s.Links)
	if err != nil {
		return err
	}
	if err := s.importUnderLoad(ctx, added); err != nil {
		return err
	}
	many, err := s.measureLevel(ctx, s.Links+added)
	if err != nil {
		return err
	}
	s.report.Add("hot redirects with many links, against those with few", many.speed/few.speed, "×", s.inCluster(report.AtLeast(0.9)))
	cache, err := s.local.Edge.Metric(ctx, "waypost_key_cache_bytes")
	if err != nil {
		return err
	}
	s.report.Add("the edge's cache, by its own count", cache/1e6, "MB", report.AtMost(cacheBytes/1e6))
	s.report.Add("the edge's peak memory, more than with few links", many.peak-few.peak, "MB", s.inCluster(report.AtMost(cacheBytes/1e6)))
	if !s.cluster() {
		s.report.Add("the server's peak memory, beyond --cache-size", many.peak-cacheBytes/1e6, "MB", report.AtMost(standaloneBytes/1e6))
	}
	var slowest float64
	for i, list := range many.lists {
		s.report.Add(list.Name+", many against few", list.Value/few.lists[i].Value, "×", report.AtMost(2))
		slowest = max(slowest, list.Value)
	}
	s.report.Add("the slowest of these with many links", slowest, "ms", s.inCluster(report.AtMost(300)))
	s.report.Note("A list counts as costing about the same if eleven times the links at most double its time.")
	return nil
}

// measureLevel starts the edge anew, follows each of the links once, and then loads the same hot set as ever.
func (s *session) measureLevel(ctx context.Context, links int) (l level, err error) {
	if err := errors.Join(s.restart(ctx, "--cache-size", fmt.Sprint(cacheBytes>>20, "MiB")), s.local.Confine(ctx)); err != nil {
		return l, err
	}
	floor, edge := s.baseline("floor", s.floor), s.waypost("hot redirects with "+number(links)+" links", &s.visits)
	if err := s.counting(ctx, func(sent *count) error {
		all, err := s.visitAll(ctx, links)
		if err != nil {
			return err
		}
		hotSet, err := load.Sweep(ctx, s.api.URL, &s.visits, nil)
		sent.add(all)
		sent.add(hotSet)
		return err
	}); err != nil {
		return l, err
	}
	if err := s.raceRedirects(ctx, "million", s.Rounds, edge, floor); err != nil {
		return l, err
	}
	s.showAgainst(floor, edge, nil)
	l.speed = edge.perCPUSecond() / floor.perCPUSecond()
	if l.peak, err = rig.PeakMegabytes(s.local.Edge.PID()); err != nil {
		return l, err
	}
	s.report.Add("the edge's peak memory with "+number(links)+" links", l.peak, "MB", nil)
	l.lists, err = s.timeLists(ctx)
	for _, list := range l.lists {
		s.report.Add(list.Name+", "+number(links)+" links", list.Value, "ms", nil)
	}
	return l, err
}

func (s *session) importUnderLoad(ctx context.Context, links int) error {
	const rate = 200
	// In standalone the import shares its process with the edge, whose full cache is not the import's memory.
	if err := errors.Join(s.restart(ctx), rig.ResetPeak(s.local.Control.PID())); err != nil {
		return err
	}
	visits := []load.Share{{Script: s.script(s.links.Paths(load.Zipf(s.Links, s.Links)), 302), Weight: 1}}
	var took time.Duration
	var redirects []load.Latencies
	if err := s.counting(ctx, func(sent *count) (err error) {
		importing, done := context.WithCancel(ctx)
		var visitors errgroup.Group
		visitors.Go(func() (err error) {
			redirects, err = load.Attack(importing, s.api.URL, visits, rate, 0)
			sent.addExactly(len(redirects[0]))
			return err
		})
		took, err = s.importLinks(ctx, s.Links, links)
		done()
		return errors.Join(err, visitors.Wait())
	}); err != nil {
		return err
	}
	s.report.Add("importing "+number(links)+" links", took.Seconds(), "s", report.AtMost(300))
	s.report.Add("its time a link, against that of the first "+number(s.Links), took.Seconds()/10/s.firstImport.Seconds(), "×", report.AtMost(1.5))
	s.report.Add("redirects meanwhile, p99 of "+number(len(redirects[0])), milliseconds(redirects[0].Quantile(0.99)), "ms", nil)
	s.report.Add("redirects meanwhile, the slowest", milliseconds(redirects[0].Quantile(1)), "ms", nil)
	s.report.Note("During the import every process may use every core. Its time counts as linear up to 1.5 times as long a link.")
	return s.showPeak("the importing process's peak memory", s.local.Control.PID(), report.AtMost(300))
}
