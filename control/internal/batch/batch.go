// Package batch lets concurrent requests share round trips to a store.
package batch

import (
	"context"
	"errors"
	"sync"
	"time"

	"waypost/shared/fault"
)

const (
	maxSize = 256
	// maxWait is how long a batch waits for the one before it, so that a slow store's delays do not add up.
	maxWait = 50 * time.Millisecond
	timeout = 20 * time.Second
)

var errPanicked = errors.New("the request that ran this batch panicked")

// Group collects the calls that have the same key. A lone call runs at once, and those that arrive
// meanwhile make the next batch. No call joins a batch that has started, so none gets a result older than itself.
type Group[In, Out any] struct {
	run func(context.Context, []In) ([]Out, error)

	mu sync.Mutex
	// newest has the last batch of each key, until that is done.
	newest map[string]*batch[In, Out]
}

type batch[In, Out any] struct {
	inputs  []In
	started bool
	// done is closed once outputs and err are set.
	done    chan struct{}
	outputs []Out
	err     error
}

// NewGroup returns a group whose batches go to run, which returns an output for each input, or one error for all.
func NewGroup[In, Out any](run func(context.Context, []In) ([]Out, error)) *Group[In, Out] {
	return &Group[In, Out]{run: run, newest: map[string]*batch[In, Out]{}}
}

// Do returns the output for one input. The first call of a batch runs it, to its end even if that call's ctx is canceled.
func (g *Group[In, Out]) Do(ctx context.Context, key string, input In) (output Out, _ error) {
	b, place, previous := g.join(key, input)
	if place == 0 {
		g.lead(ctx, key, b, previous)
	} else {
		select {
		case <-b.done:
		case <-ctx.Done():
			return output, fault.Away(ctx.Err())
		}
	}
	if b.err != nil {
		return output, b.err
	}
	return b.outputs[place], nil
}

// join adds the input to a batch. If that is a new one, previous is the batch that it follows, or nil.
func (g *Group[In, Out]) join(key string, input In) (b *batch[In, Out], place int, previous *batch[In, Out]) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if b = g.newest[key]; b == nil || b.started || len(b.inputs) == maxSize {
		previous, b = b, &batch[In, Out]{done: make(chan struct{}), err: errPanicked}
		g.newest[key] = b
	}
	b.inputs = append(b.inputs, input)
	return b, len(b.inputs) - 1, previous
}

func (g *Group[In, Out]) lead(ctx context.Context, key string, b, previous *batch[In, Out]) {
	if previous != nil {
		select {
		case <-previous.done:
		case <-time.After(maxWait):
		}
	}
	g.mu.Lock()
	b.started = true
	g.mu.Unlock()
	defer g.finish(key, b)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	b.outputs, b.err = g.run(ctx, b.inputs)
}

func (g *Group[In, Out]) finish(key string, b *batch[In, Out]) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.newest[key] == b {
		delete(g.newest, key)
	}
	close(b.done)
}
