package linkfile

import (
	"fmt"
	"strings"

	"waypost/shared/length"
	"waypost/shared/link"
)

// fitTexts cuts a title and tags that another shortener allowed down to Waypost's limits, since the address matters more than they do.
// YOURLS, for one, takes the destination as the title of a page that has none.
func fitTexts(e *Entry) {
	cut := func(what string, text *string, most int) {
		if length.Check("", what, *text, most) != nil {
			*text = strings.TrimSpace(fmt.Sprintf("%.*s", most-1, *text)) + "…"
			e.Notes = append(e.Notes, fmt.Sprintf("%s was cut to %d characters.", what, most))
		}
	}
	l := &e.Link
	cut("The title", &l.Title, link.MaxTitle)
	if len(l.Tags) > link.MaxTags {
		e.Notes = append(e.Notes, fmt.Sprintf("The tags from %.40q on were left out: a link has at most %d.", l.Tags[link.MaxTags], link.MaxTags))
		l.Tags = l.Tags[:link.MaxTags]
	}
	for i := range l.Tags {
		cut("A tag", &l.Tags[i], link.MaxTag)
	}
}
