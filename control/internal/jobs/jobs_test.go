package jobs

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/config"
	"waypost/shared/fault"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func quickQueue(stores store.Stores) *Queue {
	q := New(stores.Jobs, audit.New(&config.Settings{Clock: time.Now}, stores), time.Now, slog.New(slog.DiscardHandler))
	q.timing.poll, q.timing.minBackoff = 10*time.Millisecond, time.Millisecond
	return q
}

// start runs the queue until the test ends or stop is called.
func start(t *testing.T, q *Queue) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { q.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

// awaitJobs waits until the catalog has n of the jobs selected, and returns them.
func awaitJobs(t *testing.T, stores store.Stores, where store.Where, n int) []store.Job {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		found, err := stores.Jobs.All(t.Context(), where)
		must(t, err)
		if len(found) == n {
			return found
		}
		if time.Now().After(deadline) {
			t.Fatalf("the catalog has the jobs %v, want %d", found, n)
		}
	}
}

func TestControlsShareTheJobsThatAreDue(t *testing.T) {
	storetest.BothSetups(t, func(t *testing.T, stores store.Stores) {
		var runs [20]atomic.Int32
		var kind Kind[int]
		for range 3 {
			q := quickQueue(stores)
			kind = Register(q, "count", func(_ context.Context, n int) error { runs[n].Add(1); return nil })
			start(t, q)
		}
		must(t, kind.Add(t.Context(), 0, time.Hour))
		for n := 1; n < len(runs); n++ {
			must(t, kind.Add(t.Context(), n, 0))
		}
		awaitJobs(t, stores, store.Where{}, 1)
		for n := range runs {
			if got, want := runs[n].Load(), int32(min(n, 1)); got != want {
				t.Errorf("job %d ran %d times, want %d", n, got, want)
			}
		}
	})
}

func TestAStuckJobDelaysNoOtherKindAndOutlivesItsControl(t *testing.T) {
	storetest.BothSetups(t, func(t *testing.T, stores store.Stores) {
		first, taken := quickQueue(stores), make(chan struct{})
		first.timing.lease = 300 * time.Millisecond
		stuck := Register(first, "stuck", func(ctx context.Context, _ string) error { close(taken); <-ctx.Done(); return ctx.Err() })
		other := Register(first, "other", func(context.Context, string) error { return nil })
		stop := start(t, first)
		must(t, stuck.Add(t.Context(), "payload", 0))
		<-taken
		must(t, other.Add(t.Context(), "", 0))
		leased := awaitJobs(t, stores, store.Where{}, 1)[0]
		for awaitJobs(t, stores, store.Where{}, 1)[0].DueAt.Equal(leased.DueAt) {
			time.Sleep(5 * time.Millisecond) // until the lease is renewed
		}
		stop()

		second, payloads := quickQueue(stores), make(chan string, 1)
		Register(second, "stuck", func(_ context.Context, payload string) error { payloads <- payload; return nil })
		start(t, second)
		awaitJobs(t, stores, store.Where{}, 0)
		if got := <-payloads; got != "payload" {
			t.Errorf("the second control got %q", got)
		}
	})
}

func TestAFailingJobIsRetriedThenKeptForAnAdministrator(t *testing.T) {
	storetest.BothSetups(t, func(t *testing.T, stores store.Stores) {
		q := quickQueue(stores)
		q.timing.giveUpAfter = 200 * time.Millisecond
		var mended atomic.Bool
		kind := Register(q, "fragile", func(context.Context, struct{}) error {
			if !mended.Load() {
				panic("it broke")
			}
			return nil
		})
		start(t, q)
		must(t, kind.Add(t.Context(), struct{}{}, 0))
		job := awaitJobs(t, stores, store.FailedJobs(), 1)[0]
		must(t, q.countFailed(t.Context()))
		if job.Attempts < 2 || !strings.Contains(job.LastError, "it broke") || testutil.ToFloat64(q.metrics.failed) != 1 {
			t.Errorf("gave up as %+v, with the gauge at %v", job, testutil.ToFloat64(q.metrics.failed))
		}

		mended.Store(true)
		must(t, q.Retry(t.Context(), access.Operator(""), job.ID))
		awaitJobs(t, stores, store.Where{}, 0)
		if err := q.Retry(t.Context(), access.Operator(""), job.ID); fault.From(err).Code != fault.NotFound {
			t.Errorf("retrying a finished job gave %v", err)
		}
	})
}

func TestAStartedJobThatTakesTooLongGoesOnInTheBackground(t *testing.T) {
	storetest.BothSetups(t, func(t *testing.T, stores store.Stores) {
		q := quickQueue(stores)
		var runs atomic.Int32
		slow := Register(q, "slow", func(ctx context.Context, _ int) error {
			if runs.Add(1) == 1 {
				<-ctx.Done()
			}
			return ctx.Err()
		})
		if done, err := slow.Start(t.Context(), 1, time.Millisecond); done || err != nil {
			t.Fatalf("Start gave %v, %v", done, err)
		}
		if job := awaitJobs(t, stores, store.JobsOfKind("slow"), 1)[0]; job.LastError != "" {
			t.Errorf("it counts as failed: %s", job.LastError)
		}
		must(t, q.RunOnce(t.Context(), "slow"))
		if done, err := slow.Start(t.Context(), 2, time.Minute); !done || err != nil || runs.Load() != 3 {
			t.Fatalf("Start gave %v, %v after %d runs", done, err, runs.Load())
		}
		awaitJobs(t, stores, store.JobsOfKind("slow"), 0)
	})
}

func TestJobsOfAKindRunSideBySideOncePerKeyAndGoOnWithoutFailing(t *testing.T) {
	t.Parallel()
	storetest.BothSetups(t, func(t *testing.T, stores store.Stores) {
		q, hanging := quickQueue(stores), make(chan struct{})
		kind := Register(q, "lanes", func(ctx context.Context, lane string) error {
			if lane != "hangs" {
				return Again(time.Hour)
			}
			close(hanging) // a second job with its key would panic here, and so fail
			<-ctx.Done()
			return ctx.Err()
		}).AtOnce(2)
		start(t, q)
		must(t, kind.AddOnce(t.Context(), "a", "hangs", 0))
		<-hanging
		must(t, kind.AddOnce(t.Context(), "a", "hangs", 0))
		must(t, kind.AddOnce(t.Context(), "b", "waits", 0))
		for time.Until(awaitJobs(t, stores, store.Where{}, 2)[1].DueAt) < 30*time.Minute {
			time.Sleep(5 * time.Millisecond) // until it has run
		}
		if failures := testutil.ToFloat64(q.metrics.failures.WithLabelValues("lanes")); failures != 0 {
			t.Errorf("%v runs count as failed", failures)
		}
	})
}
