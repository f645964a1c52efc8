package chart_test

import (
	"testing"

	"pgregory.net/rapid"

	"waypost/shared/page/chart"
)

func TestBarsAreScaledAndLabelled(t *testing.T) {
	items := []chart.Item{{Value: 500}, {Value: 1}, {Value: 0}}
	for name, test := range map[string]struct {
		bar   chart.Bar
		width float64
		share string
	}{
		"the longest ranked bar fills the width": {chart.Ranked(items, 1000).Rows[0], 100, "50%"},
		"a result is as long as its share":       {chart.Results(items, 1000).Rows[0], 50, "50%"},
		"a small share does not read as none":    {chart.Results(items, 1000).Rows[1], 0.1, "<1%"},
		"nothing of nothing is zero":             {chart.Results(items[2:], 0).Rows[0], 0, "0%"},
	} {
		if test.bar.Width != test.width || test.bar.Share != test.share {
			t.Errorf("%s: got %+v", name, test.bar)
		}
	}
}

func TestDonutSlicesFollowEachOther(t *testing.T) {
	last := chart.NewDonut([]chart.Item{{Value: 1}, {Value: 0}, {Value: 3}}, "votes").Slices[2]
	if last.Start != 25 || last.Length != 75 {
		t.Errorf("last slice = %+v, want 75 from 25", last)
	}
}

func TestASeriesStaysInsideItsPlot(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var points []chart.Point
		for _, clicks := range rapid.SliceOfN(rapid.Int64Range(0, 1e12), 0, 100).Draw(t, "clicks") {
			points = append(points, chart.Point{Clicks: clicks})
		}
		series := chart.NewSeries(points)
		if len(series.Spots) != len(points) || len(series.Dates) > 7 {
			t.Fatalf("%d spots and %d dates for %d points", len(series.Spots), len(series.Dates), len(points))
		}
		for _, spot := range series.Spots {
			if min(spot.X, spot.Y) < 0 || max(spot.X, spot.Y) > 100 {
				t.Fatalf("outside the plot: %+v", spot)
			}
		}
	})
}

func TestARunningIntervalHasALineOfItsOwn(t *testing.T) {
	series := chart.NewSeries([]chart.Point{{Clicks: 4}, {Clicks: 4}, {Clicks: 1, Running: true}})
	if series.FinishedPath != "0,0 50,0" || series.RunningPath != "50,0 100,75" {
		t.Errorf("the line is %q and then %q", series.FinishedPath, series.RunningPath)
	}
}
