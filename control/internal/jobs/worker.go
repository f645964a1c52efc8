package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"waypost/control/internal/parallel"
	"waypost/shared/store"
)

const (
	// candidates is how many due jobs are read at once. Other controls may take some of them first.
	candidates     = 16
	maxErrorLength = 1000
)

type timing struct {
	poll time.Duration
	// lease is how long after the death of its control a job is taken again. A running job renews it.
	lease time.Duration
	// A failed job waits for a quarter of the time that it has been failing, within these two bounds.
	minBackoff, maxBackoff time.Duration
	giveUpAfter            time.Duration
	// longestAttempt ends a handler that hangs on an engine.
	longestAttempt time.Duration
}

func defaultTiming() timing {
	return timing{
		poll: time.Second, lease: 12 * time.Second, minBackoff: time.Second, maxBackoff: 15 * time.Minute,
		giveUpAfter: 24 * time.Hour, longestAttempt: time.Hour,
	}
}

var errNotOurs = errors.New("another control has taken the job")

// worker runs the jobs of one kind, up to atOnce at a time.
type worker struct {
	*Queue
	kind   string
	atOnce int
	handle func(context.Context, json.RawMessage) error
	added  chan struct{}
}

func newWorker(q *Queue, kind string, handle func(context.Context, json.RawMessage) error) *worker {
	q.metrics.done.WithLabelValues(kind)
	return &worker{Queue: q, kind: kind, atOnce: 1, handle: handle, added: make(chan struct{}, 1)}
}

func (w *worker) wake() {
	select {
	case w.added <- struct{}{}:
	default:
	}
}

// runDue attempts the jobs that are due, until none is and none runs. Its error is the catalog's: that of a handler is kept in the job.
func (w *worker) runDue(ctx context.Context) (failure error) {
	ended := make(chan error, w.atOnce)
	for running := 0; ; {
		for more := true; more && running < w.atOnce; {
			taken, found, err := w.takeDue(ctx, w.atOnce-running)
			for _, job := range taken {
				go func() { _, err := w.work(ctx, job); ended <- err }()
			}
			running, more, failure = running+len(taken), found && err == nil, cmp.Or(failure, err)
		}
		if running == 0 {
			return failure
		}
		select {
		case err := <-ended:
			if running--; !lost(err) {
				failure = cmp.Or(failure, err)
			}
			if failure != nil && running == 0 {
				return failure
			}
		case <-w.added:
		case <-time.After(w.timing.poll):
		}
	}
}

// takeDue leases up to room of the due jobs. found says that some were due, even if other controls took them first.
func (w *worker) takeDue(ctx context.Context, room int) (taken []store.Job, found bool, _ error) {
	due, err := w.table.Due(ctx, store.JobsOfKind(w.kind), w.clock(), candidates)
	for i := 0; i < len(due) && len(taken) < room && err == nil; i++ {
		var job store.Job
		if job, err = w.take(ctx, due[i].ID); err == nil {
			taken = append(taken, job)
		} else if lost(err) {
			err = nil
		}
	}
	return taken, len(due) > 0, err
}

// lost reports whether a job was taken or finished by another control.
func lost(err error) bool { return errors.Is(err, errNotOurs) || errors.Is(err, store.ErrNotFound) }

func (w *worker) take(ctx context.Context, id string) (store.Job, error) {
	return w.table.Update(ctx, id, func(j *store.Job) error {
		if j.GaveUp() || j.DueAt.After(w.clock()) {
			return errNotOurs
		}
		j.Attempts, j.DueAt = j.Attempts+1, w.in(w.timing.lease)
		return nil
	})
}

// work runs a job that this control holds, and stores the outcome. A job that ctx cuts short is due again at once.
func (w *worker) work(ctx context.Context, job store.Job) (done bool, err error) {
	failure := w.handleUnderLease(ctx, job)
	interrupted := ctx.Err() != nil
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), store.WriteDeadline)
	defer cancel()
	again, goesOn := errors.AsType[againError](failure)
	switch {
	case failure == nil:
		w.metrics.done.WithLabelValues(w.kind).Inc()
		return true, w.table.Delete(ctx, job.ID)
	case goesOn:
		_, err = w.updateOwn(ctx, job, func(j *store.Job) { j.DueAt, j.FailingSince, j.LastError = w.in(again.delay), time.Time{}, "" })
		return false, err
	case interrupted:
		_, err = w.updateOwn(ctx, job, func(j *store.Job) { j.DueAt = w.in(0) })
		return false, err
	}
	return false, w.postpone(ctx, job, failure)
}

// handleUnderLease runs the handler, renews the lease meanwhile, and cancels the handler if the job is lost.
func (w *worker) handleUnderLease(ctx context.Context, job store.Job) error {
	ctx, cancel := context.WithTimeout(ctx, w.timing.longestAttempt)
	defer cancel()
	ended := make(chan error, 1)
	go func() { ended <- parallel.Recover(func() error { return w.handle(ctx, job.Payload) }) }()
	renewals := time.NewTicker(w.timing.lease / 3)
	defer renewals.Stop()
	for {
		select {
		case err := <-ended:
			return err
		case <-renewals.C:
			if _, err := w.updateOwn(ctx, job, func(j *store.Job) { j.DueAt = w.in(w.timing.lease) }); lost(err) {
				cancel()
			}
		}
	}
}

// postpone records a failure, and makes the job due again later or gives up.
func (w *worker) postpone(ctx context.Context, job store.Job, failure error) error {
	w.metrics.failures.WithLabelValues(w.kind).Inc()
	first, text := job.FailingSince.IsZero(), failure.Error()
	job, err := w.updateOwn(ctx, job, func(j *store.Job) {
		if first {
			j.FailingSince = w.in(0)
		}
		j.LastError, j.DueAt = strings.ToValidUTF8(text[:min(len(text), maxErrorLength)], ""), time.Time{}
		if failing := w.clock().Sub(j.FailingSince); failing < w.timing.giveUpAfter {
			j.DueAt = w.in(min(max(failing/4, w.timing.minBackoff), w.timing.maxBackoff))
		}
	})
	switch {
	case err != nil:
		return err
	case job.GaveUp():
		w.log.Error("a background job gave up; an administrator can retry it", "job", w.kind, "id", job.ID, "error", failure)
	case first:
		w.log.Warn("a background job failed and will be tried again", "job", w.kind, "id", job.ID, "error", failure)
	}
	return nil
}

// updateOwn changes a job, unless another control has taken it since this one did.
func (w *worker) updateOwn(ctx context.Context, held store.Job, change func(*store.Job)) (store.Job, error) {
	return w.table.Update(ctx, held.ID, func(j *store.Job) error {
		if j.Attempts != held.Attempts {
			return errNotOurs
		}
		change(j)
		return nil
	})
}
