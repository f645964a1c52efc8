package service

import (
	"fmt"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

// sideBySide is how many store calls one request has under way at once.
const sideBySide = 8

// inParallel calls do for 0 to n-1, and returns the error of each.
func inParallel(n int, do func(i int) error) []error {
	failures := make([]error, n)
	var group errgroup.Group
	group.SetLimit(sideBySide)
	for i := range n {
		group.Go(func() error {
			failures[i] = Guarded(func() error { return do(i) })
			return nil
		})
	}
	_ = group.Wait() // each failure is in its own place
	return failures
}

// Guarded turns a panic into an error. Outside a request's own goroutine one would end the process, and in standalone the redirects.
func Guarded(do func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return do()
}
