package storetest

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"waypost/shared/store"
)

// Run holds the catalog and the live store to their contracts.
func Run(t *testing.T, s store.Stores) {
	t.Run("catalog", func(t *testing.T) { Catalog(t, s.Catalog) })
	t.Run("live", func(t *testing.T) { Live(t, s.Live) })
	t.Run("tallies", func(t *testing.T) { Tallies(t, s.Tallies) })
}

// behaviour is one promise of a store of type S.
type behaviour[S any] struct {
	name  string
	check func(*testing.T, S)
}

// checkAll runs the checks on one store, in which each makes up names of its own.
func checkAll[S any](t *testing.T, s S, behaviours []behaviour[S]) {
	for _, b := range behaviours {
		t.Run(b.name, func(t *testing.T) { b.check(t, s) })
	}
}

// outcome is what a call returned.
type outcome[T any] struct {
	value T
	err   error
}

func result[T any](value T, err error) outcome[T] { return outcome[T]{value, err} }

func (o outcome[T]) ok(t testing.TB) T {
	t.Helper()
	must(t, o.err)
	return o.value
}

func (o outcome[T]) is(t testing.TB, want T) {
	t.Helper()
	wantSame(t, o.ok(t), want)
}

func wantSame[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("(-want +got)\n%s", diff)
	}
}

func wantError(t testing.TB, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got the error %v, want %v", got, want)
	}
}

// winners runs n tries at once and counts those that succeed. The others must fail with lost.
func winners(t *testing.T, n int, lost error, try func(i int) error) (won int) {
	t.Helper()
	errs := make([]error, n)
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { errs[i] = try(i) })
	}
	all.Wait()
	for _, err := range errs {
		if err == nil {
			won++
		} else {
			wantError(t, err, lost)
		}
	}
	return won
}

// Await fails the test unless the condition comes true within a minute.
func Await(t testing.TB, what string, condition func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for !condition() {
		select {
		case <-ctx.Done():
			t.Fatalf("gave up waiting until %s", what)
		case <-time.After(10 * time.Millisecond):
		}
	}
}
