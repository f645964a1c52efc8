package polls

import (
	"context"
	"time"

	"waypost/shared/poll"
)

const observerTimeout = 15 * time.Second

// Observer is told of a workspace's poll after a change is stored, and before it is answered. For a new poll, was is the zero one.
// Its error fails the request.
type Observer func(ctx context.Context, was, next *poll.Poll) error

// Observe sets the observer. Call it before the service is used.
func (s *Service) Observe(observer Observer) { s.observer = observer }

func (s *Service) report(ctx context.Context, was, next *poll.Poll) error {
	if s.observer == nil || next.Workspace == "" {
		return nil
	}
	// The change is stored, so a client that hangs up must not cancel this.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), observerTimeout)
	defer cancel()
	return s.observer(ctx, was, next)
}
