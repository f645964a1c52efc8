package link

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// unsafeSchemes run code, or open what is on the visitor's own device.
var unsafeSchemes = []string{"javascript", "vbscript", "data", "blob", "file", "filesystem", "view-source"}

// Schemes are those besides http and https that a destination may have.
type Schemes []string

// Check refuses what is no scheme, or must never be allowed.
func (s Schemes) Check() error {
	for _, scheme := range s {
		if schemePrefix.FindString(scheme+":") != scheme+":" {
			return fmt.Errorf("%q is not a scheme such as mailto, written without a colon", scheme)
		}
		if slices.Contains(unsafeSchemes, strings.ToLower(scheme)) {
			return fmt.Errorf("%s is never allowed, because it can run code or open a visitor's files", scheme)
		}
	}
	return nil
}

// Parse is ParseDestination for a URL that may also have one of the schemes.
func (s Schemes) Parse(typed string) (Destination, error) {
	text := strings.TrimSpace(typed)
	scheme, rest, found := strings.Cut(text, ":")
	if !found || webScheme(scheme) || !slices.ContainsFunc(s, func(allowed string) bool { return strings.EqualFold(allowed, scheme) }) {
		return ParseDestination(text)
	}
	d := Destination{URL: scheme + ":" + escape(rest), Scheme: strings.ToLower(scheme)}
	switch {
	case rest == "":
		return Destination{}, badURL("Write an address after %q.", text)
	case len(d.URL) > MaxURLBytes:
		return Destination{}, badURL("A URL has at most %d bytes; once encoded, this one has %d.", MaxURLBytes, len(d.URL))
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return Destination{}, badURL("A URL must be UTF-8 text without line breaks or other control characters.")
	}
	if web, err := ParseDestination("https:" + rest); err == nil {
		d.Host = web.Host
	}
	return d, nil
}

// ParseStored reads a destination that was accepted before, under whichever schemes were allowed then.
func ParseStored(destination string) (Destination, error) {
	scheme, _, _ := strings.Cut(destination, ":")
	return Schemes{scheme}.Parse(destination)
}

func webScheme(scheme string) bool {
	return strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https")
}
