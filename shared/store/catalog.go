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
	// Releasable returns up to limit links and polls whose ReleaseAt has passed.
	Releasable(ctx context.Context, now time.Time, limit int) ([]Holder, error)
	// Release deletes what Releasable returns, but not its clicks or votes. It returns those deleted so far, even with an error.
	Release(ctx context.Context, now time.Time, limit int) ([]Holder, error)
	// Each visits every link and poll, deleted links too, until visit fails. It is for backups.
	Each(ctx context.Context, visit func(Holder) error) error
}

// Links holds the links.
type Links interface {
	// Create stores the links in one round trip, and reports for each whether its name was taken.
	Create(ctx context.Context, links []link.Link) (taken []bool, err error)
	// Get returns the link, or ErrNotFound, also for a deleted one.
	Get(ctx context.Context, id string) (link.Link, error)
	// Replace puts next, exactly as given, in the place of was; next may have another id or name.
	// It returns ErrStale unless the stored link still has the id, name and revision
	// of was, and ErrExists if next's name is taken.
	Replace(ctx context.Context, was, next link.Link) error
	// Remove deletes the link and frees its name, or returns ErrStale as Replace does.
	Remove(ctx context.Context, was link.Link) error
	// List returns a workspace's links that are not deleted, newest first.
	List(ctx context.Context, q LinkQuery) ([]link.Link, error)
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

// Page selects up to Limit items, by falling creation time and then falling id.
type Page struct {
	// After is the last item of the page before, or zero for the first page.
	After Position
	Limit int
}

// Position is an item's place in a list.
type Position struct {
	CreatedAt time.Time
	ID        string
}

// LinkQuery selects among one workspace's links. Empty fields select all.
type LinkQuery struct {
	Workspace string
	// Words come from link.Words. Each must be the start of one of the link's Terms.
	Words []string
	// Tag and Key match exactly; Key on any domain.
	Tag, Key string
	Page
}
