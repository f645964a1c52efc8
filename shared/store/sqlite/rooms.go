package sqlite

import (
	"context"

	"waypost/shared/link"
	"waypost/shared/room"
	"waypost/shared/store"
	"waypost/shared/store/internal/keyrow"
)

// rooms implements store.Rooms.
type rooms struct{ db *database }

func (s rooms) Create(ctx context.Context, r room.Room) error {
	return keyrow.CreatedOne(s.db.createKeys(ctx, []keyrow.Row{keyrow.OfRoom(&r)}))
}

func (s rooms) Get(ctx context.Context, id string) (room.Room, error) {
	return keyrow.First(keyrow.Rooms(s.db.holdersByID(ctx, keyrow.Room, id)))
}

func (s rooms) Replace(ctx context.Context, was, next room.Room) error {
	return s.db.replaceKey(ctx, keyrow.OfRoom(&was), keyrow.OfRoom(&next))
}

func (s rooms) Remove(ctx context.Context, was room.Room) error {
	return s.db.removeKey(ctx, keyrow.OfRoom(&was))
}

func (s rooms) List(ctx context.Context, workspace string, page store.Page) ([]room.Room, error) {
	return keyrow.Rooms(s.db.newestHolders(ctx, keyrow.Room, workspace, page))
}

// aliases implements store.Aliases.
type aliases struct{ db *database }

func (s aliases) Create(ctx context.Context, a link.Alias) error {
	return keyrow.CreatedOne(s.db.createKeys(ctx, []keyrow.Row{keyrow.OfAlias(&a)}))
}

func (s aliases) Replace(ctx context.Context, was store.Holder, a link.Alias) error {
	return s.db.replaceKey(ctx, keyrow.Of(was), keyrow.OfAlias(&a))
}

func (s aliases) Remove(ctx context.Context, was link.Alias) error {
	return s.db.removeKey(ctx, keyrow.OfAlias(&was))
}
