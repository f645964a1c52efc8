// Package paging cuts lists into pages with opaque cursors.
package paging

import (
	"cmp"
	"context"
	"encoding/base64"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"waypost/shared/fault"
	"waypost/shared/store"
)

// The number of items on a page.
const (
	defaultSize = 50
	MaxSize     = 1000
)

// Request asks for one page of a list. The zero value is the first page.
type Request struct {
	// Cursor is the NextCursor of the page before.
	Cursor string
	Limit  int
}

// Page is one page of a list. NextCursor is empty on the last.
type Page[T any] struct {
	Items      []T
	NextCursor string
}

// Decode returns the position in the cursor, and a limit of one item more than was asked for, which PageOf removes again.
func (p Request) Decode() (position string, limit int, err error) {
	if p.Limit < 0 || p.Limit > MaxSize {
		return "", 0, fault.Invalid("limit", "The limit is a number from 1 to %d.", MaxSize)
	}
	raw, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	if err != nil || !utf8.Valid(raw) {
		return "", 0, badCursor()
	}
	return string(raw), cmp.Or(p.Limit, defaultSize) + 1, nil
}

// NewestFirst is Decode for the lists that are ordered by creation time, whose positions come from CursorAt.
func (p Request) NewestFirst() (store.Page, error) {
	position, limit, err := p.Decode()
	if err != nil || position == "" {
		return store.Page{Limit: limit}, err
	}
	at, id, _ := strings.Cut(position, ".")
	milli, err := strconv.ParseInt(at, 10, 64)
	if err != nil || id == "" {
		return store.Page{}, badCursor()
	}
	return store.Page{After: store.Position{CreatedAt: time.UnixMilli(milli).UTC(), ID: id}, Limit: limit}, nil
}

// CursorAt returns the position of an item in a list that runs newest first.
func CursorAt(createdAt time.Time, id string) string {
	return strconv.FormatInt(createdAt.UnixMilli(), 10) + "." + id
}

// PageOf makes a page of the items that a store returned for the limit from Decode or NewestFirst.
func PageOf[T any](items []T, limit int, positionOf func(T) string) Page[T] {
	if len(items) < limit {
		return Page[T]{Items: items}
	}
	items = items[:limit-1]
	return Page[T]{Items: items, NextCursor: Cursor(positionOf(items[len(items)-1]))}
}

// Cursor returns the cursor for a position, which Decode reads.
func Cursor(position string) string { return base64.RawURLEncoding.EncodeToString([]byte(position)) }

func badCursor() error {
	return fault.Invalid("cursor", "This is not a cursor of this list. Pass next_cursor on unchanged.")
}

// OfTable returns one page of a whole table, in the order of its ids.
func OfTable[T any](ctx context.Context, table store.Table[T], p Request, idOf func(T) string) (Page[T], error) {
	after, limit, err := p.Decode()
	if err != nil {
		return Page[T]{}, err
	}
	values, err := table.Find(ctx, store.Where{}, after, limit)
	return PageOf(values, limit, idOf), err
}
