package chart

// Bars is the data of the template "bars".
type Bars struct {
	Rows []Bar
	// Results selects the large form that polls use.
	Results bool
}

// Bar is an item with its length, in percent of the chart's width.
type Bar struct {
	Item
	Width float64
	Share string
	Tone  int
}

// Ranked lays out compact bars, of which the longest fills the width. Shares are of whole.
func Ranked(items []Item, whole int64) Bars {
	var longest int64
	for _, item := range items {
		longest = max(longest, item.Value)
	}
	return Bars{Rows: rows(items, whole, longest)}
}

// Results lays out a poll's bars in the order given, in the colours of its Donut. Lengths and shares are of whole.
func Results(items []Item, whole int64) Bars {
	return Bars{Rows: rows(items, whole, whole), Results: true}
}

func rows(items []Item, whole, fullWidth int64) []Bar {
	bars := make([]Bar, len(items))
	for i, item := range items {
		bars[i] = Bar{Item: item, Width: percent(item.Value, fullWidth), Share: share(item.Value, whole), Tone: i % tones}
	}
	return bars
}
