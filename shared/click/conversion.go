package click

import (
	"cmp"
	"math"
)

// MaxValue is the largest value of one conversion.
const MaxValue = 1e9

// unitsPerValue makes values whole numbers, so that their sum does not depend on the order of adding.
const unitsPerValue = 10_000

// Conversion is an event that a destination's site reported for a click. A click has each event at most once.
// It counts at the time of its click, and under the click's dimensions.
type Conversion struct {
	ClickID string  `json:"click_id"`
	Event   string  `json:"event"`
	Value   float64 `json:"value,omitempty"`
	// UnixMilli is when it was reported.
	UnixMilli int64 `json:"at"`
	// Click is what the id says of the click. Its workspace is the one that had the link at the report, and it has no visitor.
	Click Click `json:"click"`
}

// Normalized returns the conversion as a store keeps it: its value rounded, its click without a visitor and with no empty dimension.
func (c Conversion) Normalized() Conversion {
	c.Value, c.Click.Visitor = RoundValue(c.Value), 0
	for _, d := range VisitorDimensions() {
		text := d.Field()(&c.Click)
		*text = cmp.Or(*text, Unknown)
	}
	return c
}

// RoundValue rounds a value to the four decimals that are kept.
func RoundValue(value float64) float64 { return unitsOf(value) / unitsPerValue }

func unitsOf(value float64) float64 { return math.Round(value * unitsPerValue) }

// Outcome sums the conversions of some clicks.
type Outcome struct {
	Conversions int64 `json:"conversions"`
	// Converted counts the clicks that have at least one conversion.
	Converted int64   `json:"converted"`
	Value     float64 `json:"value"`
}

// Rate returns the part of the clicks that converted, from 0 to 1. A conversion can be counted before its click has been shipped.
func (o Outcome) Rate(clicks int64) float64 {
	return float64(min(o.Converted, clicks)) / float64(max(clicks, 1))
}

// EventRank is the conversions of one event.
type EventRank struct {
	Name string `json:"name"`
	Outcome
}
