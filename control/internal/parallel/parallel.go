// Package parallel runs the store calls of one request concurrently.
package parallel

import (
	"fmt"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

// width is how many store calls one request runs at once.
const width = 8

// Each calls do for 0 to n-1, and returns the error of each.
func Each(n int, do func(i int) error) []error {
	failures := make([]error, n)
	var group errgroup.Group
	group.SetLimit(width)
	for i := range n {
		group.Go(func() error {
			failures[i] = Recover(func() error { return do(i) })
			return nil
		})
	}
	_ = group.Wait() // the errors are in failures
	return failures
}

// Recover turns a panic into an error. Outside a request's goroutine a panic would end the process, which in standalone also redirects.
func Recover(do func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return do()
}
