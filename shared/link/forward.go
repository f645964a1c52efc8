package link

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// MaxForwardDepth is the most segments in a key that forwards paths. It bounds the lookups for a path of any depth.
const MaxForwardDepth = 8

var (
	// dotSegment matches what some server takes for "..": also beside a backslash, spaces or path parameters.
	dotSegment = regexp.MustCompile(`[/\\][\x00- ]*\.[\x00- ]*\.[\x00- ]*([/\\;?#\x00]|$)`)
	escapes    = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)
)

// Parent is a key above a visitor's, which gets the visit if its link forwards paths.
type Parent struct {
	Key string
	// Rest is the visitor's path after it, from the slash.
	Rest string
}

// Parents lists what is tried, in order, when neither key nor its Spellings are found:
// each key above it from the longest, as typed and then folded.
func Parents(key string) []Parent {
	if !strings.Contains(key, "/") {
		return nil
	}
	var parents []Parent
	segments := strings.SplitN(key, "/", MaxForwardDepth+1)
	for n, end := len(segments)-1, len(key); n > 0; n-- {
		end -= len(segments[n]) + 1
		parents = append(parents, Parent{key[:end], key[end:]})
		if folded := foldKey(key[:end]); folded != key[:end] {
			parents = append(parents, Parent{folded, key[end:]})
		}
	}
	return parents
}

// RawRest returns a Parent's Rest as it is sent on. That is the end of the path as the visitor
// encoded it, since a server may tell %2F from a slash, unless the path had to be normalized.
func RawRest(rawPath, rest string) string {
	// Each byte of rest is one byte or one escape there.
	start := len(rawPath)
	for n := 0; n < len(rest) && start > 0; n++ {
		if start--; start >= 2 && isEscape(rawPath[start-2:]) {
			start -= 2
		}
	}
	raw := rawPath[start:]
	if decoded, err := url.PathUnescape(raw); err == nil && decoded == rest && strings.HasPrefix(raw, "/") {
		return raw
	}
	return strings.ReplaceAll(rest, "%", "%25")
}

// Climbs reports whether a raw path has a segment that a server could read as "..", however often it decodes the path.
func Climbs(raw string) bool {
	const decodings = 4
	for range decodings {
		decoded := escapes.ReplaceAllStringFunc(raw, func(escape string) string {
			c, _ := url.PathUnescape(escape) // it is well-formed
			return c
		})
		if decoded == raw {
			return dotSegment.MatchString(raw)
		}
		raw = decoded
	}
	return true
}

// WithPath adds a raw path, which starts with a slash and does not climb, to the path of a destination that has a host.
func WithPath(destination, raw string) string {
	end := strings.IndexAny(destination+"?", "?#")
	out := []byte(strings.TrimSuffix(destination[:end], "/"))
	for i, c := range []byte(raw) {
		if c > ' ' && c <= '~' && !strings.ContainsRune("\"#%<>?\\^`{|}", rune(c)) || isEscape(raw[i:]) {
			out = append(out, c)
		} else {
			out = fmt.Appendf(out, "%%%02X", c)
		}
	}
	return string(out) + destination[end:]
}

func isEscape(text string) bool {
	const hex = "0123456789ABCDEFabcdef"
	return len(text) >= 3 && text[0] == '%' && strings.IndexByte(hex, text[1]) >= 0 && strings.IndexByte(hex, text[2]) >= 0
}
