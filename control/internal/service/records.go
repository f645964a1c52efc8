package service

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"waypost/shared/fault"
	"waypost/shared/length"
	"waypost/shared/store"
)

const longestName = 100

func byUser(id string) store.Where      { return store.Where{By: store.ByUser, Value: id} }
func byWorkspace(id string) store.Where { return store.Where{By: store.ByWorkspace, Value: id} }

// deleteWhere deletes the selected values for which pick, which also tells their id, is true.
func deleteWhere[T any](ctx context.Context, table store.Table[T], where store.Where, pick func(T) (string, bool)) error {
	values, err := table.All(ctx, where)
	if err != nil {
		return err
	}
	for _, value := range values {
		if id, picked := pick(value); picked {
			if err := unlessGone(table.Delete(ctx, id)); err != nil {
				return err
			}
		}
	}
	return nil
}

// needRoom refuses one more of what, when the selected set already has the most it may.
func needRoom[T any](ctx context.Context, table store.Table[T], where store.Where, most int, what string) error {
	values, err := table.Find(ctx, where, "", most)
	if err == nil && len(values) >= most {
		return noRoom(most, what)
	}
	return err
}

func noRoom(most int, what string) error {
	return fault.New(fault.Conflict, "There can be at most %d %s. Remove one first.", most, what)
}

// pageOfTable returns one page of a whole table, in the order of its ids.
func pageOfTable[T any](ctx context.Context, table store.Table[T], p Paging, idOf func(T) string) (List[T], error) {
	after, limit, err := p.decode()
	if err != nil {
		return List[T]{}, err
	}
	values, err := table.Find(ctx, store.Where{}, after, limit)
	return listOf(values, limit, idOf), err
}

// parseText returns what a person typed as one line of 1 to longest characters.
func parseText(field, typed string, longest int) (string, error) {
	text := strings.TrimSpace(strings.Join(strings.FieldsFunc(typed, unicode.IsControl), " "))
	if text == "" || !utf8.ValidString(text) {
		return "", fault.Invalid(field, "Give a %s of 1 to %d characters.", field, longest)
	}
	return text, length.Check(field, "A "+field, text, longest)
}
