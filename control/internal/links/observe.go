package links

import (
	"context"
	"time"

	"waypost/shared/link"
)

const observerTimeout = 15 * time.Second

// Change is what happened to a link, as its workspace sees it. One that is claimed or moved in is created, and one that is moved out is deleted.
type Change int

// The changes.
const (
	Created Change = iota
	Updated
	Deleted
)

// Observer is told of links of one workspace, after their change is stored and before it is answered. Its error fails the request.
type Observer func(context.Context, Change, []link.Link) error

// Observe sets the observer. Call it before the service is used. It is not told of imports, nor of what Replace and Remove do.
func (s *Service) Observe(observer Observer) { s.observer = observer }

func (s *Service) report(ctx context.Context, change Change, links ...link.Link) error {
	if s.observer == nil || len(links) == 0 || links[0].Workspace == "" {
		return nil
	}
	// The change is stored, so a client that hangs up must not cancel this.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), observerTimeout)
	defer cancel()
	return s.observer(ctx, change, links)
}
