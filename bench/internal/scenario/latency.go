package scenario

import (
	"context"
	"fmt"

	"waypost/bench/internal/load"
	"waypost/bench/internal/report"
)

// quantiles is the latencies of one run at a fixed rate, in milliseconds.
type quantiles struct{ p50, p99, p999, late, perSecond float64 }

func quantilesOf(took load.Latencies) quantiles {
	return quantiles{p50: milliseconds(took.Quantile(0.5)), p99: milliseconds(took.Quantile(0.99)), p999: milliseconds(took.Quantile(0.999))}
}

func medianQuantiles(rounds []quantiles) quantiles {
	return quantiles{
		p50: median(rounds, func(q quantiles) float64 { return q.p50 }), p99: median(rounds, func(q quantiles) float64 { return q.p99 }),
		p999: median(rounds, func(q quantiles) float64 { return q.p999 }), late: median(rounds, func(q quantiles) float64 { return q.late }),
		perSecond: median(rounds, func(q quantiles) float64 { return q.perSecond }),
	}
}

// curve is one server's latencies over the rates.
type curve struct {
	name           string
	p50, p99, p999 [][2]float64
}

func (s *session) extend(c *curve, rate float64, q quantiles) {
	c.p50, c.p99, c.p999 = append(c.p50, [2]float64{rate, q.p50}), append(c.p99, [2]float64{rate, q.p99}), append(c.p999, [2]float64{rate, q.p999})
	at := fmt.Sprintf("%s at %s/s, ", c.name, report.Number(rate))
	s.report.Add(at+"p50", q.p50, "ms", nil)
	s.report.Add(at+"p99", q.p99, "ms", nil)
	s.report.Add(at+"p99.9", q.p999, "ms", nil)
}

func (s *session) drawCurves(curves ...*curve) {
	plot := report.Plot{Name: "latency", Title: "Latency in ms at a fixed rate, " + s.name, XLabel: "requests a second", Logarithmic: true}
	for _, c := range curves {
		plot.Lines = append(plot.Lines, report.Line{Name: c.name + " p99.9", Points: c.p999},
			report.Line{Name: c.name + " p99", Points: c.p99}, report.Line{Name: c.name + " p50", Points: c.p50})
	}
	s.report.Draw(plot)
}

func (s *session) latency(ctx context.Context) error {
	if err := s.warm(ctx); err != nil {
		return err
	}
	return s.counting(ctx, func(sent *count) error {
		if s.local == nil {
			return s.remoteLatency(ctx, sent)
		}
		return s.localLatency(ctx, sent)
	})
}

func (s *session) localLatency(ctx context.Context, sent *count) error {
	const judgedAt, keptUp = 0.5, 0.9
	fullLoad := s.baseline("floor", s.floor)
	if err := race(ctx, s.Rounds, fullLoad); err != nil {
		return err
	}
	top := fullLoad.topRate()
	s.report.Add("the floor's top rate, with its core full", top, "requests/s", nil)
	floorCurve, edgeCurve := &curve{name: "floor"}, &curve{name: "Waypost"}
	for _, share := range []float64{0.05, 0.25, judgedAt, 0.75, 1} {
		rounds := 1
		if share == judgedAt {
			rounds = s.Rounds
		}
		floor, edge, err := s.paceBoth(ctx, share*top, rounds, sent)
		if err != nil {
			return err
		}
		s.extend(floorCurve, share*top, floor)
		s.extend(edgeCurve, share*top, edge)
		if share == judgedAt {
			s.judgeLatency(floor, edge, floor.perSecond >= keptUp*share*top)
		}
		if edge.perSecond < keptUp*share*top {
			s.report.Note("Offered %s requests a second, Waypost answered %s and the floor %s: the server or the generator is saturated.",
				report.Number(share*top), report.Number(edge.perSecond), report.Number(floor.perSecond))
			if share >= judgedAt {
				break
			}
		}
	}
	s.drawCurves(edgeCurve, floorCurve)
	return nil
}

// paceBoth gives the floor and the edge the same rate, in turns.
func (s *session) paceBoth(ctx context.Context, rate float64, rounds int, sent *count) (floor, edge quantiles, err error) {
	measured := map[string][]quantiles{}
	for range rounds {
		for _, base := range []string{s.floor.URL, s.api.URL} {
			paced, err := load.Pace(ctx, base, &s.visits, rate, s.Duration)
			if err != nil {
				return floor, edge, err
			}
			q := quantilesOf(paced.Took)
			q.late, q.perSecond = milliseconds(paced.Late.Quantile(0.99)), float64(len(paced.Took))/paced.Elapsed.Seconds()
			measured[base] = append(measured[base], q)
			if base == s.api.URL {
				sent.addExactly(len(paced.Took))
			}
		}
		if err := s.local.AwaitShipped(ctx); err != nil {
			return floor, edge, err
		}
	}
	return medianQuantiles(measured[s.floor.URL]), medianQuantiles(measured[s.api.URL]), nil
}

func (s *session) judgeLatency(floor, edge quantiles, floorKeptUp bool) {
	target := report.AtMost(2)
	if !floorKeptUp {
		target = nil
		s.report.Note("The generator could not keep up half the floor's top rate, so the target cannot be judged.")
	}
	s.report.Add("p99 at half the floor's top rate, against the floor's", edge.p99/floor.p99, "×", target)
	s.report.Note("The generator's own lateness is part of both: its p99 was %s ms for the floor and %s ms for Waypost. What they have in common brings the ratio nearer to 1.",
		report.Number(floor.late), report.Number(edge.late))
}

func (s *session) remoteLatency(ctx context.Context, sent *count) error {
	edge := &curve{name: "Waypost"}
	for _, rate := range []int{s.Rate / 10, s.Rate / 4, s.Rate / 2, s.Rate} {
		took, err := load.Attack(ctx, s.api.URL, []load.Share{{Script: &s.visits, Weight: 1}}, rate, s.Duration)
		if err != nil {
			return err
		}
		sent.addExactly(len(took[0]))
		s.extend(edge, float64(rate), quantilesOf(took[0]))
	}
	s.drawCurves(edge)
	return nil
}
