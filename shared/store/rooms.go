package store

import (
	"context"
	"time"

	"waypost/shared/link"
	"waypost/shared/room"
)

// Rooms holds the rooms. Its methods behave as those of Polls do.
type Rooms interface {
	// Create returns ErrExists when anything has the code as its key.
	Create(ctx context.Context, r room.Room) error
	Get(ctx context.Context, id string) (room.Room, error)
	Replace(ctx context.Context, was, next room.Room) error
	Remove(ctx context.Context, was room.Room) error
	List(ctx context.Context, workspace string, page Page) ([]room.Room, error)
}

// Aliases holds the further names of polls and rooms. Keys reads them.
type Aliases interface {
	// Create returns ErrExists when anything has the name.
	Create(ctx context.Context, a link.Alias) error
	// Replace stores a in place of the alias or the deleted link that has its name, or returns ErrStale.
	Replace(ctx context.Context, was Holder, a link.Alias) error
	// Remove returns ErrStale if the name is no longer this alias's.
	Remove(ctx context.Context, was link.Alias) error
}

// AudienceLife is how long an edge's report to Audiences counts.
const AudienceLife = 6 * time.Second

// Audiences counts those who follow a room, over all edges. Nothing in it outlives AudienceLife, so no backup has it.
type Audiences interface {
	// Report replaces the number of followers that one edge has in a room.
	Report(ctx context.Context, roomID, edge string, followers int) error
	// Count returns the sum of the room's reports.
	Count(ctx context.Context, roomID string) (int, error)
}
