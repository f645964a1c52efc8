package linkfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"waypost/shared/fault"
	"waypost/shared/link"
)

const (
	maxCustomLinks = 20
	monthNames     = `(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)`
)

var (
	// mangledKey matches what spreadsheets make of keys such as 12e345, -ab1, 7, 3-4 and true,
	// and what database tools write for a missing key.
	mangledKey = regexp.MustCompile(`^(\d+([.,]\d+)?[Ee]\+\d+|\d+[.,]\d+[Ee]-\d+|#[A-Z/0]+[?!]?|Err:\d+|\d+[.,]0+|\d{1,3}(,\d{3})+|` +
		`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d|NULL|\\N|\d\d?-` + monthNames + `(-\d+)?|` + monthNames + `-\d\d|\d\d?[/.]\d\d?[/.]\d{4}|TRUE|FALSE)$`)
	digitsOnly = regexp.MustCompile(`^\d+$`)
)

// linkNames returns the row's names, first the one that keeps the clicks. A row without a key gives one with an empty key.
func (r *row) linkNames() []link.Name {
	main := cell(r, fieldShortURL, parseShortURL)
	if key := r.cells[fieldKey]; strings.Contains(key, "://") && key != main.Key {
		main = cell(r, fieldKey, parseShortURL)
	} else if key != "" {
		main.Key = r.key(key, main.Key)
	}
	// In Waypost's own files an empty domain is the default one, whatever the short URL was.
	if domain := cell(r, fieldDomain, parseDomain); domain != "" || r.name == ownFormat {
		main.Domain = domain
	}
	names := cell(r, fieldCustomURL, parseShortURLs)
	if main.Key != "" || len(names) == 0 {
		names = append([]link.Name{main}, slices.DeleteFunc(names, func(n link.Name) bool { return n == main })...)
	}
	for i, n := range names {
		if r.err == nil && r.name != ownFormat && strings.ContainsRune(n.Key, utf8.RuneError) {
			r.err = notUnicode()
		}
		names[i].Key = r.text(n.Key)
	}
	return names
}

// key returns the key that a cell holds. The path of the row's short URL, which no spreadsheet rewrites, confirms it.
func (r *row) key(typed, path string) string {
	if typed == path || strings.HasSuffix(path, "/"+typed) {
		return typed
	}
	// Visitors' paths are decoded before the lookup, so an encoded key could never be reached.
	if decoded, err := url.PathUnescape(typed); err == nil && utf8.ValidString(decoded) && r.name != ownFormat {
		typed = decoded
	}
	if strings.HasPrefix(typed, "/") {
		return cmp.Or(strings.Trim(typed, "/"), typed)
	}
	if !r.fromSheet {
		return typed
	}
	if meant, ok := strings.CutPrefix(typed, "'"); ok && (mangledKey.MatchString(meant) || digitsOnly.MatchString(meant)) {
		return meant
	}
	if mangledKey.MatchString(typed) || path != "" && digitsOnly.MatchString(typed) {
		r.reject(fieldKey, fault.InvalidRequest, "looks like a key that a spreadsheet turned into a number, a date or an error, or like a missing one. "+
			"Import the original file or, if this is the key, write an apostrophe before it")
	}
	return typed
}

// parseShortURL takes a short link apart, with or without its scheme.
func parseShortURL(text string) (link.Name, error) {
	d, err := link.ParseDestination(text)
	if err != nil || d.Path == "" {
		return link.Name{}, errors.New("is not a short link with a key, such as https://s.example/key")
	}
	return link.Name{Domain: d.Host, Key: d.Path}, nil
}

func parseShortURLs(text string) ([]link.Name, error) {
	var names []link.Name
	shorts := strings.FieldsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(anyTagSeparator, c) })
	if strings.HasPrefix(text, "[") && json.Unmarshal([]byte(text), &shorts) != nil {
		return nil, errors.New(`is not a list of short links such as ["https://s.example/key"]`)
	}
	for _, short := range shorts {
		name, err := parseShortURL(short)
		if err != nil {
			return nil, err
		}
		if slices.Contains(names, name) {
			continue
		}
		if names = append(names, name); len(names) > maxCustomLinks {
			return nil, fmt.Errorf("holds more than %d links; give the others rows of their own", maxCustomLinks)
		}
	}
	return names, nil
}

func parseDomain(text string) (string, error) {
	d, err := link.ParseDestination(text)
	if err != nil {
		return "", errors.New("is not a host name")
	}
	return d.Host, nil
}
