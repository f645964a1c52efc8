package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

const (
	chartHeight = 8
	barWidth    = 24
	labelWidth  = 32
)

// Bar is a named number.
type Bar struct {
	Label string
	Value int64
}

// Bars draws each value as a bar, with its share of total.
func Bars(bars []Bar, total int64) string {
	var labels, values int
	var most int64
	for _, b := range bars {
		labels = min(max(labels, uniseg.StringWidth(Safe(b.Label))), labelWidth)
		values, most = max(values, len(Count(b.Value))), max(most, b.Value)
	}
	var out strings.Builder
	for _, b := range bars {
		length := eighths(b.Value, most, barWidth)
		bar := strings.Repeat("█", length/8) + string([]rune(" ▏▎▍▌▋▊▉")[length%8])
		line := fmt.Sprintf("  %s  %*s  %3.0f%%  %s", fit(Safe(b.Label), labels), values, Count(b.Value), 100*float64(b.Value)/float64(max(total, 1)), bar)
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return out.String()
}

// Series draws values as columns within width, over the labels of the first and the last.
// Where they do not fit, neighbours are added up, and a last line says how many.
func Series(points []Bar, width int) string {
	if len(points) == 0 {
		return ""
	}
	room := max(width-14, 10) // the axis takes the rest
	together := (len(points) + room - 1) / room
	var sums []int64
	for group := range slices.Chunk(points, together) {
		var sum int64
		for _, p := range group {
			sum += p.Value
		}
		sums = append(sums, sum)
	}
	most, thickness := slices.Max(sums), min(room/len(sums), 3)
	margin, length := len(Count(most))+2, thickness*len(sums)

	var out strings.Builder
	for row := chartHeight - 1; row >= 0; row-- {
		line := strings.Repeat(" ", margin) + " │"
		if row == chartHeight-1 {
			line = fmt.Sprintf("%*s ┤", margin, Count(most))
		}
		for _, sum := range sums {
			filled := min(max(eighths(sum, most, chartHeight)-8*row, 0), 8)
			line += strings.Repeat(string([]rune(" ▁▂▃▄▅▆▇█")[filled]), thickness)
		}
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	first, last := points[0].Label, points[len(points)-1].Label
	fmt.Fprintf(&out, "%*d └%s\n%*s%s %*s\n", margin, 0, strings.Repeat("─", length), margin+2, "", first, max(length-len(first)-1, 0), last)
	if together > 1 {
		fmt.Fprintf(&out, "%*sEach column adds up %d intervals.\n", margin+2, "", together)
	}
	return out.String()
}

// eighths scales value so that most fills the cells. What is not zero stays visible.
func eighths(value, most int64, cells int) int {
	if value <= 0 {
		return 0
	}
	return max(int(float64(value)/float64(most)*float64(8*cells)), 1)
}
