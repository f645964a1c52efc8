package store

import (
	"encoding/json"
	"time"
)

// Job is background work that control has promised to do. It is deleted once it is done.
type Job struct {
	ID      string          `json:"id"`
	Kind    string          `json:"kind"`
	Payload json.RawMessage `json:"payload"`

	// DueAt is when a control may take the job. Taking it moves DueAt to the end of a lease. It is zero once the job has given up.
	DueAt time.Time `json:"due_at,omitzero"`
	// Attempts counts how often the job was taken, and so is the fencing token of its lease.
	Attempts int `json:"attempts,omitempty"`
	// FailingSince and LastError are set by failed attempts.
	FailingSince time.Time `json:"failing_since,omitzero"`
	LastError    string    `json:"last_error,omitempty"`
}

// GaveUp reports whether the job waits for an administrator.
func (j Job) GaveUp() bool { return j.DueAt.IsZero() }

// JobsOfKind selects the jobs of one kind that have not given up.
func JobsOfKind(kind string) Where { return Where{By: ByWorkspace, Value: kind} }

// FailedJobs selects the jobs that gave up.
func FailedJobs() Where { return JobsOfKind("gave up") }

// keys files a job under its kind where other records have a workspace, and under its due time where they have an expiry.
// So never call Expire on the table of jobs: it would delete those that are due.
func (j Job) keys() RecordKeys {
	if j.GaveUp() {
		return RecordKeys{ID: j.ID, Workspace: FailedJobs().Value}
	}
	return RecordKeys{ID: j.ID, Workspace: j.Kind, ExpiresAt: j.DueAt}
}
