package mongodb

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"waypost/shared/link"
	"waypost/shared/room"
	"waypost/shared/store"
	"waypost/shared/store/internal/keyrow"
)

// rooms implements store.Rooms.
type rooms struct{ keys keys }

func (s rooms) Create(ctx context.Context, r room.Room) error {
	return keyrow.CreatedOne(s.keys.create(ctx, []keyrow.Row{keyrow.OfRoom(&r)}))
}

// Get looks the room up by its name, which reaches one shard.
func (s rooms) Get(ctx context.Context, id string) (room.Room, error) {
	filter := doc(is("key", id), is("domain", ""), is("kind", keyrow.Room))
	return keyrow.First(keyrow.Rooms(holdersIn(s.keys.find(ctx, filter, options.Find(), 1))))
}

func (s rooms) Replace(ctx context.Context, was, next room.Room) error {
	return s.keys.replace(ctx, keyrow.OfRoom(&was), keyrow.OfRoom(&next))
}

func (s rooms) Remove(ctx context.Context, was room.Room) error {
	return s.keys.remove(ctx, keyrow.OfRoom(&was))
}

func (s rooms) List(ctx context.Context, workspace string, page store.Page) ([]room.Room, error) {
	return keyrow.Rooms(holdersIn(s.keys.newest(ctx, byAge, listed(workspace, page, is("kind", keyrow.Room)), page.Limit)))
}

// aliases implements store.Aliases.
type aliases struct{ keys keys }

func (s aliases) Create(ctx context.Context, a link.Alias) error {
	return keyrow.CreatedOne(s.keys.create(ctx, []keyrow.Row{keyrow.OfAlias(&a)}))
}

func (s aliases) Replace(ctx context.Context, was store.Holder, a link.Alias) error {
	return s.keys.replace(ctx, keyrow.Of(was), keyrow.OfAlias(&a))
}

func (s aliases) Remove(ctx context.Context, was link.Alias) error {
	return s.keys.remove(ctx, keyrow.OfAlias(&was))
}
