package link

import (
	"slices"
	"strings"
	"unicode"
)

// Bounds on a link's share of the search index.
const (
	maxTerms     = 48
	maxTermRunes = 24
)

// Terms lists the words by which a search finds the link: those of its key, tags, title and destination.
func (l *Link) Terms() []string {
	return Words(l.Key + " " + strings.Join(l.Tags, " ") + " " + l.Title + " " + l.URL)
}

// Words splits text into distinct lower-case words. A search matches a link
// when each of the search's words is the start of one of the link's terms.
func Words(text string) []string {
	var words []string
	apart := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), apart) {
		if word == "http" || word == "https" || word == "www" {
			continue // nearly every link has them
		}
		if len(word) > maxTermRunes {
			runes := []rune(word)
			word = string(runes[:min(len(runes), maxTermRunes)])
		}
		if !slices.Contains(words, word) {
			words = append(words, word)
		}
		if len(words) == maxTerms {
			break
		}
	}
	return words
}
