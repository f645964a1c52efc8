package click

import (
	"cmp"
	"slices"
	"strings"
)

// ConversionScan passes conversions to visit, which does not keep them. They come in the order of their clicks' times.
type ConversionScan func(visit func(*Conversion)) error

// AddConversions counts the conversions that a query keeps into statistics that have all their clicks.
// It does not check a conversion's workspace, nor the query's Link. Rankings keep their order and gain no name.
func (s *Stats) AddConversions(q *Query, scan ConversionScan) error {
	n := outcomeCounter{stats: s, starts: q.Starts(), groups: q.GroupsByLink(), events: map[string]*Outcome{}, seen: map[string]bool{}}
	for _, d := range Dimensions() {
		ranks, byName := s.Ranking(d), map[string]*Outcome{}
		for i := range ranks {
			byName[ranks[i].Name] = &ranks[i].Outcome
		}
		n.ranks = append(n.ranks, byName)
	}
	links := q.LinkSet()
	err := scan(func(c *Conversion) {
		if q.Keeps(&c.Click) && (links == nil || links[c.Click.Link]) && (q.Event == "" || q.Event == c.Event) {
			n.add(c)
		}
	})
	n.finish()
	return err
}

// outcomeCounter sums values in whole units until it finishes.
type outcomeCounter struct {
	stats  *Stats
	starts []int64
	groups map[string][]int
	// ranks has the outcome of each ranked name, for each of Dimensions.
	ranks  []map[string]*Outcome
	events map[string]*Outcome

	// counted lists the outcomes that have a conversion.
	counted []*Outcome
	// seen has the ids of the converted clicks of the millisecond at.
	at     int64
	seen   map[string]bool
	values []string
}

func (n *outcomeCounter) add(c *Conversion) {
	one := Outcome{Conversions: 1, Value: unitsOf(c.Value)}
	if c.Click.UnixMilli != n.at {
		n.at = c.Click.UnixMilli
		clear(n.seen)
	}
	if !n.seen[c.ClickID] {
		one.Converted, n.seen[c.ClickID] = 1, true
	}
	after, _ := slices.BinarySearch(n.starts, c.Click.UnixMilli+1)
	n.addTo(&n.stats.Outcome, one)
	n.addTo(&n.stats.Series[after-1].Outcome, one)
	for _, i := range n.groups[c.Click.Link] {
		n.addTo(&n.stats.Groups[i].Outcome, one)
		n.addTo(&n.stats.Groups[i].Series[after-1].Outcome, one)
	}
	n.values = c.Click.AppendValues(n.values[:0])
	for dimension, name := range n.values {
		if ranked := n.ranks[dimension][name]; ranked != nil {
			n.addTo(ranked, one)
		}
	}
	if n.events[c.Event] == nil {
		n.events[c.Event] = &Outcome{}
	}
	one.Converted = 1 // a click has each event once
	n.addTo(n.events[c.Event], one)
}

func (n *outcomeCounter) addTo(sum *Outcome, one Outcome) {
	if sum.Conversions == 0 {
		n.counted = append(n.counted, sum)
	}
	sum.Conversions += one.Conversions
	sum.Converted += one.Converted
	sum.Value += one.Value
}

func (n *outcomeCounter) finish() {
	for _, sum := range n.counted {
		sum.Value /= unitsPerValue
	}
	events := make([]EventRank, 0, len(n.events))
	for name, sum := range n.events {
		events = append(events, EventRank{name, *sum})
	}
	slices.SortFunc(events, func(a, b EventRank) int {
		return cmp.Or(cmp.Compare(b.Conversions, a.Conversions), strings.Compare(a.Name, b.Name))
	})
	n.stats.Events = events[:min(len(events), MaxRanks)]
}
