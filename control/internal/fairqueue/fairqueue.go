// Package fairqueue runs a few costly tasks at a time, and at most one for each owner.
package fairqueue

import (
	"context"
	"fmt"
	"sync"
	"time"

	"waypost/shared/fault"
)

// Queue is safe for concurrent use.
type Queue struct {
	running chan struct{}
	maxWait time.Duration

	mu    sync.Mutex
	lanes map[string]*lane
}

// lane queues one owner's tasks. Only the one at its head competes for a slot.
type lane struct {
	head  chan struct{}
	tasks int
}

// New returns a queue that runs atOnce tasks concurrently, and rejects one that has waited for maxWait.
func New(atOnce int, maxWait time.Duration) *Queue {
	return &Queue{running: make(chan struct{}, atOnce), maxWait: maxWait, lanes: map[string]*lane{}}
}

// Do runs task when it is the owner's turn. If ctx ends or the wait is too long, it returns an unavailable fault.
func (q *Queue) Do(ctx context.Context, owner string, task func() error) error {
	ctx, cancel := context.WithTimeout(ctx, q.maxWait)
	defer cancel()
	own := q.join(owner)
	defer q.leave(owner, own)
	for _, slots := range []chan struct{}{own.head, q.running} {
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
		case <-ctx.Done():
			return fault.Away(fmt.Errorf("waiting behind other requests: %w", ctx.Err()))
		}
	}
	return task()
}

func (q *Queue) join(owner string) *lane {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.lanes[owner] == nil {
		q.lanes[owner] = &lane{head: make(chan struct{}, 1)}
	}
	q.lanes[owner].tasks++
	return q.lanes[owner]
}

func (q *Queue) leave(owner string, own *lane) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if own.tasks--; own.tasks == 0 {
		delete(q.lanes, owner)
	}
}
