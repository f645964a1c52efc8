// Package store is what the planes know of storage: the catalog, the live store and analytics.
// Each has one implementation on its engine and one on SQLite, held to the suite in storetest.
//
// Stores keep no rules. A store that cannot reach its engine, or runs out of time,
// returns an error made with fault.Away, which the planes pass on as 503.
package store

import (
	"errors"
	"fmt"
)

// The errors of a store that was reachable, and refused the operation or found nothing.
var (
	ErrNotFound = errors.New("not found")
	ErrExists   = errors.New("already exists")
	// ErrStale means that the record was changed or removed after it was read.
	ErrStale = errors.New("changed since it was read")
)

// Stores is all the storage of one installation.
type Stores struct {
	Catalog
	Live
	Analytics Analytics
}

// NewerError refuses data that a later release wrote.
type NewerError struct {
	// What names the data, such as "the MongoDB catalog".
	What         string
	Found, Known int64
}

func (e *NewerError) Error() string {
	return fmt.Sprintf("%s has format version %d, and this Waypost knows up to version %d: upgrade Waypost", e.What, e.Found, e.Known)
}
