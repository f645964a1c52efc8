package sqlite

import (
	"context"

	"waypost/shared/poll"
	"waypost/shared/store"
	"waypost/shared/store/internal/keyrow"
)

// polls implements store.Polls.
type polls struct{ db *database }

func (s polls) Create(ctx context.Context, p poll.Poll) error {
	return keyrow.CreatedOne(s.db.createKeys(ctx, []keyrow.Row{keyrow.OfPoll(&p)}))
}

func (s polls) Get(ctx context.Context, id string) (poll.Poll, error) {
	return keyrow.First(keyrow.Polls(s.db.holdersByID(ctx, keyrow.Poll, id)))
}

func (s polls) Replace(ctx context.Context, was, next poll.Poll) error {
	return s.db.replaceKey(ctx, keyrow.OfPoll(&was), keyrow.OfPoll(&next))
}

func (s polls) Remove(ctx context.Context, was poll.Poll) error {
	return s.db.removeKey(ctx, keyrow.OfPoll(&was))
}

func (s polls) List(ctx context.Context, workspace string, page store.Page) ([]poll.Poll, error) {
	return keyrow.Polls(s.db.newestHolders(ctx, keyrow.Poll, workspace, page))
}
