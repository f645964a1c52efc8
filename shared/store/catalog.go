package store

import (
	"context"
	"time"

	"waypost/shared/link"
	"waypost/shared/poll"
	"waypost/shared/room"
)

// Catalog is the durable store: links, polls, rooms, accounts, domains and archived counts.
// A write that returned has reached the disk, and every later read sees it.
type Catalog struct {
	Keys    Keys
	Links   Links
	Polls   Polls
	Rooms   Rooms
	Aliases Aliases
	Tables
}

// Holder is the one link (perhaps a deleted one), poll, room or alias that is stored under a name. All are nil if the name is free.
type Holder struct {
	Link  *link.Link
	Poll  *poll.Poll
	Room  *room.Room
	Alias *link.Alias
}

// Owner returns the workspace and the id of what holds the name. For an alias, the id is its target's.
func (h Holder) Owner() (workspace, id string) {
	switch {
	case h.Link != nil:
		return h.Link.Workspace, h.Link.ID
	case h.Poll != nil:
		return h.Poll.Workspace, h.Poll.ID
	case h.Room != nil:
		return h.Room.Workspace, h.Room.ID
	case h.Alias != nil:
		return h.Alias.Workspace, h.Alias.Target
	}
	return "", ""
}

// Name returns the name under which the holder is stored.
func (h Holder) Name() link.Name {
	switch {
	case h.Link != nil:
		return h.Link.Name
	case h.Alias != nil:
		return h.Alias.Name
	}
	_, id := h.Owner()
	return link.Name{Key: id}
}

// Address returns that of a poll or a room, and otherwise the zero one.
func (h Holder) Address() link.Address {
	switch {
	case h.Poll != nil:
		return h.Poll.Address
	case h.Room != nil:
		return h.Room.Address
	}
	return link.Address{}
}

// IsPage reports whether the name leads to a poll or a room, and not to a link.
func (h Holder) IsPage() bool { return h.Poll != nil || h.Room != nil || h.Alias != nil }

// Keys is the one unique index of names that links, polls, rooms and aliases share.
type Keys interface {
	// Resolve returns what is stored under each name, in the order of names.
	Resolve(ctx context.Context, names []link.Name) ([]Holder, error)
	// Find is Resolve for a visit, and leaves deleted links out. Where nothing else has a name that is its own
	// Folded form, it returns what has the name in another letter case, if exactly one alias or link that IgnoresCase does.
	Find(ctx context.Context, names []link.Name) ([]Holder, error)
	// Beneath returns up to limit aliases and links, deleted ones too, that are not the workspace except's, and whose key is that
	// of one of the names, a slash and more. It ignores letter case as Find does. Names that overlap may give a link twice.
	Beneath(ctx context.Context, names []link.Name, except string, limit int) ([]Holder, error)
	// Releasable returns up to limit links, polls and rooms whose ReleaseAt has passed.
	Releasable(ctx context.Context, now time.Time, limit int) ([]Holder, error)
	// Release deletes what Releasable returns, but not its clicks or votes. It returns those deleted so far, even with an error.
	Release(ctx context.Context, now time.Time, limit int) ([]Holder, error)
	// Each visits every holder, deleted links too, until visit fails. It is for backups.
	Each(ctx context.Context, visit func(Holder) error) error
}

// Polls holds the polls. Its methods behave as those of Links do.
type Polls interface {
	// Create returns ErrExists when a link or a poll has the id as its key.
	Create(ctx context.Context, p poll.Poll) error
	Get(ctx context.Context, id string) (poll.Poll, error)
	Replace(ctx context.Context, was, next poll.Poll) error
	Remove(ctx context.Context, was poll.Poll) error
	List(ctx context.Context, workspace string, page Page) ([]poll.Poll, error)
}
