// Package link is the short link and its rules: keys, destinations, lifetimes and options.
// It does no I/O. The JSON tags are the stored form, not the API's.
package link

import "time"

// KeptFor is how long an expired or deleted link keeps its key.
const KeptFor = 90 * 24 * time.Hour

// Name is where a link or a poll is found. The default domain is "", so it can be changed.
type Name struct {
	Domain string `json:"domain,omitempty"`
	Key    string `json:"key"`
}

// String is "domain/key". A domain holds no slash, so no two names share one.
func (n Name) String() string { return n.Domain + "/" + n.Key }

// Link is a short link. Times are UTC, to the millisecond; a zero time is "never".
type Link struct {
	ID string `json:"id"`
	Name
	// KeyChosen says that the key is an alias or was imported. Links from before it was recorded lack it.
	KeyChosen bool `json:"key_chosen,omitempty"`
	// Workspace is empty for a link made without an account, which has a ManageHash instead.
	Workspace  string `json:"workspace,omitempty"`
	ManageHash string `json:"manage_hash,omitempty"`

	URL   string   `json:"url"`
	Title string   `json:"title,omitempty"`
	Tags  []string `json:"tags,omitempty"`
	Options
	// BlockCauses says why Blocked is set. Change both through SetBlock.
	BlockCauses BlockCauses `json:"block_causes,omitempty"`

	// CreatedBy is the id of the user or the workspace's API key that made or imported the link, if that is known.
	CreatedBy string    `json:"created_by,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// DeletedAt marks a link that is kept only to hold its key for its workspace.
	DeletedAt time.Time `json:"deleted_at,omitzero"`

	// CarriedClicks were counted elsewhere, before the link was imported.
	CarriedClicks int64 `json:"carried_clicks,omitempty"`
	// Revision is incremented with each change, so that two edits at once cannot overwrite each other.
	Revision int64 `json:"revision,omitempty"`
}

// Deleted reports whether the link is a tombstone, kept only to reserve its key.
func (l *Link) Deleted() bool { return !l.DeletedAt.IsZero() }

// Expired reports whether the link's lifetime has ended.
func (l *Link) Expired(now time.Time) bool {
	return !l.ExpiresAt.IsZero() && !now.Before(l.ExpiresAt)
}

// ReleaseAt is when the link may be removed from the catalog and its key reused by anyone, or zero for never.
func (l *Link) ReleaseAt() time.Time {
	switch {
	case l.Deleted():
		return l.DeletedAt.Add(KeptFor)
	case !l.ExpiresAt.IsZero():
		return l.ExpiresAt.Add(KeptFor)
	}
	return time.Time{}
}

// Destinations lists every URL that the link can send a visitor to, and the picture of its card.
func (l *Link) Destinations() []string {
	var urls []string
	for _, f := range l.urlFields() {
		urls = append(urls, *f.url)
	}
	return urls
}

// Target is one of a link's destinations.
type Target struct {
	// Field is its name in errors.
	Field, URL string
	// Forwards says that a visitor's path is added to it.
	Forwards bool
}

// Targets lists the URLs that a visitor can be sent to, with what is known of each.
func (l *Link) Targets() []Target {
	var targets []Target
	for _, f := range l.urlFields() {
		if f.name != cardImageField {
			targets = append(targets, Target{f.name, *f.url, l.ForwardPath && f.url != &l.FallbackURL})
		}
	}
	return targets
}

// Visits counts the visits of a link that has a visit limit.
type Visits struct {
	Link  string `json:"link"`
	Spent int64  `json:"spent"`
}
