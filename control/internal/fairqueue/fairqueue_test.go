package fairqueue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"waypost/shared/fault"
)

func TestOwnersTakeTurnsAndNoWaitIsEndless(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, start := New[int](2, 25*time.Second), time.Now()
		owners := []string{"a", "a", "a", "a", "b", "c"}
		started := make([]time.Duration, len(owners))
		for i, owner := range owners {
			go func() {
				if _, err := q.Do(context.Background(), owner, strconv.Itoa(i), func() (int, error) {
					started[i] = time.Since(start) / time.Second
					time.Sleep(10*time.Second + time.Duration(i)*time.Millisecond)
					return i, nil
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

func TestWaitingCallsShareWhatAReadFound(t *testing.T) {
	away, broken := fault.Away(errors.New("no answer")), errors.New("broken")
	// One call arrives each second, named by its owner and key, and a read takes ten seconds.
	for _, c := range []struct {
		name, calls string
		// firstErr is what the first read returns, and firstLeaves says that its caller has left by then.
		firstErr    error
		firstLeaves bool
		want        string
	}{
		{"a value, with the same key and if it is no older than the call", "a/x a/x a/y a/x b/x", nil, false, "0@10 1@20 2@30 1@20 4@14"},
		{"an unavailable store, with the same owner", "a/x a/x a/y b/x", away, false, "error@10 error@10 error@10 3@13"},
		{"no other error", "a/x a/x", broken, false, "error@10 1@20"},
		{"no error of a caller that left", "a/x a/x", away, true, "error@10 1@20"},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				q, start, calls := New[string](2, time.Minute), time.Now(), strings.Fields(c.calls)
				got := make([]string, len(calls))
				for i, call := range calls {
					go func() {
						ctx, leave := context.WithCancel(t.Context())
						defer leave()
						owner, key, _ := strings.Cut(call, "/")
						value, err := q.Do(ctx, owner, key, func() (string, error) {
							if time.Sleep(10 * time.Second); i > 0 {
								return strconv.Itoa(i), nil
							}
							if c.firstLeaves {
								leave()
							}
							return "0", c.firstErr
						})
						if err != nil {
							value = "error"
						}
						got[i] = fmt.Sprintf("%s@%.0f", value, time.Since(start).Seconds())
					}()
					time.Sleep(time.Second)
				}
				time.Sleep(time.Minute)
				synctest.Wait()
				if strings.Join(got, " ") != c.want || len(q.lanes) != 0 {
					t.Errorf("got %s, want %s; %d lanes are left", got, c.want, len(q.lanes))
				}
			})
		})
	}
}
