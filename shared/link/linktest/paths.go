package linktest

import (
	"fmt"
	"net/url"
	"path"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"pgregory.net/rapid"
)

// AwkwardPath draws raw paths from the pieces that have moved redirects to other hosts and folders.
func AwkwardPath() *rapid.Generator[string] {
	pieces := rapid.SampledFrom([]string{
		"/", "/", "//", "..", "..", ".", "%2e", "%2E%2e", "%252e", "%2F", "%2f", "%252F", `\`, "%5C", "@", ":", ";", "%3B", "%3F", "%23", "#", "?",
		"%", "%2", "%00", "%09", "\t", "%0D%0A", " ", "+", "é", "\xff", "a", "evil.example", "https:",
	})
	return rapid.Map(rapid.SliceOfN(pieces, 0, 10), func(drawn []string) string { return strings.Join(drawn, "") })
}

// Beneath returns an error unless location is the destination with a longer path: to a
// browser, and to a server that decodes the path up to twice and takes backslashes for slashes.
func Beneath(destination, location string) error {
	want, err := whatwg.Parse(destination)
	if err != nil {
		return err
	}
	got, err := whatwg.Parse(location)
	if err != nil || strings.ContainsFunc(location, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fmt.Errorf("%q is not fit for a header", location)
	}
	if got.Scheme() != want.Scheme() || got.Host() != want.Host() || got.Username() != want.Username() || got.Search() != want.Search() || got.Hash() != want.Hash() {
		return fmt.Errorf("%q changes more than the path of %q", location, destination)
	}
	seen, folder := got.Pathname(), strings.TrimSuffix(want.Pathname(), "/")+"/"
	for range 3 {
		if !strings.HasPrefix(path.Clean(strings.ReplaceAll(seen, `\`, "/"))+"/", folder) {
			return fmt.Errorf("%q, read as %q, climbs above %q", location, seen, folder)
		}
		if decoded, err := url.PathUnescape(seen); err == nil {
			seen = decoded
		}
	}
	return nil
}
