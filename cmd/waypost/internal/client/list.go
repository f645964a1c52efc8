package client

import (
	"context"
	"net/url"
	"strconv"
)

const pageSize = 100

// Visit is the callback for each page of a list.
type Visit[T any] func([]Answer[T]) error

// list visits up to limit items, or all if limit is 0, and reports whether more follow.
func list[T any](ctx context.Context, c *Client, path string, query url.Values, limit int, visit Visit[T]) (more bool, err error) {
	type page struct {
		Items []Answer[T] `json:"items"`
		Next  string      `json:"next_cursor"`
	}
	for seen := 0; limit == 0 || seen < limit; {
		size := pageSize
		if limit > 0 {
			size = min(size, limit-seen)
		}
		query.Set("limit", strconv.Itoa(size))
		answer, err := call[page](ctx, c, get(path, query))
		if err == nil {
			err = visit(answer.Value.Items)
		}
		if err != nil || answer.Value.Next == "" {
			return false, err
		}
		seen += len(answer.Value.Items)
		query.Set("cursor", answer.Value.Next)
	}
	return true, nil
}
