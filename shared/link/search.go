package link

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// Bounds on a link's share of the search index.
const (
	maxWords     = 48
	maxWordRunes = 24
	maxGrams     = 512
	// gramRunes is the length of the overlapping pieces into which text without spaces is cut.
	gramRunes = 3
)

// Terms lists the terms by which a search finds the link: the words of its key, tags, title and destination.
// Text in a script without spaces gives a term at each character, so it is found by any part.
func (l *Link) Terms() []string {
	return terms(l.Key+" "+strings.Join(l.Tags, " ")+" "+l.Title+" "+l.URL, 1, maxGrams)
}

// Words splits a search into distinct folded words. A search matches a link
// when each of the search's words is the start of one of the link's terms.
func Words(text string) []string { return terms(text, gramRunes, maxWords) }

// terms cuts text without spaces into up to mostGrams pieces, and ends each run with the piece that has lastGram runes.
func terms(text string, lastGram, mostGrams int) []string {
	var words, grams []string
	for run := range runs(Fold(decodeURLs(text))) {
		if !unspaced(run[0]) {
			word := string(run[:min(len(run), maxWordRunes)])
			if word != "http" && word != "https" && word != "www" { // nearly every link has them
				words = addDistinct(words, word, maxWords)
			}
			continue
		}
		for i := 0; i == 0 || i+lastGram <= len(run); i++ {
			grams = addDistinct(grams, string(run[i:min(i+gramRunes, len(run))]), mostGrams)
		}
	}
	return append(words, grams...)
}

func addDistinct(terms []string, term string, most int) []string {
	if len(terms) == most || slices.Contains(terms, term) {
		return terms
	}
	return append(terms, term)
}

// runs yields the stretches of letters, digits and marks. One also ends where a script without spaces begins or ends.
func runs(text string) iter.Seq[[]rune] {
	apart := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }
	return func(yield func([]rune) bool) {
		for field := range strings.FieldsFuncSeq(text, apart) {
			for rest := []rune(field); len(rest) > 0; {
				end := 1
				for end < len(rest) && unspaced(rest[end]) == unspaced(rest[0]) {
					end++
				}
				if !yield(rest[:end]) {
					return
				}
				rest = rest[end:]
			}
		}
	}
}

// unspaced reports whether r is of a script that joins words without spaces. The long vowel sign ー belongs to no script.
func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}
