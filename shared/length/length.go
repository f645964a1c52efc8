// Package length measures what people type, in the characters that they see.
package length

import (
	"github.com/rivo/uniseg"

	"waypost/shared/fault"
)

// BytesPerCharacter bounds the average size of a text's characters, since one character can hold any
// number of combining marks. A regional flag has 28 bytes, and the emoji of a family 25.
const BytesPerCharacter = 32

// Of counts grapheme clusters: a flag, a joined emoji and a letter with its accents are one character each.
func Of(text string) int { return uniseg.GraphemeClusterCount(text) }

// Check refuses a field's text that has more than most characters, or more bytes than that many may take.
// The message begins with what, such as "A title".
func Check(field, what, text string, most int) error {
	if len(text) <= most {
		return nil
	}
	if n := Of(text); n > most {
		return fault.Invalid(field, "%s has at most %d characters; this one has %d.", what, most, n)
	}
	if room := most * BytesPerCharacter; len(text) > room {
		return fault.Invalid(field, "%s takes at most %d bytes; this one takes %d. Remove some accents or emoji.", what, room, len(text))
	}
	return nil
}
