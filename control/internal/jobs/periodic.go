package jobs

import (
	"context"
	"time"

	"waypost/control/internal/parallel"
)

// longestTask ends a run of a periodic task that hangs on an engine. The next run goes on where it stopped.
const longestTask = 5 * time.Minute

// task is something that a control repeats at an interval, and sooner when early says so.
type task struct {
	name     string
	interval time.Duration
	early    <-chan struct{}
	run      func(context.Context) error
}

// Every declares a task that each control runs at its start and then at the interval. Nothing about it is stored.
func (q *Queue) Every(interval time.Duration, name string, run func(context.Context) error) {
	q.tasks = append(q.tasks, task{name: name, interval: interval, run: func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, longestTask)
		defer cancel()
		return parallel.Recover(func() error { return run(ctx) })
	}})
}

// repeat runs a task until ctx ends. It logs an outage once, not at every run.
func (q *Queue) repeat(ctx context.Context, t task) {
	failures := q.metrics.failures.WithLabelValues(t.name)
	ticker := time.NewTicker(t.interval)
	defer ticker.Stop()
	for failing := false; ; {
		err := t.run(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			failures.Inc()
			if !failing {
				q.log.Warn("a background job failed and will be tried again", "job", t.name, "error", err)
			}
		case failing:
			q.log.Info("a background job works again", "job", t.name)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-t.early:
		}
	}
}
