// Package fairqueue runs a few costly reads at a time, and at most one for each owner.
package fairqueue

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"waypost/shared/fault"
)

// Queue runs reads that return a T. It is safe for concurrent use.
type Queue[T any] struct {
	running chan struct{}
	maxWait time.Duration

	mu    sync.Mutex
	lanes map[string]*lane[T]
}

// lane queues one owner's tasks. Only the one at its head competes for a slot.
type lane[T any] struct {
	head  chan struct{}
	tasks []*task[T]
}

type task[T any] struct {
	key string
	// shared receives the result of another task's read, which spares this task its own.
	shared chan result[T]
}

type result[T any] struct {
	value T
	err   error
}

// New returns a queue that runs atOnce reads concurrently, and rejects one that has waited for maxWait.
func New[T any](atOnce int, maxWait time.Duration) *Queue[T] {
	return &Queue[T]{running: make(chan struct{}, atOnce), maxWait: maxWait, lanes: map[string]*lane[T]{}}
}

// Do runs read when it is the owner's turn. If ctx ends or the wait is too long, it returns an unavailable fault.
//
// The owner's calls that wait with the same key when a read starts get its value, so callers must not modify it.
// A read that finds its store unavailable fails all of the owner's waiting calls, or each would wait for a timeout in turn.
func (q *Queue[T]) Do(ctx context.Context, owner, key string, read func() (T, error)) (value T, err error) {
	wait, cancel := context.WithTimeout(ctx, q.maxWait)
	defer cancel()
	own := &task[T]{key: key, shared: make(chan result[T], 1)}
	lane := q.join(owner, own)
	defer q.leave(owner, own)
	for _, slots := range []chan struct{}{lane.head, q.running} {
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
		case shared := <-own.shared:
			return shared.value, shared.err
		case <-wait.Done():
			return value, fault.Away(fmt.Errorf("waiting behind other requests: %w", wait.Err()))
		}
	}
	sameKey := slices.DeleteFunc(q.tasks(owner), func(t *task[T]) bool { return t.key != key })
	switch value, err = read(); {
	case err == nil:
		share(sameKey, result[T]{value: value})
	case fault.Is(err, fault.Unavailable) && ctx.Err() == nil:
		share(q.tasks(owner), result[T]{err: err})
	}
	return value, err
}

func share[T any](tasks []*task[T], r result[T]) {
	for _, t := range tasks {
		select {
		case t.shared <- r:
		default: // it has one already
		}
	}
}

func (q *Queue[T]) tasks(owner string) []*task[T] {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clone(q.lanes[owner].tasks)
}

func (q *Queue[T]) join(owner string, t *task[T]) *lane[T] {
	q.mu.Lock()
	defer q.mu.Unlock()
	own := q.lanes[owner]
	if own == nil {
		own = &lane[T]{head: make(chan struct{}, 1)}
		q.lanes[owner] = own
	}
	own.tasks = append(own.tasks, t)
	return own
}

func (q *Queue[T]) leave(owner string, t *task[T]) {
	q.mu.Lock()
	defer q.mu.Unlock()
	own := q.lanes[owner]
	if own.tasks = slices.DeleteFunc(own.tasks, func(other *task[T]) bool { return other == t }); len(own.tasks) == 0 {
		delete(q.lanes, owner)
	}
}
