package store

import (
	"context"
	"time"

	"waypost/shared/link"
	"waypost/shared/poll"
)

// Catalog is the durable store: links, polls, accounts, domains and archived counts.
// A write that returned has reached the disk, and every later read sees it.
type Catalog struct {
	Keys  Keys
	Links Links
	Polls Polls
	Tables
}

// Holder is the link (perhaps a deleted one) or the poll that is stored under a name. Both are nil if the name is free.
type Holder struct {
	Link *link.Link
	Poll *poll.Poll
}

// Keys is the one unique index of names that links and polls share.
type Keys interface {
	// Resolve returns the link or poll stored under each name, in the order of names.
	Resolve(ctx context.Context, names []link.Name) ([]Holder, error)
	// Find is Resolve for a visit, and leaves deleted links out. Where nothing else has a name that is its own
	// Folded form, it returns the link that has the name in another letter case, if exactly one that IgnoresCase does.
	Find(ctx context.Context, names []link.Name) ([]Holder, error)
	// Beneath returns up to limit links, deleted ones too, that are not the workspace except's, and whose key is that
	// of one of the names, a slash and more. It ignores letter case as Find does. Names that overlap may give a link twice.
	Beneath(ctx context.Context, names []link.Name, except string, limit int) ([]Holder, error)
	// Releasable returns up to limit links and polls whose ReleaseAt has passed.
	Releasable(ctx context.Context, now time.Time, limit int) ([]Holder, error)
	// Release deletes what Releasable returns, but not its clicks or votes. It returns those deleted so far, even with an error.
	Release(ctx context.Context, now time.Time, limit int) ([]Holder, error)
	// Each visits every link and poll, deleted links too, until visit fails. It is for backups.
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
