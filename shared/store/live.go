package store

import (
	"context"
	"time"

	"waypost/shared/account"
	"waypost/shared/link"
)

// Live is the low-latency store: the cache, change notices, sessions, counters and rate limits.
type Live struct {
	Cache     Cache
	Sessions  Sessions
	Visits    Visits
	Limits    Limits
	Tallies   Tallies
	Answers   Answers
	Misses    Misses
	Audiences Audiences
}

// The timing of an edit. Control marks a name as changing and must finish its write within
// WriteDeadline. An edge fills the cache within FillDeadline of reading the catalog. Both
// end well inside MarkerLife, so a value read before an edit cannot be cached after it.
const (
	MarkerLife    = 10 * time.Second
	WriteDeadline = 4 * time.Second
	FillDeadline  = 3 * time.Second
	// CacheLife is the greatest age of a cached value.
	CacheLife = time.Hour
)

// SitesTopic is published after the domains or the blocked hosts changed. No name is spelled like it.
const SitesTopic = "sites"

// CertificateTopic, followed by a host, is how an edge asks control for that host's first certificate.
const CertificateTopic = "certificate:"

// Cache is the link cache that edges share, and the notices that invalidate their own caches.
// Its names are link.Name strings, and its values are the edge's to encode.
type Cache interface {
	// Get returns what is cached for each name, in the order of names, in one round trip.
	Get(ctx context.Context, names []string) ([]Cached, error)
	// Fill stores each value for at most CacheLife, but only where there is neither a value nor a marker.
	Fill(ctx context.Context, names, values []string) error
	// MarkChanging replaces each name's value with a marker for MarkerLife, then publishes the names.
	MarkChanging(ctx context.Context, names ...string) error
	// Publish tells every watcher to invalidate what it has cached for the topics: names, or SitesTopic.
	// It also carries CertificateTopic.
	Publish(ctx context.Context, topics ...string) error
	// Watch subscribes once, and calls changed for each topic published. It calls alive when the
	// subscription stands and then about five times a second, each time after a round trip
	// on the subscription's own connection. It returns when ctx ends or, within half a second,
	// when a notice may have been missed; it never reconnects.
	Watch(ctx context.Context, changed func(topic string), alive func()) error
}

// Cached is the state of one name in the cache. Both fields are zero when nothing is there.
type Cached struct {
	Value    string
	Changing bool
}

// Sessions holds logins under the hash of their token.
type Sessions interface {
	Put(ctx context.Context, hash string, s account.Session, idle time.Duration) error
	// Touch returns the session and extends its life to idle from now, or returns ErrNotFound.
	Touch(ctx context.Context, hash string, idle time.Duration) (account.Session, error)
	// Replace is Put for a session that exists. It returns ErrNotFound for one that has ended, and never brings it back.
	Replace(ctx context.Context, hash string, s account.Session, idle time.Duration) error
	// List returns up to limit of a user's sessions, the most recently used first, and extends none.
	// It may miss a session that has only been touched for over an hour, as one of the first release has.
	List(ctx context.Context, user string, limit int) ([]StoredSession, error)
	Delete(ctx context.Context, hash string) error
}

// StoredSession is a session with the hash of its token.
type StoredSession struct {
	Hash string
	account.Session
}

// Visits counts the visits of links that have a limit.
type Visits interface {
	// Spend takes one visit if fewer than limit are spent. A repeat with the same attempt id
	// within a minute takes no second one. It returns ErrNotFound until Resume is called for the link.
	Spend(ctx context.Context, linkID, attempt string, limit int64) (bool, error)
	// Resume sets a link's count, unless it has one.
	Resume(ctx context.Context, v link.Visits) error
	// Spent returns a link's count, or ErrNotFound.
	Spent(ctx context.Context, linkID string) (int64, error)
	// Archive passes the counts that changed to save, and passes each again until save has
	// succeeded for its latest value. Several callers may run at once.
	Archive(ctx context.Context, save func(link.Visits) error) error
	Delete(ctx context.Context, linkID string) error
}

// Rate is a token bucket: it allows a burst of Count events, and refills at Count every Per.
type Rate struct {
	Count int
	Per   time.Duration
}

// Limits holds rate limits that all processes share.
type Limits interface {
	// Take counts one event under key, and returns 0 if the rate allows it, else how long to wait.
	Take(ctx context.Context, key string, rate Rate) (wait time.Duration, err error)
	// Refund undoes one Take that was allowed.
	Refund(ctx context.Context, key string, rate Rate) error
}
