package service

import (
	"cmp"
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
	DefaultPage = 50
	MaxPage     = 1000
)

// Paging asks for one page of a list. The zero value is the first page.
type Paging struct {
	// Cursor is the NextCursor of the page before.
	Cursor string
	Limit  int
}

// List is one page of a list. NextCursor is empty on the last.
type List[T any] struct {
	Items      []T
	NextCursor string
}

// decode returns the place in the cursor, and a limit of one item more than was asked for, which listOf takes off again.
func (p Paging) decode() (place string, limit int, err error) {
	if p.Limit < 0 || p.Limit > MaxPage {
		return "", 0, fault.Invalid("limit", "The limit is a number from 1 to %d.", MaxPage)
	}
	raw, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	if err != nil || !utf8.Valid(raw) {
		return "", 0, badCursor()
	}
	return string(raw), cmp.Or(p.Limit, DefaultPage) + 1, nil
}

// page is for the lists that run newest first, whose places come from cursorAt.
func (p Paging) page() (store.Page, error) {
	place, limit, err := p.decode()
	if err != nil || place == "" {
		return store.Page{Limit: limit}, err
	}
	at, id, _ := strings.Cut(place, ".")
	milli, err := strconv.ParseInt(at, 10, 64)
	if err != nil || id == "" {
		return store.Page{}, badCursor()
	}
	return store.Page{After: store.Position{CreatedAt: time.UnixMilli(milli).UTC(), ID: id}, Limit: limit}, nil
}

func cursorAt(createdAt time.Time, id string) string {
	return strconv.FormatInt(createdAt.UnixMilli(), 10) + "." + id
}

// listOf makes a page of the items that a store returned for the limit from decode or page.
func listOf[T any](items []T, limit int, placeOf func(T) string) List[T] {
	if len(items) < limit {
		return List[T]{Items: items}
	}
	items = items[:limit-1]
	return List[T]{Items: items, NextCursor: base64.RawURLEncoding.EncodeToString([]byte(placeOf(items[len(items)-1])))}
}

func badCursor() error {
	return fault.Invalid("cursor", "This is not a cursor of this list. Pass next_cursor on unchanged.")
}
