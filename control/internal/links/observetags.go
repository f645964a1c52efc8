package links

import (
	"context"

	"waypost/control/internal/access"
)

// TagObserver is told that a tag of the actor's workspace has a new name, before that is answered.
// The new name is empty if the tag is removed, or merged into another. Its error fails the request.
type TagObserver func(ctx context.Context, actor access.Actor, name, newName string) error

// ObserveTags sets the observer of tags. Call it before the service is used.
func (s *Service) ObserveTags(observer TagObserver) { s.tagObserver = observer }

// aroundRetagging tells the observer of the change that start stores, unless that fails.
func (s *Service) aroundRetagging(ctx context.Context, actor access.Actor, from, to string, start func() error) error {
	merged, err := s.CountTagged(ctx, actor, to)
	if err != nil {
		return err
	}
	if err := start(); err != nil || s.tagObserver == nil {
		return err
	}
	if merged > 0 {
		to = ""
	}
	// The change is stored, so a client that hangs up must not cancel this.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), observerTimeout)
	defer cancel()
	return s.tagObserver(ctx, actor, from, to)
}
