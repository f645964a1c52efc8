package chart_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"waypost/shared/page/chart"
)

func TestLinesStayInsideTheirPlot(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		moments := make([]chart.Moment, rapid.IntRange(0, 40).Draw(t, "moments"))
		values := rapid.SliceOfN(rapid.Float64Range(-1e15, 1e15), 0, 42)
		lines := []chart.Line{{Values: values.Draw(t, "first")}, {Values: values.Draw(t, "second")}}
		drawn := chart.NewLines("", chart.Unit(rapid.IntRange(0, 2).Draw(t, "unit")), moments, lines)
		if len(drawn.Stops) != len(moments) || len(drawn.Dates) > 7 {
			t.Fatalf("%d stops and %d dates for %d moments", len(drawn.Stops), len(drawn.Dates), len(moments))
		}
		for _, stop := range drawn.Stops {
			if slices.ContainsFunc(stop.Dots, func(dot chart.Dot) bool { return !(dot.Y >= 0 && dot.Y <= 100) }) {
				t.Fatalf("outside the plot: %+v", stop)
			}
		}
	})
}

func TestOnlyAnUnfinishedLineEndsInARunningStep(t *testing.T) {
	drawn := chart.NewLines("", chart.Percent, []chart.Moment{{}, {}, {Running: true}}, []chart.Line{
		{Class: "main", Values: []float64{0.4, 0.4, 0.1}}, {Class: "before", Values: []float64{0, 0.2, 0.2, 9}, Finished: true},
	})
	want := []chart.Path{
		{Class: "before", Finished: "0,100 50,50 100,50"},
		{Class: "main", Finished: "0,0 50,0", Running: "50,0 100,75", Area: "0,100 0,0 50,0 100,75 100,100"},
	}
	if !slices.Equal(drawn.Paths, want) || drawn.Grid[3].Label != "0.3%" {
		t.Errorf("got %+v on %+v", drawn.Paths, drawn.Grid)
	}
}
