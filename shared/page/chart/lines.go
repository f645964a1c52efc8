package chart

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Unit is what the values of lines are in, which decides the steps and labels of their axis.
type Unit int

// The units.
const (
	Count Unit = iota
	Amount
	Percent
)

// Line is one quantity over time.
type Line struct {
	// Class gives the colour: "main", "before", or Tone(n).
	Class string
	// Values has one for each moment. Further ones are ignored, and with fewer the line ends early.
	Values []float64
	// First is the index of the first value that is drawn.
	First int
	// Finished says that the last value is whole, even if the last moment is still running.
	Finished bool
}

// Tone returns the class of the palette's nth colour, counted from 0.
func Tone(n int) string { return fmt.Sprintf("tone-%d", n%tones) }

// Moment is one interval, with what is shown while it is pointed at or has the focus.
type Moment struct {
	// Label is for the axis, and Title for the readings.
	Label, Title string
	Readings     []Reading
	// Running marks a last interval that is not over, so that its lower value does not read as a fall.
	Running bool
}

// Reading is one number of a moment. Class is that of its line, if it has one.
type Reading struct{ Class, Label, Text string }

// Lines is the data of the template "line-chart". Positions are percentages of the plot, from its top left.
type Lines struct {
	Title       string
	Grid, Dates []Tick
	Paths       []Path
	Stops       []Stop
}

// Path is a line as SVG points. Running is its last step while that is not over.
type Path struct{ Class, Finished, Running, Area string }

// Stop is a moment with a dot on each line.
type Stop struct {
	Moment
	Dots []Dot
	// Late says that it is in the right half, so its readings open to the left.
	Late bool
}

// Dot is where a line crosses a moment.
type Dot struct {
	Class string
	Y     float64
}

// NewLines lays out lines over evenly spaced moments. The first line is drawn on top.
func NewLines(title string, unit Unit, moments []Moment, lines []Line) Lines {
	var low, high float64
	for _, line := range lines {
		for _, value := range line.Values[:min(len(line.Values), len(moments))] {
			low, high = min(low, value), max(high, value)
		}
	}
	scale := newScale(low, high, unit)
	chart := Lines{Title: title, Grid: scale.grid(), Stops: make([]Stop, len(moments))}
	gaps := max(len(moments)-1, 1)
	every := (gaps + maxDates - 2) / (maxDates - 1)
	x := func(i int) float64 { return percent(int64(i), int64(gaps)) }
	for i, moment := range moments {
		chart.Stops[i] = Stop{Moment: moment, Late: x(i) > 50}
		if i%every == 0 {
			chart.Dates = append(chart.Dates, Tick{At: x(i), Label: moment.Label, Anchor: anchor(x(i), 5), Minor: i/every%3 != 0})
		}
	}
	for _, line := range slices.Backward(lines) {
		var corners []string
		end := min(len(line.Values), len(moments)) - 1
		for i := line.First; i <= end; i++ {
			y := scale.y(line.Values[i])
			corners = append(corners, fmt.Sprintf("%g,%g", x(i), y))
			chart.Stops[i].Dots = append(chart.Stops[i].Dots, Dot{line.Class, y})
		}
		last := len(corners) - 1
		if last < 1 {
			continue
		}
		path := Path{Class: line.Class, Finished: strings.Join(corners, " ")}
		if line.Class == "main" {
			path.Area = fmt.Sprintf("%[2]g,%[1]g %[3]s %[4]g,%[1]g", scale.y(0), x(line.First), path.Finished, x(end))
		}
		if moments[end].Running && !line.Finished {
			path.Finished, path.Running = strings.Join(corners[:last], " "), strings.Join(corners[last-1:], " ")
		}
		chart.Paths = append(chart.Paths, path)
	}
	return chart
}

// scale is a vertical axis of gridSteps round steps, of which below are under zero.
type scale struct {
	step, below float64
	unit        Unit
}

func newScale(low, high float64, unit Unit) scale {
	exponent := 0
	if unit != Count && high > low {
		exponent = -2
	}
	// The last exponent is reached only by values that are not numbers.
	for ; exponent < 308; exponent++ {
		for _, factor := range []float64{1, 2, 3, 5} {
			s := scale{step: factor * math.Pow10(exponent), unit: unit}
			if s.below = math.Ceil(-low / s.step); (gridSteps-s.below)*s.step >= high {
				return s
			}
		}
	}
	return scale{step: 1, unit: unit}
}

func (s scale) y(value float64) float64 { return round(100 - 100*(value/s.step+s.below)/gridSteps) }

func (s scale) grid() []Tick {
	ticks := make([]Tick, gridSteps+1)
	for i := range ticks {
		value := (float64(i) - s.below) * s.step
		ticks[i] = Tick{At: s.y(value), Label: abbreviate(value)}
		if s.unit == Percent {
			ticks[i].Label += "%"
		}
	}
	return ticks
}
