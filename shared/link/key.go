package link

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"waypost/shared/fault"
	"waypost/shared/length"
)

// Limits of a key: an alias in the characters that a person sees, and any key in code points.
const (
	MaxAlias = 16
	MaxKey   = 255
)

const generatedLength = 6

// NewKey returns six random characters of URL-safe base64. None starts or ends
// with - or _, which chat apps cut off or read as emphasis, and none reads as a word.
func NewKey() string {
	for {
		var raw [generatedLength]byte
		_, _ = rand.Read(raw[:]) // never fails
		key := base64.RawURLEncoding.EncodeToString(raw[:])[:generatedLength]
		if looksGenerated(key) && !Reserved(key) {
			return key
		}
	}
}

// Waypost's own routes, which no key may take. A segment is reserved with every path below it, and a file only by itself.
var (
	reservedSegments = []string{"_", "api", "app", "create", "createURL", "health"}
	reservedFiles    = []string{"robots.txt", "favicon.ico"}
)

// Reserved reports whether the first segment of a path belongs to Waypost's own routes.
func Reserved(segment string) bool { return slices.Contains(reservedSegments, segment) }

// ReservedKey reports whether a whole key, which may have slashes, is one of Waypost's own routes. It allocates nothing.
func ReservedKey(key []byte) bool {
	first, _, _ := bytes.Cut(key, []byte("/"))
	return slices.ContainsFunc(reservedSegments, func(segment string) bool { return segment == string(first) }) ||
		slices.ContainsFunc(reservedFiles, func(file string) bool { return file == string(key) })
}

// ParseAlias checks a key that a person chose, and returns it in the composed form that keyboards type.
func ParseAlias(typed string) (string, error) {
	alias := norm.NFC.String(strings.TrimSpace(typed))
	for i, r := range alias {
		// Many scripts write vowels as marks on a letter.
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' && (i == 0 || !unicode.IsMark(r)) {
			return "", fault.Invalid("alias", "An alias cannot contain %q. Use letters, digits, - and _.", r)
		}
	}
	if n := length.Of(alias); n == 0 || n > MaxAlias {
		return "", fault.Invalid("alias", "An alias has 1 to %d characters; this one has %d.", MaxAlias, n)
	}
	if utf8.RuneCountInString(alias) > MaxKey {
		return "", fault.Invalid("alias", "This alias has too many marks on its letters.")
	}
	if Reserved(alias) {
		return "", fault.Invalid("alias", "%q is reserved for Waypost's own pages. Choose another alias.", alias)
	}
	return alias, nil
}

// CheckImportedKey checks a key from another shortener, which keeps its form if a visitor can reach it here.
func CheckImportedKey(key string) error {
	segments := strings.Split(key, "/")
	switch n := utf8.RuneCountInString(key); {
	case n == 0 || n > MaxKey:
		return fault.Invalid("alias", "A key has 1 to %d characters; this one has %d.", MaxKey, n)
	case !utf8.ValidString(key) || strings.ContainsFunc(key, unicode.IsControl):
		return fault.Invalid("alias", "A key must be UTF-8 text without control characters.")
	case ReservedKey([]byte(key)):
		return fault.Invalid("alias", "%q is reserved for Waypost's own pages.", segments[0])
	case key[0] == '.' || key[0] == '/':
		return fault.Invalid("alias", "A key cannot start with %q.", key[0])
	case strings.HasSuffix(key, "+"):
		return fault.Invalid("alias", "A key cannot end with '+', which opens a link's preview.")
	case slices.Contains(segments, ".") || slices.Contains(segments, "..") || strings.Contains(key, "//"):
		return fault.Invalid("alias", "A key cannot have ., .. or nothing between two slashes, because browsers and proxies remove them.")
	}
	return nil
}

// ShortURL is the address of a name. Other domains share the base URL's scheme and port.
func (n Name) ShortURL(base *url.URL) string {
	short := url.URL{Scheme: base.Scheme, Host: base.Host, Path: "/" + n.Key}
	if n.Domain != "" {
		short.Host = n.Domain
		if port := base.Port(); port != "" {
			short.Host += ":" + port
		}
	}
	return short.String()
}
