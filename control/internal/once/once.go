// Package once makes requests idempotent: one that arrives twice, at any control, acts once and gets the same answer both times.
//
// A request is known by an id that only its sender can repeat. The store sees a keyed hash of the id,
// and the answer encrypted under another, so it learns no token even together with --secret.
package once

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"waypost/shared/fault"
	"waypost/shared/secret"
	"waypost/shared/store"
)

const (
	// Life is how long an answer is kept.
	Life = 10 * time.Minute
	// lease is how long a claim outlives a control that died with it.
	lease = 20 * time.Second
	// format is part of every key, so a release never reads an answer in another's format.
	format = "answers 1"
)

// Answers is safe for concurrent use.
type Answers struct {
	store  store.Answers
	secret secret.Key
}

// New returns the answers of one installation.
func New(answers store.Answers, key secret.Key) Answers { return Answers{answers, key} }

func (a Answers) key(id string) string {
	return fmt.Sprintf("%x", a.secret.Derive(format+" key "+id))
}

func (a Answers) box(id string) secret.Box { return a.secret.Box(format + " value " + id) }

// Save keeps the answer to a request, which must not be empty.
func (a Answers) Save(ctx context.Context, id string, answer []byte) error {
	return a.store.Put(ctx, a.key(id), a.box(id).Seal(answer), Life)
}

// Find returns the answer to a request, or nil if there is none yet.
func (a Answers) Find(ctx context.Context, id string) ([]byte, error) {
	sealed, err := a.store.Get(ctx, a.key(id))
	if errors.Is(err, store.ErrNotFound) || err == nil && len(sealed) == 0 {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return a.box(id).Open(sealed)
}

// Do calls act, unless the request has an answer, which it then returns. While the same request is under way
// elsewhere it waits, until ctx ends. An act that returns nil has changed nothing, and a repeat may try again.
// An error after act has run means that its answer was not saved.
func (a Answers) Do(ctx context.Context, id string, act func() []byte) (earlier []byte, err error) {
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
		switch err := a.store.Add(ctx, a.key(id), nil, lease); {
		case err == nil:
			return nil, a.actAndSave(context.WithoutCancel(ctx), id, act)
		case !errors.Is(err, store.ErrExists):
			return nil, err
		}
		if earlier, err := a.Find(ctx, id); earlier != nil || err != nil {
			return earlier, err
		}
		select {
		case <-ctx.Done():
			return nil, fault.New(fault.Conflict, "This was already sent, and is still being worked on. Reload this page in a while to see how it ended.")
		case <-time.After(pause):
		}
	}
}

func (a Answers) actAndSave(ctx context.Context, id string, act func() []byte) error {
	answer := a.whileClaimed(ctx, id, act)
	ctx, cancel := context.WithTimeout(ctx, store.WriteDeadline)
	defer cancel()
	if answer == nil {
		return a.store.Delete(ctx, a.key(id))
	}
	return a.Save(ctx, id, answer)
}

// whileClaimed renews the claim for as long as act runs.
func (a Answers) whileClaimed(ctx context.Context, id string, act func() []byte) []byte {
	var renewer sync.WaitGroup
	done := make(chan struct{})
	defer renewer.Wait()
	defer close(done)
	renewer.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(lease / 4):
				_ = a.store.Put(ctx, a.key(id), nil, lease) // there are three more tries before the lease ends
			}
		}
	})
	return act()
}
