package transfer

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"waypost/shared/click"
)

func TestClicksAreSortedByTimeAndOtherwiseKeepTheirOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{0, 5, runLength, 2*runLength + 7} {
		var s sorter
		var want, got []oldClick
		for i := range count {
			c := oldClick{Click: click.Click{UnixMilli: random.Int64N(100), Bot: i%2 == 0, Referrer: []string{"", "t.co", ""}[i%3]}, Source: i}
			if want = append(want, c); s.add(c) != nil || len(s.clicks) >= runLength {
				t.Fatalf("%d clicks are in memory", len(s.clicks))
			}
		}
		slices.SortStableFunc(want, func(a, b oldClick) int { return cmp.Compare(a.Click.UnixMilli, b.Click.UnixMilli) })
		if err := s.each(func(c *oldClick) error { got = append(got, *c); return nil }); err != nil || !slices.Equal(got, want) {
			t.Errorf("%d clicks come back as %d, or in another order: %v", count, len(got), err)
		}
		s.close()
	}
}
