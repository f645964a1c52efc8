// Package splittest says which of a link's variants converts best, and when it is too early to tell. It does no I/O.
package splittest

import (
	"fmt"
	"math"
	"slices"
)

const (
	// MinClicks for each variant, and MinConverted for all together, come before any verdict.
	MinClicks    = 100
	MinConverted = 20
	// closeEnough is the margin, as a part of the best rate, within which rates that overlap count as the same.
	closeEnough = 0.1
	// z is the 97.5th percentile of the normal distribution, which gives intervals of 95%.
	z = 1.959963984540054
)

// Verdict is what a test has shown so far.
type Verdict string

// The verdicts.
const (
	TooEarly     Verdict = "too_early"
	NoDifference Verdict = "no_clear_winner"
	Decided      Verdict = "winner"
)

// Arm is the counts of one variant.
type Arm struct {
	URL               string
	Clicks, Converted int64
}

// Score is an Arm with its rate.
type Score struct {
	Number    int     `json:"number" doc:"Its place among the link's variants, from 1."`
	URL       string  `json:"url"`
	Clicks    int64   `json:"clicks" doc:"The clicks of people that it got."`
	Converted int64   `json:"converted" doc:"How many of those led to a conversion, or to several."`
	Rate      float64 `json:"rate" doc:"converted / clicks, from 0 to 1."`
	Low       float64 `json:"low" doc:"The lower end of the rate's 95% Wilson interval."`
	High      float64 `json:"high" doc:"The upper end."`
}

// Result is a judged test. Its JSON form is the API's.
type Result struct {
	Verdict  Verdict `json:"verdict" enum:"too_early,no_clear_winner,winner"`
	Winner   int     `json:"winner,omitempty" doc:"The number of the winning variant, if there is one."`
	Summary  string  `json:"summary" doc:"The verdict in words."`
	Variants []Score `json:"variants" nullable:"false"`
}

// Judge names a winner once its interval lies above all the others. That is stricter
// than a test of the difference at 5%, because owners look again and again.
func Judge(arms []Arm) Result {
	r := Result{Verdict: TooEarly, Variants: make([]Score, len(arms))}
	if len(arms) < 2 {
		r.Variants, r.Summary = []Score{}, "A split test takes at least two variants."
		return r
	}
	var best Score
	var converted int64
	for i, arm := range arms {
		v := measure(i+1, arm)
		if r.Variants[i], converted = v, converted+v.Converted; i == 0 || v.Rate > best.Rate {
			best = v
		}
	}
	contenders := slices.DeleteFunc(slices.Clone(r.Variants), func(v Score) bool { return v.High < best.Low })
	switch {
	case slices.ContainsFunc(arms, func(a Arm) bool { return a.Clicks < MinClicks }):
		r.Summary = fmt.Sprintf("It is too early to tell: each variant needs at least %d clicks.", MinClicks)
	case converted < MinConverted:
		r.Summary = fmt.Sprintf("It is too early to tell: the test needs at least %d clicks that converted.", MinConverted)
	case len(contenders) == 1:
		r.Verdict, r.Winner = Decided, best.Number
		r.Summary = fmt.Sprintf("Variant %d converts best, by more than chance would explain.", best.Number)
	case slices.ContainsFunc(contenders, func(v Score) bool { return (v.High-v.Low)/2 > closeEnough*best.Rate }):
		r.Summary = "It is too early to tell: the difference so far could be chance."
	default:
		r.Verdict, r.Summary = NoDifference, "There is no clear winner: the best variants convert about equally well."
	}
	return r
}

// measure caps the converted clicks, since a conversion can be counted before its click is, or outlast it.
func measure(number int, arm Arm) Score {
	v := Score{Number: number, URL: arm.URL, Clicks: arm.Clicks, Converted: min(arm.Converted, arm.Clicks), High: 1}
	if v.Clicks == 0 {
		return v
	}
	n := float64(v.Clicks)
	v.Rate = float64(v.Converted) / n
	centre := (v.Rate + z*z/(2*n)) / (1 + z*z/n)
	margin := z * math.Sqrt(v.Rate*(1-v.Rate)/n+z*z/(4*n*n)) / (1 + z*z/n)
	// Rounding must not move an end past the rate, or out of 0 to 1.
	v.Low, v.High = min(max(centre-margin, 0), v.Rate), max(min(centre+margin, 1), v.Rate)
	return v
}
