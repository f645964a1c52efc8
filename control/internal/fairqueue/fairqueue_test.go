package fairqueue

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"waypost/shared/fault"
)

func TestOwnersTakeTurnsAndNoWaitIsEndless(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, start := New(2, 25*time.Second), time.Now()
		owners := []string{"a", "a", "a", "a", "b", "c"}
		started := make([]time.Duration, len(owners))
		for i, owner := range owners {
			go func() {
				if err := q.Do(context.Background(), owner, func() error {
					started[i] = time.Since(start) / time.Second
					time.Sleep(10*time.Second + time.Duration(i)*time.Millisecond)
					return nil
				}); fault.Is(err, fault.Unavailable) {
					started[i] = -1
				}
			}()
			synctest.Wait()
		}
		time.Sleep(time.Minute)
		synctest.Wait()
		// b starts at once beside four of a's tasks, c gets the first free place, and a's fourth gives up.
		if want := []time.Duration{0, 10, 20, -1, 0, 10}; !slices.Equal(started, want) || len(q.lanes) != 0 {
			t.Errorf("started at seconds %d, want %d; %d lanes are left", started, want, len(q.lanes))
		}
	})
}
