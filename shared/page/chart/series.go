package chart

import (
	"fmt"
	"math"
	"strings"
)

const (
	gridSteps = 4
	maxDates  = 7
)

// Point is one interval of a series.
type Point struct {
	Label            string
	Clicks, Visitors int64
	// Running marks a last interval that is not over, so that its lower count does not read as a fall.
	Running bool
}

// Series is the data of the template "series". Positions are percentages of the plot, from its top left.
type Series struct {
	// The line of clicks is FinishedPath and then RunningPath, which may be empty.
	ClicksPath, FinishedPath, RunningPath, VisitorsPath string
	Grid, Dates                                         []Tick
	Spots                                               []Spot
}

// Tick is a label on an axis.
type Tick struct {
	At            float64
	Label, Anchor string
	// Minor labels are hidden on a narrow screen.
	Minor bool
}

// Spot is the strip of the plot that shows a point's numbers under the pointer.
type Spot struct {
	Point
	X, Y, Left, Width float64
	Anchor            string
}

// NewSeries lays out clicks and visitors over evenly spaced points.
func NewSeries(points []Point) Series {
	var peak int64
	for _, p := range points {
		peak = max(peak, p.Clicks, p.Visitors)
	}
	step := gridStep(peak)
	top := step * gridSteps

	var s Series
	for i := range int64(gridSteps + 1) {
		s.Grid = append(s.Grid, Tick{At: 100 - percent(i, gridSteps), Label: abbreviate(float64(i * step))})
	}
	var clicks, visitors strings.Builder
	gaps := max(len(points)-1, 1)
	width := 100 / float64(gaps)
	every := (gaps + maxDates - 2) / (maxDates - 1)
	for i, p := range points {
		x, y := round(float64(i)*width), round(100-percent(p.Clicks, top))
		fmt.Fprintf(&clicks, " %g,%g", x, y)
		fmt.Fprintf(&visitors, " %g,%g", x, round(100-percent(p.Visitors, top)))
		left, right := max(x-width/2, 0), min(x+width/2, 100)
		s.Spots = append(s.Spots, Spot{Point: p, X: x, Y: y, Left: round(left), Width: round(right - left), Anchor: anchor(x, 40)})
		if i%every == 0 {
			s.Dates = append(s.Dates, Tick{At: x, Label: p.Label, Anchor: anchor(x, 5), Minor: i/every%3 != 0})
		}
	}
	s.ClicksPath, s.VisitorsPath = clicks.String(), visitors.String()
	s.FinishedPath = s.ClicksPath
	if last := len(points) - 1; last > 0 && points[last].Running {
		corners := strings.Fields(s.ClicksPath)
		s.FinishedPath, s.RunningPath = strings.Join(corners[:last], " "), strings.Join(corners[last-1:], " ")
	}
	return s
}

// gridStep returns the smallest round step with which the grid reaches peak.
func gridStep(peak int64) int64 {
	for scale := int64(1); ; scale *= 10 {
		for _, factor := range []int64{1, 2, 3, 5} {
			if factor*scale*gridSteps >= peak {
				return factor * scale
			}
		}
	}
}

// anchor aligns text that is within margin of a side so that it stays inside the plot.
func anchor(x, margin float64) string {
	switch {
	case x < margin:
		return "start"
	case x > 100-margin:
		return "end"
	}
	return "middle"
}

func abbreviate(n float64) string {
	for _, large := range []struct {
		size   float64
		suffix string
	}{{1e9, "B"}, {1e6, "M"}, {1e3, "k"}} {
		if math.Abs(n) >= large.size {
			return fmt.Sprintf("%g%s", round(n/large.size), large.suffix)
		}
	}
	return fmt.Sprintf("%g", round(n))
}
