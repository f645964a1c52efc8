package scenario

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"waypost/bench/internal/load"
	"waypost/bench/internal/report"
	"waypost/bench/internal/rig"
)

// raceRedirects races the edge against the baselines, and checks that its clicks were stored.
func (s *session) raceRedirects(ctx context.Context, name string, rounds int, edge *runner, baselines ...*runner) error {
	return s.counting(ctx, func(sent *count) error {
		err := race(ctx, rounds, append(baselines, edge)...)
		if err == nil {
			err = s.profiled(ctx, name, edge)
		}
		*sent = edge.sent
		return err
	})
}

func (s *session) hot(ctx context.Context) error {
	target := report.AtLeast(0.85)
	if s.cluster() {
		target = report.AtLeast(1)
	}
	if err := s.raceCached(ctx, "hot", "Redirects per CPU-second", &s.visits, target, s.inCluster(report.AtLeast(1))); err != nil || s.local == nil {
		return err
	}
	return s.showPeak("the edge's peak memory", s.local.Edge.PID(), s.inCluster(report.AtMost(300)))
}

func (s *session) newConnections(ctx context.Context) error {
	script := s.visits
	script.Close = true
	return s.raceCached(ctx, "connections", "Redirects on new connections per CPU-second", &script, report.AtLeast(1.10), nil)
}

// raceCached sends visits of cached links to the edge, the floor and nginx, and holds the edge to a target against each.
func (s *session) raceCached(ctx context.Context, name, title string, script *load.Script, againstFloor, againstNginx *report.Target) (err error) {
	if err := s.warm(ctx); err != nil {
		return err
	}
	edge := s.waypost("Waypost", script)
	if s.local == nil {
		if err := s.raceRedirects(ctx, name, s.Rounds, edge); err != nil {
			return err
		}
		s.show(edge)
		return nil
	}
	server, err := rig.StartNginx(ctx, s.dir, s.cores, s.links, s.Links, "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Kill()) }()
	floor, nginx := s.baseline("floor", s.floor), s.baseline("nginx", server)
	floor.drive, nginx.drive = s.wrk(s.floor.URL, script), s.wrk(server.URL, script)
	if err := s.raceRedirects(ctx, name, s.Rounds, edge, floor, nginx); err != nil {
		return err
	}
	s.show(floor, nginx, edge)
	s.showAgainst(floor, nginx, nil)
	s.report.Note("nginx sends a small page with each redirect, and only logs it. Every redirect of Waypost's was found in its statistics.")
	s.showAgainst(floor, edge, againstFloor)
	s.report.Add("Waypost, per CPU-second, against nginx", edge.perCPUSecond()/nginx.perCPUSecond(), "×", againstNginx)
	s.report.Draw(report.Plot{Name: name, Title: title + ", " + s.name, Bars: []report.Bar{
		{Name: "floor: one constant answer", Value: floor.perCPUSecond()},
		{Name: "Waypost: every click stored", Value: edge.perCPUSecond()},
		{Name: "nginx: a map and an access log", Value: nginx.perCPUSecond()},
	}})
	return nil
}

func (s *session) showPeak(name string, pid int, target *report.Target) error {
	peak, err := rig.PeakMegabytes(pid)
	if err == nil {
		s.report.Add(name, peak, "MB", target)
	}
	return err
}

// ruleLinks returns a Zipf mix of links with rules and variants, which it creates the first time.
func (s *session) ruleLinks(ctx context.Context) (*load.Script, error) {
	const options = `"expires_in": "1d", "url": "https://example.com/",
		"rules": [{"countries": ["DE", "FR"], "url": "https://example.com/eu"}, {"systems": ["iOS"], "url": "https://example.com/ios"},
			{"devices": ["mobile"], "languages": ["ja"], "url": "https://example.com/ja"}],
		"variants": [{"url": "https://example.com/a", "weight": 3}, {"url": "https://example.com/b", "weight": 1}]`
	if s.rulePaths == nil {
		n := max(s.Links/100, 2)
		if err := several(n, func(i int) error {
			_, err := rig.Post[struct{}](ctx, s.api, "/api/v1/links", fmt.Sprintf(`{"alias": %q, %s}`, s.links.Key(firstRuleLink+i), options))
			return err
		}); err != nil {
			return nil, err
		}
		for _, i := range load.Zipf(n, 20*n) {
			s.rulePaths = append(s.rulePaths, s.links.Path(firstRuleLink+i))
		}
	}
	return s.script(s.rulePaths, 302), nil
}

func (s *session) rules(ctx context.Context) error {
	script, err := s.ruleLinks(ctx)
	if err != nil {
		return err
	}
	// Visitors on iPhones warm the links, and show that the rules decide.
	iPhones := *script
	iPhones.Visitors = nil
	for _, visitor := range script.Visitors {
		if strings.Contains(visitor.Get("User-Agent"), "iPhone") {
			visitor = visitor.Clone()
			visitor.Del("X-Forwarded-For")
			iPhones.Visitors = append(iPhones.Visitors, visitor)
		}
	}
	location := func(int) string { return "https://example.com/ios" }
	if s.local == nil {
		location = nil // the rule for countries may hold for wherever this machine is
	}
	if err := s.counting(ctx, func(sent *count) error {
		burst, err := load.Sweep(ctx, s.api.URL, &iPhones, location)
		sent.add(burst)
		return err
	}); err != nil {
		return err
	}
	floor, edge := s.baseline("floor", s.floor), s.waypost("links with rules", script)
	if err := s.raceRedirects(ctx, "rules", 1, edge, floor); err != nil {
		return err
	}
	s.show(edge)
	s.showAgainst(floor, edge, nil)
	return nil
}

func (s *session) unknownKeys(n int) *load.Script {
	return s.script(s.links.Paths(load.Range(firstUnknownLink, n)), 404)
}

func (s *session) unknown(ctx context.Context) error {
	floor, edge := s.baseline("floor", s.floor), s.waypost("unknown keys", s.unknownKeys(5*s.Links))
	if err := s.counting(ctx, func(*count) error { // none of them is a click
		if _, err := load.Sweep(ctx, s.api.URL, s.unknownKeys(100), nil); err != nil {
			return err
		}
		if err := race(ctx, s.Rounds, floor, edge); err != nil {
			return err
		}
		return s.profiled(ctx, "unknown", edge)
	}); err != nil {
		return err
	}
	s.show(edge)
	s.showAgainst(floor, edge, s.inCluster(report.AtLeast(0.35)))
	return nil
}
