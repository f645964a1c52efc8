package mongodb

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"waypost/shared/poll"
	"waypost/shared/store"
	"waypost/shared/store/internal/keyrow"
)

// polls implements store.Polls.
type polls struct{ keys keys }

func (s polls) Create(ctx context.Context, p poll.Poll) error {
	return keyrow.CreatedOne(s.keys.create(ctx, []keyrow.Row{keyrow.OfPoll(&p)}))
}

// Get looks the poll up by its name, which reaches one shard.
func (s polls) Get(ctx context.Context, id string) (poll.Poll, error) {
	filter := doc(is("key", id), is("domain", ""), is("kind", keyrow.Poll))
	return keyrow.First(keyrow.Polls(holdersIn(s.keys.find(ctx, filter, options.Find(), 1))))
}

func (s polls) Replace(ctx context.Context, was, next poll.Poll) error {
	return s.keys.replace(ctx, keyrow.OfPoll(&was), keyrow.OfPoll(&next))
}

func (s polls) Remove(ctx context.Context, was poll.Poll) error {
	return s.keys.remove(ctx, keyrow.OfPoll(&was))
}

func (s polls) List(ctx context.Context, workspace string, page store.Page) ([]poll.Poll, error) {
	return keyrow.Polls(holdersIn(s.keys.newest(ctx, byAge, listed(workspace, page, is("kind", keyrow.Poll)), page.Limit)))
}
