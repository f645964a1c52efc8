// Package chart lays out ranked bars, donuts and time series. Its templates "bars", "donut", "series"
// and "line-chart" draw them as SVG, with every label escaped like any other text of a page.
package chart

import (
	"embed"
	"io/fs"
	"math"
	"strconv"
)

//go:embed *.html
var templates embed.FS

// Templates returns the files that define the templates.
func Templates() fs.FS { return templates }

// tones is the number of colours in the stylesheet's palette.
const tones = 10

// Item is one labelled quantity.
type Item struct {
	Label string
	Value int64
	// URL, if set, makes the label of a bar a link.
	URL string
}

// percent returns part as a percentage of whole, to two decimals, and zero for an empty whole.
func percent(part, whole int64) float64 {
	if whole <= 0 {
		return 0
	}
	return round(100 * float64(part) / float64(whole))
}

func round(x float64) float64 { return math.Round(x*100) / 100 }

// share formats a percentage so that a non-zero part never shows as zero.
func share(part, whole int64) string {
	if part > 0 && part*200 < whole {
		return "<1%"
	}
	return strconv.Itoa(int(math.Round(percent(part, whole)))) + "%"
}
