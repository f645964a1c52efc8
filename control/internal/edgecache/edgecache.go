// Package edgecache keeps the edges' caches in step with control's writes to the catalog.
package edgecache

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

const publishDeadline = time.Second

// Notifier tells the edges what has changed.
type Notifier struct {
	cache store.Cache
	log   *slog.Logger
}

// New returns a Notifier that writes to the shared cache.
func New(cache store.Cache, log *slog.Logger) *Notifier { return &Notifier{cache, log} }

// WithInvalidation marks the names as changing in the cache, then runs write, so that no edge keeps
// the old value. The markers go first, so nothing is left to finish if this process dies.
func (n *Notifier) WithInvalidation(ctx context.Context, write func(context.Context) error, names ...link.Name) error {
	// A client that hangs up must not stop a change between two of its writes.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), store.WriteDeadline)
	defer cancel()
	if err := n.cache.MarkChanging(ctx, topics(names)...); err != nil {
		return fault.Away(fmt.Errorf("marking a key as changing: %w", err))
	}
	return write(ctx)
}

// Announce tells the edges of new names, which they may have cached as unknown.
func (n *Notifier) Announce(ctx context.Context, names ...link.Name) {
	if len(names) > 0 {
		n.Publish(ctx, topics(names)...)
	}
}

// Publish notifies the edges. It only logs a failure: the change is stored, and an edge that misses notifications rechecks by itself.
func (n *Notifier) Publish(ctx context.Context, topics ...string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), publishDeadline)
	defer cancel()
	if err := n.cache.Publish(ctx, topics...); err != nil {
		n.log.Warn("the edges were not told of a change", "error", err)
	}
}

// topics returns the names as the cache knows them.
func topics(names []link.Name) []string {
	spelled := make([]string, len(names))
	for i, name := range names {
		spelled[i] = name.String()
	}
	return spelled
}
