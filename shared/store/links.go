package store

import (
	"context"
	"time"

	"waypost/shared/click"
	"waypost/shared/link"
)

// Links holds the links.
type Links interface {
	// Create stores the links in one round trip, and reports for each whether its name was taken.
	Create(ctx context.Context, links []link.Link) (taken []bool, err error)
	// Get returns the link, or ErrNotFound, also for a deleted one.
	Get(ctx context.Context, id string) (link.Link, error)
	// GetMany returns those of the links that Get would find, in no order, in one round trip.
	GetMany(ctx context.Context, ids []string) ([]link.Link, error)
	// Replace puts next, exactly as given, in the place of was; next may have another id or name.
	// It returns ErrStale unless the stored link still has the id, name and revision
	// of was, and ErrExists if next's name is taken.
	Replace(ctx context.Context, was, next link.Link) error
	// Remove deletes the link and frees its name, or returns ErrStale as Replace does.
	Remove(ctx context.Context, was link.Link) error
	// List returns a workspace's links that are not deleted, newest first.
	List(ctx context.Context, q LinkQuery) ([]link.Link, error)
	// Count returns how many links List has for a query with only a workspace and at most one of Tag, Domain and URL.
	// It reads an index and no link, and stops at the query's Limit.
	Count(ctx context.Context, q LinkQuery) (int64, error)
	// IDs returns, in no order, the ids of the links that Count counts for a query with one of Tag, Domain and URL. It decodes no link.
	IDs(ctx context.Context, q LinkQuery) ([]string, error)
	// MostCarried is Analytics.MostClicked for the clicks that links carry from an import. It reads an index, and lists no deleted link.
	MostCarried(ctx context.Context, workspace string, after *click.Total, limit int) ([]click.Total, error)
	// Tags returns up to limit of a workspace's tags that sort after the given one, by their bytes. It reads every link.
	Tags(ctx context.Context, workspace, after string, limit int) ([]TagCount, error)
}

// TagCount is how many of a workspace's links have a tag.
type TagCount struct {
	Name  string
	Links int64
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
	// Domain is a custom domain, and URL the destination. Both match exactly.
	Domain, URL string
	// Skip leaves out so many links at the start of the page. It is for the queries that Count takes, without After.
	Skip int
	Page
}
