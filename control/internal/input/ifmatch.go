package input

import (
	"strconv"
	"strings"

	"waypost/shared/fault"
)

// ETag returns the entity tag of a link or a poll at a revision. Clicks and votes do not change it.
func ETag(revision int64) string { return `"` + strconv.FormatInt(revision, 10) + `"` }

// IfMatch is the condition of a change, as the header If-Match writes it: entity tags, or "*". The empty one always holds.
type IfMatch string

// Check refuses a revision that the condition does not name. Call it on the record that is to be replaced, inside record.RetryStale.
func (m IfMatch) Check(revision int64, what string) error {
	if m == "" {
		return nil
	}
	for tag := range strings.SplitSeq(string(m), ",") {
		// A proxy that compresses an answer marks its tag as weak.
		if tag = strings.TrimSpace(tag); tag == "*" || strings.TrimPrefix(tag, "W/") == ETag(revision) {
			return nil
		}
	}
	return fault.New(fault.ChangedMeanwhile, "The %s was changed after you read it. Read it again, and send its new ETag as If-Match.", what).
		OnPages("The %s was changed just now. Nothing is saved yet, so save again.", what)
}
