package jobs

import (
	"context"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/paging"
	"waypost/control/internal/record"
	"waypost/shared/store"
)

// maxCounted is the highest value of the gauge of failed jobs.
const maxCounted = 1000

// ListFailed lists the jobs that gave up.
func (q *Queue) ListFailed(ctx context.Context, actor access.Actor, p paging.Request) (paging.Page[store.Job], error) {
	if err := actor.NeedAdmin(); err != nil {
		return paging.Page[store.Job]{}, err
	}
	after, limit, err := p.Decode()
	if err != nil {
		return paging.Page[store.Job]{}, err
	}
	failed, err := q.table.Find(ctx, store.FailedJobs(), after, limit)
	return paging.PageOf(failed, limit, func(j store.Job) string { return j.ID }), err
}

// Retry makes a job that gave up due again, with its full time for retries.
func (q *Queue) Retry(ctx context.Context, actor access.Actor, id string) error {
	if err := actor.NeedAdmin(); err != nil {
		return err
	}
	_, err := audit.Logged(q.audit, q.table, describe).Update(ctx, actor, id, func(j *store.Job) error {
		if j.GaveUp() {
			j.DueAt, j.FailingSince = q.in(0), time.Time{}
		}
		return nil
	})
	return record.OrNotFound(err, "job")
}

func describe(j store.Job) audit.Snapshot {
	return audit.Snapshot{Type: "job", ID: j.ID, Name: j.Kind, Admin: true, Fields: []audit.Field{audit.Value("gave_up", j.GaveUp())}}
}

func (q *Queue) countFailed(ctx context.Context) error {
	failed, err := q.table.Find(ctx, store.FailedJobs(), "", maxCounted)
	if err == nil {
		q.metrics.failed.Set(float64(len(failed)))
	}
	return err
}
