package storetest

import (
	"fmt"
	"testing"

	"waypost/shared/secret"
	"waypost/shared/store"
)

func missesAddUp(t *testing.T, l store.Live) {
	ctx, list, other := t.Context(), secret.NewID(), secret.NewID()
	must(t, l.Misses.Add(ctx, list, []store.Miss{{Key: "a", Visits: 2}, {Key: "b/ü", Visits: 3}, {Key: "c", Visits: 3}}))
	must(t, l.Misses.Add(ctx, other, []store.Miss{{Key: "a", Visits: 9}}))
	must(t, l.Misses.Add(ctx, list, []store.Miss{{Key: "a", Visits: 2}}))
	result(l.Misses.Top(ctx, list, 2)).is(t, []store.Miss{{Key: "a", Visits: 4}, {Key: "c", Visits: 3}})

	for round := range 4 {
		flood := make([]store.Miss, store.MissesKept)
		for i := range flood {
			flood[i] = store.Miss{Key: fmt.Sprint(round, "-", i), Visits: 2}
		}
		must(t, l.Misses.Add(ctx, list, flood))
	}
	for range 5 {
		must(t, l.Misses.Add(ctx, list, []store.Miss{{Key: "late", Visits: 1}}))
	}
	after := result(l.Misses.Top(ctx, list, 5*store.MissesKept)).ok(t)
	wantSame(t, after[:2], []store.Miss{{Key: "late", Visits: 5}, {Key: "a", Visits: 4}})
	if len(after) > 3*store.MissesKept {
		t.Errorf("after a flood the list has %d keys", len(after))
	}

	must(t, l.Misses.Clear(ctx, list))
	wantSame(t, len(result(l.Misses.Top(ctx, list, 1)).ok(t)), 0)
	result(l.Misses.Top(ctx, other, 5)).is(t, []store.Miss{{Key: "a", Visits: 9}})
}
