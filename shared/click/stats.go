package click

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// The lengths of rankings. That of countries has room for them all, which a map needs.
const (
	MaxRanks     = 100
	MaxCountries = 300
)

// Stats answers a Query. Its JSON form is the API's, and none of its lists is nil but Groups.
type Stats struct {
	// Clicks counts every redirect, Bots those that were not people, and Visitors each person once per UTC day.
	Clicks   int64 `json:"clicks"`
	Bots     int64 `json:"bots"`
	Visitors int64 `json:"visitors"`
	Outcome
	Series []Point `json:"series"`

	Browsers  []Rank `json:"browsers"`
	Systems   []Rank `json:"systems"`
	Devices   []Rank `json:"devices"`
	Countries []Rank `json:"countries"`
	Cities    []Rank `json:"cities"`
	Referrers []Rank `json:"referrers"`
	Languages []Rank `json:"languages"`
	// Links are named by id, and Rules and Variants by number; clicks that took none are not listed.
	Links    []Rank `json:"links"`
	Rules    []Rank `json:"rules"`
	Variants []Rank `json:"variants"`
	Triggers []Rank `json:"triggers"`
	// Events has the top MaxRanks by conversions.
	Events []EventRank `json:"events"`

	// Groups answers the query's Groups, in their order.
	Groups []Group `json:"groups,omitzero"`
}

// Point is one interval of a series. A person who came in two intervals of a day is a visitor in both.
type Point struct {
	Start    time.Time `json:"start"`
	Clicks   int64     `json:"clicks"`
	Visitors int64     `json:"visitors"`
	Outcome
}

// Rank is how many clicks had one value of a dimension.
type Rank struct {
	Name   string `json:"name"`
	Clicks int64  `json:"clicks"`
	Outcome
}

// NewStats returns the statistics of no clicks, with a point at each of a query's Starts, for a store to fill.
func NewStats(starts []int64) Stats {
	s := Stats{Series: make([]Point, len(starts)), Events: []EventRank{}}
	for i, start := range starts {
		s.Series[i].Start = time.UnixMilli(start).UTC()
	}
	for _, d := range Dimensions() {
		s.SetRanking(d, nil)
	}
	return s
}

// NewStats returns the query's statistics of no clicks, with its series and its groups.
func (q *Query) NewStats() Stats {
	s := NewStats(q.Starts())
	if q.Groups != nil {
		s.Groups = make([]Group, len(q.Groups))
	}
	for i, group := range q.Groups {
		s.Groups[i] = Group{Name: group.Name, Series: slices.Clone(s.Series)}
	}
	return s
}

// Scans returns how many of the clicks came from a QR code.
func (s *Stats) Scans() int64 {
	if i := slices.IndexFunc(s.Triggers, func(r Rank) bool { return r.Name == TriggerQR }); i >= 0 {
		return s.Triggers[i].Clicks
	}
	return 0
}

// Ranking returns the ranking by d.
func (s *Stats) Ranking(d Dimension) []Rank { return *d.declaration().ranking(s) }

// SetRanking keeps the top of ranks, which it reorders: most clicks first, and ties by the bytes of their names.
func (s *Stats) SetRanking(d Dimension, ranks []Rank) {
	if d == Rule || d == Variant {
		ranks = slices.DeleteFunc(ranks, func(r Rank) bool { return r.Name == "0" })
	}
	slices.SortFunc(ranks, func(a, b Rank) int {
		return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), strings.Compare(a.Name, b.Name))
	})
	declared := d.declaration()
	*declared.ranking(s) = append([]Rank{}, ranks[:min(len(ranks), cmp.Or(declared.maxRanks, MaxRanks))]...)
}
