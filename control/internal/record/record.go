// Package record has the operations on catalog records that several features need, and their errors.
package record

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"waypost/shared/fault"
	"waypost/shared/store"
)

const editAttempts = 30

// ByUser selects the records of a user.
func ByUser(id string) store.Where { return store.Where{By: store.ByUser, Value: id} }

// ByWorkspace selects the records of a workspace.
func ByWorkspace(id string) store.Where { return store.Where{By: store.ByWorkspace, Value: id} }

// DeleteWhere calls pick for each selected record. pick returns the record's id, and whether to delete it.
func DeleteWhere[T any](ctx context.Context, table store.Table[T], where store.Where, pick func(T) (string, bool)) error {
	values, err := table.All(ctx, where)
	if err != nil {
		return err
	}
	for _, value := range values {
		if id, picked := pick(value); picked {
			if err := IgnoreNotFound(table.Delete(ctx, id)); err != nil {
				return err
			}
		}
	}
	return nil
}

// CheckLimit returns an error if the selected records have reached the limit. what names them, in the plural.
func CheckLimit[T any](ctx context.Context, table store.Table[T], where store.Where, limit int, what string) error {
	values, err := table.Find(ctx, where, "", limit)
	if err == nil && len(values) >= limit {
		return LimitReached(limit, what)
	}
	return err
}

// LimitReached is the error of CheckLimit.
func LimitReached(limit int, what string) error {
	return fault.New(fault.Conflict, "There can be at most %d %s. Remove one first.", limit, what)
}

// NotFound is the error for what does not exist, and for what belongs to someone else.
func NotFound(what string) error { return fault.New(fault.NotFound, "There is no such %s.", what) }

// OrNotFound turns a store's ErrNotFound into the fault that names what was looked for.
func OrNotFound(err error, what string) error {
	if errors.Is(err, store.ErrNotFound) {
		return NotFound(what)
	}
	return err
}

// IgnoreNotFound drops ErrNotFound, for removals that may have been done before.
func IgnoreNotFound(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// RetryStale repeats attempt, which reads a record and replaces it, for as long as it fails with store.ErrStale.
func RetryStale(ctx context.Context, attempt func() error) error {
	for n := range editAttempts {
		if err := attempt(); !errors.Is(err, store.ErrStale) {
			return err
		}
		select {
		case <-ctx.Done():
			return fault.Away(ctx.Err())
		case <-time.After(rand.N(time.Duration(n+1) * 5 * time.Millisecond)):
		}
	}
	return fault.Away(store.ErrStale)
}
