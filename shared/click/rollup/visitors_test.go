package rollup

import (
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"waypost/shared/click"
)

func TestVisitorsThatDoNotFitInMemoryAreCountedExactlyInMorePasses(t *testing.T) {
	const limit, people = 64, 1000
	random := rand.New(rand.NewPCG(1, 2))
	var clicks []click.Click
	for range people {
		visitor := random.Uint64()
		for range 1 + random.IntN(6) {
			clicks = append(clicks, click.Click{Visitor: visitor, UnixMilli: random.Int64N(4 * 60_000)})
		}
	}
	random.Shuffle(len(clicks), func(i, j int) { clicks[i], clicks[j] = clicks[j], clicks[i] })
	count := func(limit int) (stats click.Stats, held int) {
		counter := NewCounter(click.Query{From: time.UnixMilli(0), To: time.UnixMilli(4 * 60_000), Interval: click.Minute, Zone: time.UTC})
		counter.visitors.limit = limit
		if err := counter.AddClicks(func(add func(*click.Click)) error {
			for i := range clicks {
				add(&clicks[i])
				held = max(held, len(counter.visitors.visits))
			}
			return nil
		}); err != nil {
			t.Fatal(err)
		}
		return counter.Stats(), held
	}
	want, _ := count(visitsInMemory)
	got, held := count(limit)
	if held > limit || got.Visitors != people || !reflect.DeepEqual(got, want) {
		t.Errorf("holding %d visits, counted %d visitors and %v; want %d and %v", held, got.Visitors, got.Series, people, want.Series)
	}
}
