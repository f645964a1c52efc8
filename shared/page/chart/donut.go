package chart

import "waypost/shared/i18n"

// Donut is the data of the template "donut".
type Donut struct {
	Slices []Slice
	Total  int64
	// Unit is the word below the total, unless UnitText gives a translated one.
	Unit     string
	UnitText i18n.Message
}

// Slice is an arc of a circle whose circumference is 100.
type Slice struct {
	Item
	Start, Length float64
	Share         string
	Tone          int
}

// NewDonut divides a ring among items. An item at zero keeps its place in the legend.
func NewDonut(items []Item, unit string) Donut {
	d := Donut{Unit: unit, Slices: make([]Slice, len(items))}
	for _, item := range items {
		d.Total += item.Value
	}
	var before int64
	for i, item := range items {
		d.Slices[i] = Slice{
			Item: item, Tone: i % tones, Share: share(item.Value, d.Total),
			Start: percent(before, d.Total), Length: percent(item.Value, d.Total),
		}
		before += item.Value
	}
	return d
}
