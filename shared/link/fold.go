package link

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

var (
	percentEncoded = regexp.MustCompile(`(%[0-9A-Fa-f]{2})+`)
	punycode       = regexp.MustCompile(`(?i)\bxn--[a-z0-9-]{1,59}`)
	// plainLetters replaces the Latin letters that Unicode does not decompose.
	plainLetters = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ð", "d", "ħ", "h", "ı", "i", "æ", "ae", "œ", "oe", "þ", "th")
)

// Fold returns text without differences of case, accents and character width. Stored search
// terms are made with it, so a change here needs a migration that indexes the links again.
func Fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	bare := strings.Map(dropAccent, norm.NFKD.String(text))
	return norm.NFC.String(plainLetters.Replace(cases.Fold().String(bare)))
}

// dropAccent is for strings.Map. It drops the marks that people leave out when they type: those of Latin, Greek,
// Cyrillic, Hebrew and Arabic. In other scripts, such as Devanagari and kana, a mark makes another letter.
func dropAccent(r rune) rune {
	const combiningAccents, arabicEnd = 0x0300, 0x06FF
	if r >= combiningAccents && r <= arabicEnd && unicode.Is(unicode.Mn, r) || unicode.Is(unicode.Variation_Selector, r) {
		return -1
	}
	return dropInvisible(r)
}

// decodeURLs returns text with its URLs as a browser shows them: without percent-encoding and Punycode.
func decodeURLs(text string) string {
	if strings.Contains(text, "%") {
		text = percentEncoded.ReplaceAllStringFunc(text, decodeWith(url.PathUnescape))
	}
	if strings.Contains(text, "--") {
		text = punycode.ReplaceAllStringFunc(text, decodeWith(idna.Lookup.ToUnicode))
	}
	return text
}

// decodeWith leaves alone what only looks encoded.
func decodeWith(decode func(string) (string, error)) func(string) string {
	return func(encoded string) string {
		if decoded, err := decode(encoded); err == nil && utf8.ValidString(decoded) {
			return decoded
		}
		return encoded
	}
}
