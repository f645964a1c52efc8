package audit

import (
	"context"

	"waypost/control/internal/access"
	"waypost/shared/store"
)

// Table writes to a table of the catalog on behalf of an actor, and logs each write.
type Table[T any] struct {
	audit    *Service
	table    store.Table[T]
	describe func(T) Snapshot
}

// Logged returns the writer of a table whose values describe turns into snapshots.
func Logged[T any](audit *Service, table store.Table[T], describe func(T) Snapshot) Table[T] {
	return Table[T]{audit, table, describe}
}

// Insert is store.Table's Insert.
func (t Table[T]) Insert(ctx context.Context, actor access.Actor, value T) error {
	return t.audit.Around(ctx, actor, func() error { return t.table.Insert(ctx, value) }, Created(t.describe(value)))
}

// Update is store.Table's Update.
func (t Table[T]) Update(ctx context.Context, actor access.Actor, id string, change func(*T) error) (T, error) {
	var entries []store.AuditEntry
	value, err := t.table.Update(ctx, id, func(value *T) (err error) {
		t.audit.settle(ctx, entries, store.ErrStale) // those of the attempt before, if there was one
		entries = nil
		was := t.describe(*value)
		if err := change(value); err != nil {
			return err
		}
		entries, err = t.audit.insert(ctx, actor, []Event{Updated(was, t.describe(*value))}, true)
		return err
	})
	t.audit.settle(ctx, entries, err)
	return value, err
}

// Delete is store.Table's Delete.
func (t Table[T]) Delete(ctx context.Context, actor access.Actor, id string) error {
	value, err := t.table.Get(ctx, id)
	if err != nil {
		return err
	}
	return t.audit.Around(ctx, actor, func() error { return t.table.Delete(ctx, id) }, Deleted(t.describe(value)))
}
