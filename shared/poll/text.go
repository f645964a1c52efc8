package poll

import (
	"crypto/sha256"
	"encoding/base64"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"waypost/shared/fault"
	"waypost/shared/i18n"
	"waypost/shared/length"
)

// Limits of what voters type. Lengths are in the characters that a person sees.
const (
	MaxWord     = 40
	MaxEntry    = 500
	MaxNickname = 24

	// MaxSpellings is how many different spellings a word cloud holds, and MaxEntries how many questions a poll does.
	MaxSpellings = 10_000
	MaxEntries   = 1000
	// MaxEntriesEach is how many questions one voter may ask in a poll, with those that were removed.
	MaxEntriesEach = 20
	// MaxTextBytes bounds the stored size of all spellings or questions, which is a third more than the text's own.
	MaxTextBytes = 2_000_000
	// MaxPlayers is how many ballots a quiz takes, and so how many nicknames it holds.
	MaxPlayers = 200_000
)

// A mark that begins with textPrefix holds a voter's text. The stores keep the number of such
// counters, and the sum of their names' lengths, in two counters of their own.
const (
	textPrefix = "'"

	TextsMark     Mark = "#"
	TextBytesMark Mark = "#bytes"
)

// IsText reports whether the mark holds a voter's text.
func (m Mark) IsText() bool { return strings.HasPrefix(string(m), textPrefix) }

// packText makes text safe inside a mark: free of spaces, newlines and anything that JSON would escape.
func packText(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }

func unpackText(packed string) string {
	text, _ := base64.RawURLEncoding.DecodeString(packed) // only packText writes it
	return string(text)
}

// cleanTyped checks a voter's text, and turns each run of white space into one space.
func cleanTyped(field, what, typed string, longest int) (string, error) {
	text := strings.Join(strings.Fields(typed), " ")
	if Fold(text) == "" {
		return "", fault.Invalid(field, "%s cannot be empty.", what).WithText(i18n.M("Type something first."))
	}
	_, err := cleanText(field, what, text, 1, longest)
	switch {
	case err == nil:
		return text, nil
	case length.Of(text) > longest:
		return "", fault.From(err).WithText(i18n.N(longest, "Use at most %d character.", "Use at most %d characters."))
	case len(text) > longest*length.BytesPerCharacter:
		return "", errTooManyBytes.On(field)
	}
	return "", err
}

var errTooManyBytes = fault.Translated(fault.InvalidRequest, i18n.M("This text is too long. Remove some accents or emoji."))

// Fold returns what all spellings of a text share that differ only in case, width, spacing or invisible characters.
func Fold(text string) string {
	visible := strings.Map(func(r rune) rune {
		if isInvisible(r) {
			return -1
		}
		return r
	}, norm.NFKC.String(text))
	// Turkish pairs I with ı and İ with i, and other languages pair I with i. Only one letter for all four joins each pair.
	folded := strings.ReplaceAll(strings.ReplaceAll(cases.Fold().String(visible), "i\u0307", "i"), "ı", "i")
	return norm.NFKC.String(folded)
}

func isInvisible(r rune) bool {
	const firstTag, lastTag = 0xE0020, 0xE007F // these tell the flags of regions apart
	if r <= unicode.MaxASCII {
		return r == ' '
	}
	return (r < firstTag || r > lastTag) && unicode.In(r, unicode.White_Space, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

const removalPrefix = "x"

// removalMark is the counter that is set while the owner has removed a word or a nickname. It takes the folded text.
func removalMark(folded string) Mark {
	sum := sha256.Sum256([]byte(folded))
	return Mark(removalPrefix + base64.RawURLEncoding.EncodeToString(sum[:12]))
}
