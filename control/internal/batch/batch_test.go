package batch

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"waypost/shared/fault"
)

// doubler doubles numbers. Each batch waits to be told how it ends.
type doubler struct {
	*Group[int, int]
	batches chan []int
	end     chan error
}

type answer struct {
	output int
	err    error
}

var errPanic = errors.New("panic")

func newDoubler() doubler {
	d := doubler{batches: make(chan []int, 10), end: make(chan error)}
	d.Group = NewGroup(func(ctx context.Context, inputs []int) (outputs []int, _ error) {
		d.batches <- inputs
		err := <-d.end
		if errors.Is(err, errPanic) {
			panic(err)
		}
		for _, n := range inputs {
			outputs = append(outputs, 2*n)
		}
		return outputs, errors.Join(err, ctx.Err())
	})
	return d
}

// call returns once the call is waiting.
func (d doubler) call(ctx context.Context, key string, n int) <-chan answer {
	answered := make(chan answer, 1)
	go func() {
		a := answer{err: errPanic}
		defer func() { _ = recover(); answered <- a }()
		a.output, a.err = d.Do(ctx, key, n)
	}()
	synctest.Wait()
	return answered
}

func (d doubler) expectRunning(t *testing.T, want ...int) {
	t.Helper()
	synctest.Wait()
	if len(d.batches) != 1 {
		t.Fatalf("%d batches have started, want one of %v", len(d.batches), want)
	}
	if got := <-d.batches; !slices.Equal(got, want) {
		t.Fatalf("the batch is %v, want %v", got, want)
	}
}

func expect(t *testing.T, answered <-chan answer, output int, err error) {
	t.Helper()
	if got := <-answered; got.output != output || !errors.Is(got.err, err) {
		t.Errorf("got %+v, want %d and %v", got, output, err)
	}
}

func TestCallsThatArriveDuringABatchMakeTheNextAndDoNotShareItsFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, ctx, failure := newDoubler(), t.Context(), errors.New("failure")
		first, second, third := d.call(ctx, "", 1), d.call(ctx, "", 2), d.call(ctx, "", 3)
		d.expectRunning(t, 1)
		d.end <- failure
		d.expectRunning(t, 2, 3)
		d.end <- nil
		expect(t, first, 0, failure)
		expect(t, second, 4, nil)
		expect(t, third, 6, nil)
		if len(d.newest) > 0 {
			t.Error("a finished batch is kept")
		}
	})
}

func TestNeitherAnotherKeyNorASlowBatchHoldsACallUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, ctx := newDoubler(), t.Context()
		d.call(ctx, "a", 1)
		d.expectRunning(t, 1)
		d.call(ctx, "a", 2)
		d.call(ctx, "b", 3)
		d.expectRunning(t, 3)
		time.Sleep(maxWait)
		d.expectRunning(t, 2)
		close(d.end)
	})
}

func TestAFullBatchTakesNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDoubler()
		for range 1 + maxSize + 1 {
			d.call(t.Context(), "", 1)
		}
		for _, size := range []int{1, maxSize, 1} {
			d.expectRunning(t, slices.Repeat([]int{1}, size)...)
			d.end <- nil
		}
	})
}

func TestACanceledCallDoesNotFailTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDoubler()
		leaving, leave := context.WithCancel(t.Context())
		d.call(t.Context(), "", 1)
		d.call(leaving, "", 2)
		left, stayed := d.call(leaving, "", 3), d.call(t.Context(), "", 4)
		leave()
		if got := <-left; !fault.Is(got.err, fault.Unavailable) {
			t.Errorf("the canceled call got %+v", got)
		}
		close(d.end)
		expect(t, stayed, 8, nil)
	})
}

func TestAPanicAnswersTheWholeBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, ctx := newDoubler(), t.Context()
		d.call(ctx, "", 1)
		leader, follower := d.call(ctx, "", 2), d.call(ctx, "", 3)
		d.end <- nil
		d.end <- errPanic
		expect(t, leader, 0, errPanic)
		expect(t, follower, 0, errPanicked)
	})
}
