package report

import (
	"fmt"
	"math"
)

// Plot is a bar chart if it has bars, and otherwise a line chart.
type Plot struct {
	// Name is part of its file's name.
	Name   string `json:"name"`
	Title  string `json:"title"`
	Bars   []Bar  `json:"bars,omitempty"`
	Lines  []Line `json:"lines,omitempty"`
	XLabel string `json:"x_label,omitempty"`
	// Logarithmic applies to the values of lines.
	Logarithmic bool `json:"logarithmic,omitempty"`
}

// Bar is one named value.
type Bar struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

// Line is a named series of points, each an x and a y.
type Line struct {
	Name   string       `json:"name"`
	Points [][2]float64 `json:"points"`
}

// Drawing is a plot laid out in pixels, for the template.
type Drawing struct {
	Title  string
	Height int
	Boxes  []box
	Paths  []path
	Labels []label
}

type box struct {
	X, Y, Width float64
	Colour      string
}

type path struct{ Points, Colour string }

type label struct {
	X, Y         float64
	Text, Anchor string
}

func colour(i int) string {
	colours := []string{"#2563eb", "#d97706", "#059669", "#db2777", "#7c3aed", "#475569"}
	return colours[i%len(colours)]
}

// Drawing lays the plot out, 720 pixels wide.
func (p Plot) Drawing() Drawing {
	if len(p.Bars) == 0 {
		return p.drawLines()
	}
	const left, width, top, pitch = 250, 390, 44, 30
	d := Drawing{Title: p.Title, Height: top + pitch*len(p.Bars) + 6}
	longest := math.SmallestNonzeroFloat64
	for _, bar := range p.Bars {
		longest = max(longest, bar.Value)
	}
	for i, bar := range p.Bars {
		y, length := float64(top+pitch*i), math.Round(width*bar.Value/longest)
		d.Boxes = append(d.Boxes, box{left, y, length, colour(0)})
		d.Labels = append(d.Labels, label{left - 8, y + 14, bar.Name, "end"}, label{left + length + 6, y + 14, Number(bar.Value), "start"})
	}
	return d
}

func (p Plot) drawLines() Drawing {
	const left, right, top, bottom = 70, 530, 50, 290
	d := Drawing{Title: p.Title, Height: bottom + 50, Labels: []label{{(left + right) / 2, bottom + 40, p.XLabel, "middle"}}}
	xMost, yLeast, yMost := 0.0, math.Inf(1), 0.0
	for _, line := range p.Lines {
		for _, point := range line.Points {
			xMost, yLeast, yMost = max(xMost, point[0]), min(yLeast, point[1]), max(yMost, point[1])
		}
	}
	xAxis, yAxis := linearAxis(xMost), linearAxis(yMost)
	if p.Logarithmic {
		yAxis = logarithmicAxis(yLeast, yMost)
	}
	x := func(value float64) float64 { return math.Round(left + (right-left)*xAxis.share(value)) }
	y := func(value float64) float64 { return math.Round(bottom - (bottom-top)*yAxis.share(value)) }
	for _, tick := range xAxis.ticks {
		d.Labels = append(d.Labels, label{x(tick), bottom + 20, Number(tick), "middle"})
	}
	for _, tick := range yAxis.ticks {
		d.Paths = append(d.Paths, path{fmt.Sprint(left, y(tick), right, y(tick)), "#e2e8f0"})
		d.Labels = append(d.Labels, label{left - 8, y(tick) + 4, Number(tick), "end"})
	}
	for i, line := range p.Lines {
		points := ""
		for _, point := range line.Points {
			points += fmt.Sprint(x(point[0]), y(point[1]), " ")
		}
		key := float64(top + 26*i)
		d.Paths = append(d.Paths, path{points, colour(i)})
		d.Boxes = append(d.Boxes, box{right + 24, key, 18, colour(i)})
		d.Labels = append(d.Labels, label{right + 48, key + 14, line.Name, "start"})
	}
	return d
}

// axis has round ticks that cover the values, and says how far along it a value lies.
type axis struct {
	ticks []float64
	share func(float64) float64
}

func linearAxis(most float64) axis {
	most = max(most, 1e-3)
	step := math.Pow(10, math.Floor(math.Log10(most)))
	if most/step < 3 {
		step /= 2
	}
	steps := math.Ceil(most / step)
	a := axis{share: func(value float64) float64 { return value / (steps * step) }}
	for i := range int(steps) + 1 {
		a.ticks = append(a.ticks, float64(i)*step)
	}
	return a
}

func logarithmicAxis(least, most float64) axis {
	log := func(value float64) float64 { return math.Log10(max(value, 1e-3)) }
	low := math.Floor(log(min(least, most)))
	high := max(math.Ceil(log(most)), low+1)
	a := axis{share: func(value float64) float64 { return (log(value) - low) / (high - low) }}
	for power := low; power <= high; power++ {
		a.ticks = append(a.ticks, math.Pow(10, power))
	}
	return a
}
