package store

import (
	"context"
	"time"
)

// Records holds the catalog's small tables, whose rows are found by a few keys and read whole.
// The planes use them through Table.
type Records interface {
	// Insert returns ErrExists when the table has the record's ID or its Unique.
	Insert(ctx context.Context, table string, r Record) error
	// InsertMany stores records whose keys are new, in one round trip. After an error some may be stored.
	InsertMany(ctx context.Context, table string, records []Record) error
	// Find returns up to limit records whose id sorts after the given one, in the order of their ids.
	Find(ctx context.Context, table string, where Where, after string, limit int) ([]Record, error)
	// Due returns up to limit of the records selected whose ExpiresAt is set and has passed, the earliest first.
	Due(ctx context.Context, table string, where Where, now time.Time, limit int) ([]Record, error)
	// Replace stores r if the stored record's revision is one less, or returns ErrStale or ErrExists.
	Replace(ctx context.Context, table string, r Record) error
	// Delete returns ErrNotFound to all but one of those who delete the same record.
	Delete(ctx context.Context, table, id string) error
	// Expire deletes the records whose ExpiresAt is set and has passed.
	Expire(ctx context.Context, table string, now time.Time) error
}

// Record is one row: its keys, and its value as JSON.
type Record struct {
	RecordKeys
	Revision int64
	Body     []byte
}

// RecordKeys are the indexed values of a record. All but ID may be empty.
type RecordKeys struct {
	ID string
	// Unique is a second key that no two records of a table share.
	Unique          string
	Workspace, User string
	ExpiresAt       time.Time
}

// Index names one of a record's keys.
type Index string

// The keys by which records are found.
const (
	ByID        Index = "id"
	ByUnique    Index = "unique"
	ByWorkspace Index = "workspace"
	ByUser      Index = "user"
)

// Where selects the records whose key By equals Value. The zero Where selects all;
// an empty Value with an index selects none.
type Where struct {
	By    Index
	Value string
}
