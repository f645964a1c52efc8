package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"waypost/shared/fault"
)

const (
	tablePage      = 1000
	updateAttempts = 20
)

// Table is a typed view of one table of Records.
type Table[T any] struct{ TableMethods[T] }

// TableMethods is what a Table does. It is an interface for the compiler's sake, which would
// otherwise compile every method for every table again in each package that mentions Stores.
type TableMethods[T any] interface {
	// Name is what Records calls the table.
	Name() string
	// Insert stores a new value, or returns ErrExists.
	Insert(ctx context.Context, value T) error
	// InsertMany stores values whose keys are new, in one round trip. After an error some may be stored.
	InsertMany(ctx context.Context, values []T) error
	// Get returns the value with the id, or ErrNotFound.
	Get(ctx context.Context, id string) (T, error)
	// GetUnique returns the value with the unique key, or ErrNotFound.
	GetUnique(ctx context.Context, unique string) (T, error)
	// Find returns up to limit values whose id sorts after the given one.
	Find(ctx context.Context, where Where, after string, limit int) ([]T, error)
	// Due returns up to limit of the values selected whose expiry has passed, the earliest first.
	Due(ctx context.Context, where Where, now time.Time, limit int) ([]T, error)
	// All returns every value selected. It is for sets that the services keep small.
	All(ctx context.Context, where Where) ([]T, error)
	// Update applies change to the stored value and returns the result. When another writer
	// comes between, change runs again on the newer value. An error from change stores nothing.
	Update(ctx context.Context, id string, change func(*T) error) (T, error)
	// Delete removes the value, or returns ErrNotFound to all but one of those who try at once.
	Delete(ctx context.Context, id string) error
	// Expire removes the values whose expiry has passed.
	Expire(ctx context.Context, now time.Time) error
}

func newTable[T any](name string, keys func(T) RecordKeys, records Records) Table[T] {
	return Table[T]{&jsonTable[T]{name, keys, records}}
}

// jsonTable keeps each value as the JSON of a record.
type jsonTable[T any] struct {
	name    string
	keys    func(T) RecordKeys
	records Records
}

func (t *jsonTable[T]) Name() string { return t.name }

func (t *jsonTable[T]) Insert(ctx context.Context, value T) error {
	r, err := t.encode(value, 1)
	if err != nil {
		return err
	}
	return t.records.Insert(ctx, t.name, r)
}

func (t *jsonTable[T]) InsertMany(ctx context.Context, values []T) (err error) {
	if len(values) == 0 {
		return nil
	}
	records := make([]Record, len(values))
	for i, value := range values {
		if records[i], err = t.encode(value, 1); err != nil {
			return err
		}
	}
	return t.records.InsertMany(ctx, t.name, records)
}

func (t *jsonTable[T]) Get(ctx context.Context, id string) (T, error) {
	value, _, err := t.one(ctx, Where{ByID, id})
	return value, err
}

func (t *jsonTable[T]) GetUnique(ctx context.Context, unique string) (T, error) {
	value, _, err := t.one(ctx, Where{ByUnique, unique})
	return value, err
}

func (t *jsonTable[T]) Find(ctx context.Context, where Where, after string, limit int) ([]T, error) {
	return t.decodeAll(t.records.Find(ctx, t.name, where, after, limit))
}

func (t *jsonTable[T]) Due(ctx context.Context, where Where, now time.Time, limit int) ([]T, error) {
	return t.decodeAll(t.records.Due(ctx, t.name, where, now, limit))
}

func (t *jsonTable[T]) decodeAll(records []Record, err error) ([]T, error) {
	if err != nil {
		return nil, err
	}
	values := make([]T, len(records))
	for i, r := range records {
		if values[i], err = t.decode(r); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (t *jsonTable[T]) All(ctx context.Context, where Where) ([]T, error) {
	var all []T
	for after := ""; ; after = t.keys(all[len(all)-1]).ID {
		page, err := t.Find(ctx, where, after, tablePage)
		if all = append(all, page...); err != nil || len(page) < tablePage {
			return all, err
		}
	}
}

func (t *jsonTable[T]) Update(ctx context.Context, id string, change func(*T) error) (T, error) {
	var none T
	for range updateAttempts {
		value, revision, err := t.one(ctx, Where{ByID, id})
		if err != nil {
			return none, err
		}
		if err := change(&value); err != nil {
			return none, err
		}
		r, err := t.encode(value, revision+1)
		if err != nil {
			return none, err
		}
		if err := t.records.Replace(ctx, t.name, r); !errors.Is(err, ErrStale) {
			return value, err
		}
	}
	return none, fault.Away(fmt.Errorf("updating %s: %w", t.name, ErrStale))
}

func (t *jsonTable[T]) Delete(ctx context.Context, id string) error {
	return t.records.Delete(ctx, t.name, id)
}

func (t *jsonTable[T]) Expire(ctx context.Context, now time.Time) error {
	return t.records.Expire(ctx, t.name, now)
}

func (t *jsonTable[T]) one(ctx context.Context, where Where) (value T, revision int64, err error) {
	records, err := t.records.Find(ctx, t.name, where, "", 1)
	if err != nil {
		return value, 0, err
	}
	if len(records) == 0 {
		return value, 0, ErrNotFound
	}
	value, err = t.decode(records[0])
	return value, records[0].Revision, err
}

func (t *jsonTable[T]) encode(value T, revision int64) (Record, error) {
	body, err := json.Marshal(value)
	if err != nil {
		return Record{}, fmt.Errorf("encoding a record of %s: %w", t.name, err)
	}
	return Record{RecordKeys: t.keys(value), Revision: revision, Body: body}, nil
}

func (t *jsonTable[T]) decode(r Record) (value T, err error) {
	if err := json.Unmarshal(r.Body, &value); err != nil {
		return value, fmt.Errorf("reading record %s of %s: %w", r.ID, t.name, err)
	}
	return value, nil
}
