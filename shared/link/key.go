package link

import (
	"bytes"
	"cmp"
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

// Limits of a key: an alias, by default, in the characters that a person sees, and any key in code points.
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
// The dashboard's segments are reserved only on the default domain.
var (
	reservedSegments  = []string{"_", "api", "createURL", "health"}
	dashboardSegments = []string{"app", "create"}
	reservedFiles     = []string{"robots.txt", "favicon.ico"}
)

// Reserved reports whether the first segment of a path belongs to Waypost's own routes on the default domain.
func Reserved(segment string) bool {
	return slices.Contains(reservedSegments, segment) || slices.Contains(dashboardSegments, segment)
}

// ReservedKey reports whether a whole key, which may have slashes, is one of Waypost's own routes on the default domain. It allocates nothing.
func ReservedKey(key []byte) bool {
	first, _, _ := bytes.Cut(key, []byte("/"))
	return among(reservedSegments, first) || among(dashboardSegments, first) || among(reservedFiles, key)
}

// DashboardKey reports whether a key is reserved on the default domain, and free on the others. It allocates nothing.
func DashboardKey(key []byte) bool {
	first, _, _ := bytes.Cut(key, []byte("/"))
	return among(dashboardSegments, first)
}

func among(list []string, text []byte) bool {
	return slices.ContainsFunc(list, func(item string) bool { return item == string(text) })
}

// Reserved reports whether the key is one of Waypost's own routes on its domain.
func (n Name) Reserved() bool {
	return ReservedKey([]byte(n.Key)) && (n.Domain == "" || !DashboardKey([]byte(n.Key)))
}

// AliasRules say which keys a person may choose.
type AliasRules struct {
	Domain string
	// Longest is in the characters that a person sees. 0 stands for MaxAlias.
	Longest int
	// Paths allows slashes and dots.
	Paths bool
}

// ParseAlias is AliasRules.Parse for the default domain and length, without slashes and dots.
func ParseAlias(typed string) (string, error) { return AliasRules{}.Parse(typed) }

// Parse checks a key that a person chose, and returns it in the composed form that keyboards type.
func (rules AliasRules) Parse(typed string) (string, error) {
	alias := norm.NFC.String(strings.TrimSpace(typed))
	for i, r := range alias {
		switch {
		case unicode.IsLetter(r), unicode.IsDigit(r), r == '-', r == '_':
		case i > 0 && unicode.IsMark(r): // many scripts write vowels as marks on a letter
		case !rules.Paths:
			return "", fault.Invalid("alias", "An alias cannot contain %q. Use letters, digits, - and _; with an account also / and dots.", r)
		case r != '/' && r != '.':
			return "", fault.Invalid("alias", "An alias cannot contain %q. Use letters, digits, -, _, / and dots.", r)
		}
	}
	if n, longest := length.Of(alias), cmp.Or(rules.Longest, MaxAlias); n == 0 || n > longest {
		return "", fault.Invalid("alias", "An alias has 1 to %d characters; this one has %d.", longest, n)
	}
	if utf8.RuneCountInString(alias) > MaxKey {
		return "", fault.Invalid("alias", "This alias has too many marks on its letters.")
	}
	if err := (Name{Domain: rules.Domain, Key: alias}).Check(); err != nil {
		return "", err
	}
	return alias, nil
}

// CheckImportedKey is Name.Check on the default domain.
func CheckImportedKey(key string) error { return Name{Key: key}.Check() }

// Check refuses a name that no visitor could reach. A key from another shortener needs no more, and keeps its form.
func (n Name) Check() error {
	key, segments := n.Key, strings.Split(n.Key, "/")
	switch count := utf8.RuneCountInString(key); {
	case count == 0 || count > MaxKey:
		return fault.Invalid("alias", "A key has 1 to %d characters; this one has %d.", MaxKey, count)
	case !utf8.ValidString(key) || strings.ContainsFunc(key, unicode.IsControl):
		return fault.Invalid("alias", "A key must be UTF-8 text without control characters.")
	case n.Reserved():
		return fault.Invalid("alias", "%q is reserved for Waypost's own pages. Choose another alias.", segments[0])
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
