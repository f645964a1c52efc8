// Package jobs runs control's background work: durable jobs, which are stored before the action that needs them
// is answered and retried until they are done, and periodic tasks. Any number of controls share the work, and
// a job may run more than once, so every handler must be idempotent.
package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"waypost/control/internal/audit"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// Queue holds the kinds of job and the periodic tasks of one control. Register them all before Run.
type Queue struct {
	table   store.Table[store.Job]
	audit   *audit.Service
	clock   func() time.Time
	log     *slog.Logger
	metrics metrics
	timing  timing
	tasks   []task
}

// New returns a queue on the catalog's table of jobs.
func New(table store.Table[store.Job], audit *audit.Service, clock func() time.Time, log *slog.Logger) *Queue {
	q := &Queue{table: table, audit: audit, clock: clock, log: log, metrics: newMetrics(), timing: defaultTiming()}
	q.Every(15*time.Second, "count_failed_jobs", q.countFailed)
	return q
}

// Run does the work until ctx ends.
func (q *Queue) Run(ctx context.Context) {
	var loops sync.WaitGroup
	for _, t := range q.tasks {
		loops.Go(func() { q.repeat(ctx, t) })
	}
	loops.Wait()
}

// RunOnce runs the named periodic task, or the due jobs of the named kind.
func (q *Queue) RunOnce(ctx context.Context, name string) error {
	i := slices.IndexFunc(q.tasks, func(t task) bool { return t.name == name })
	if i < 0 {
		return fmt.Errorf("no job is named %s", name)
	}
	return q.tasks[i].run(ctx)
}

// Kind adds jobs of one kind, whose payload P is stored as JSON.
type Kind[P any] struct{ worker *worker }

// Register declares a kind of job. Each kind has a worker of its own, so one that is stuck delays no other.
// The name and the payload's JSON are a stored format.
func Register[P any](q *Queue, name string, handle func(context.Context, P) error) Kind[P] {
	w := newWorker(q, name, func(ctx context.Context, stored json.RawMessage) error {
		var payload P
		if err := json.Unmarshal(stored, &payload); err != nil {
			return fmt.Errorf("reading the job's payload: %w", err)
		}
		return handle(ctx, payload)
	})
	q.tasks = append(q.tasks, task{name: name, interval: q.timing.poll, early: w.added, run: w.runDue})
	return Kind[P]{w}
}

// AtOnce lets each control run up to n jobs of the kind side by side, and not one. Call it before Run.
func (k Kind[P]) AtOnce(n int) Kind[P] {
	k.worker.atOnce = n
	return k
}

// Again is what a handler returns to have its job run once more after the delay. It does not count as a failure.
func Again(delay time.Duration) error { return againError{delay} }

type againError struct{ delay time.Duration }

func (e againError) Error() string { return "the job goes on in " + e.delay.String() }

// Add stores a job that is due after the delay.
//
// The catalog has no transactions across records. So where a job follows from another write, add the job
// first, with a delay longer than that write can take, and let the handler check that the write took place.
func (k Kind[P]) Add(ctx context.Context, payload P, delay time.Duration) error {
	return k.add(ctx, secret.NewID(), payload, delay)
}

// AddOnce is Add, unless the kind has a job with this key already. That one stays as it is, even if it is about to end.
func (k Kind[P]) AddOnce(ctx context.Context, key string, payload P, delay time.Duration) error {
	if err := k.add(ctx, k.worker.kind+"-"+key, payload, delay); !errors.Is(err, store.ErrExists) {
		return err
	}
	return nil
}

func (k Kind[P]) add(ctx context.Context, id string, payload P, delay time.Duration) error {
	_, err := k.insert(ctx, payload, store.Job{ID: id, DueAt: k.worker.in(delay)})
	if err == nil && delay <= 0 {
		k.worker.wake()
	}
	return err
}

// RequestPatience is how long a request works on a job before it leaves the rest to the background.
const RequestPatience = 10 * time.Second

// Start stores a job and works on it for at most patience, so that a short one is done when its request is answered.
// The rest goes on in the background. Start fails only if the job could not be stored.
func (k Kind[P]) Start(ctx context.Context, payload P, patience time.Duration) (done bool, err error) {
	job, err := k.insert(ctx, payload, store.Job{ID: secret.NewID(), DueAt: k.worker.in(k.worker.timing.lease), Attempts: 1})
	if err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	done, _ = k.worker.work(ctx, job) // if its outcome could not be stored, the lease ends and it runs again
	return done, nil
}

func (k Kind[P]) insert(ctx context.Context, payload P, job store.Job) (_ store.Job, err error) {
	job.Kind = k.worker.kind
	if job.Payload, err = json.Marshal(payload); err == nil {
		err = k.worker.table.Insert(ctx, job)
	}
	if err != nil {
		return job, fmt.Errorf("storing a job of kind %s: %w", job.Kind, err)
	}
	return job, nil
}

// in returns the time after a delay, as the catalog stores it.
func (q *Queue) in(delay time.Duration) time.Time {
	return q.clock().Add(delay).UTC().Truncate(time.Millisecond)
}
