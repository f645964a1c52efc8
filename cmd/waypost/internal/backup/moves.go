package backup

import (
	"context"
	"errors"

	"waypost/shared/click"
	"waypost/shared/store"
)

// followLinks makes the moves in a part agree with the restored links. The links were read
// first, so one that moved while the backup was made is restored where it was, and so must its clicks be.
func (r *restorer) followLinks(ctx context.Context, part *click.Part) error {
	if len(part.Claims)+len(part.Moves) == 0 {
		return nil
	}
	if err := r.flushLinks(ctx); err != nil {
		return err
	}
	moves := part.AllMoves()
	part.Claims, part.Moves = nil, nil
	for _, move := range moves {
		l, err := r.Links.Get(ctx, move.Link)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if l.Workspace != "" && l.Workspace != move.To {
			part.Moves = append(part.Moves, click.Move{Link: l.ID, From: move.To, To: l.Workspace})
			move.To = l.Workspace
		}
		part.Moves = append(part.Moves, move)
	}
	return nil
}
