package keyrow

import (
	"crypto/sha256"
	"encoding/hex"

	"waypost/shared/link"
	"waypost/shared/store"
)

// Marks lists what a search index has of a link beside its words: terms that match exactly, and that no word can start.
// They are stored, so a change here needs a migration.
func Marks(l *link.Link) []string {
	marks := WantedMarks(store.LinkQuery{URL: l.URL, Domain: l.Domain})
	for _, tag := range l.Tags {
		marks = append(marks, TagMark(tag))
	}
	return marks
}

// WantedMarks lists the marks that a query's links have, the rarest kind first.
func WantedMarks(q store.LinkQuery) (marks []string) {
	if q.URL != "" {
		sum := sha256.Sum256([]byte(q.URL))
		marks = append(marks, "="+hex.EncodeToString(sum[:8]))
	}
	if q.Tag != "" {
		marks = append(marks, TagMark(q.Tag))
	}
	if q.Domain != "" {
		marks = append(marks, "@"+q.Domain)
	}
	return marks
}

// TagMark is the mark of the links that have a tag.
func TagMark(tag string) string { return "#" + tag }
