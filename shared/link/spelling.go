package link

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// trailing is what sentences leave stuck to the end of a link.
	trailing = `/.,;:!?)]}>'"’”»…。`
	// markup is what chat apps and mail put around one.
	markup = "*~`|\\＞"
)

var (
	generatedShape = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{4}[A-Za-z0-9]$`)
	// wordShape matches Spring, SALE24, MySale and anything without capitals.
	wordShape = regexp.MustCompile(`^(([A-Z][a-z]{2,}|[A-Z]{3,})[-_]?[0-9]*|([A-Z][a-z]*[aeiouy][a-z]*){2}|[^A-Z]*)$`)
)

// Spellings lists what is tried, in order, when key is not found: the key without trailing punctuation, then without
// any stray or invisible characters, each also in lower case, and last its folded form. It never lists key itself.
func Spellings(key string) []string {
	var tries []string
	// An imported key may itself end in a stray character, so the smaller cut comes first.
	trimmed := norm.NFC.String(strings.TrimRight(key, trailing))
	bare := norm.NFC.String(strings.Map(dropInvisible, strings.TrimRightFunc(key, stray)))
	for _, try := range [...]string{trimmed, strings.ToLower(trimmed), bare, strings.ToLower(bare), foldKey(bare)} {
		if try != key && try != "" && !slices.Contains(tries, try) {
			tries = append(tries, try)
		}
	}
	return tries
}

func stray(r rune) bool {
	if unicode.IsLetter(r) || unicode.IsDigit(r) {
		return false
	}
	return strings.ContainsRune(trailing+markup+"\uFFFC\uFFFD", r) || unicode.In(r, unicode.White_Space, unicode.Cc, unicode.Cf,
		unicode.Variation_Selector, unicode.Terminal_Punctuation, unicode.Quotation_Mark, unicode.Ps, unicode.Pe)
}

// dropInvisible is for strings.Map. It keeps the joiners, which are part of Persian words and of emoji.
func dropInvisible(r rune) rune {
	if r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r) && !unicode.Is(unicode.Join_Control, r) {
		return -1
	}
	return r
}

// foldKey goes through upper case, so that letters with two lower-case forms, such as σ and ς, end as one.
func foldKey(key string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, norm.NFC.String(key))
}

// Folded returns the name that all spellings of n in upper and lower case share.
func (n Name) Folded() Name { return Name{Domain: n.Domain, Key: foldKey(n.Key)} }

// IgnoresCase reports whether a visitor may type the link's key in any case, which generated keys do not allow.
// A link that does not record who made its key is judged by the key's shape.
func (l *Link) IgnoresCase() bool { return l.KeyChosen || !looksGenerated(l.Key) }

func looksGenerated(key string) bool {
	return len(key) == generatedLength && generatedShape.MatchString(key) && !wordShape.MatchString(key)
}
