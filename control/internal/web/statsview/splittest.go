package statsview

import (
	"math"

	"waypost/shared/splittest"
)

// Variant is a row of a split test. From, At and To are its interval and rate, in percent of the widest one's end.
type Variant struct {
	splittest.Score
	Winner             bool
	RateText, Interval string
	From, At, To       float64
}

// Variants lays out the rows of a split test on one scale, so that intervals which overlap are seen to.
func Variants(result splittest.Result) []Variant {
	end := 0.01
	for _, v := range result.Variants {
		if v.Clicks > 0 {
			end = max(end, v.High)
		}
	}
	place := func(rate float64) float64 { return math.Round(1000*rate/end) / 10 }
	rows := make([]Variant, len(result.Variants))
	for i, v := range result.Variants {
		rows[i] = Variant{
			Score: v, Winner: v.Number == result.Winner,
			RateText: percentage(100 * v.Rate), Interval: percentage(100*v.Low) + " to " + percentage(100*v.High),
			From: place(v.Low), At: place(v.Rate), To: place(v.High),
		}
	}
	return rows
}
