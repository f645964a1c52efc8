package statsview

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"waypost/control/internal/web/worldmap"
	"waypost/shared/click"
	"waypost/shared/link"
)

// Names says what the ids and numbers in statistics stand for.
type Names struct {
	// Links maps ids to short addresses. MissingLink is the name of any other.
	Links       map[string]string
	MissingLink string
	Rules       []link.Rule
	Variants    []link.Variant
}

func capitalized(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func (n Names) label(d click.Dimension, value string) string {
	if value == click.Unknown {
		if d == click.Referrer {
			return "Direct or unknown"
		}
		return "Unknown"
	}
	switch d {
	case click.Country:
		return worldmap.Name(value)
	case click.Language:
		if tag, err := language.Parse(value); err == nil {
			return cmp.Or(display.English.Tags().Name(tag), value)
		}
	case click.Link:
		if count := strings.Count(value, ","); count > 0 {
			return strconv.Itoa(count+1) + " links"
		}
		return cmp.Or(Bare(n.Links[value]), n.MissingLink)
	case click.Device:
		if value == "tv" {
			return "TV"
		}
		return cases.Title(language.English).String(value)
	case click.Trigger:
		if value == click.TriggerQR {
			return "QR scans"
		}
		return "Other clicks"
	case click.Rule:
		return numbered(value, n.Rules, func(r link.Rule) string { return r.URL })
	case click.Variant:
		return numbered(value, n.Variants, func(v link.Variant) string { return v.URL })
	default:
	}
	return value
}

// numbered adds to a number the destination that has it now, if any does.
func numbered[T any](number string, list []T, destination func(T) string) string {
	i, err := strconv.Atoi(number)
	if err != nil || i < 1 || i > len(list) {
		return number
	}
	addresses := make([]string, len(list))
	for at, item := range list {
		addresses[at] = destination(item)
	}
	if host, path := split(addresses[i-1]); len(list) > 1 && allOn(host, slices.Values(addresses)) {
		return number + " · " + path
	}
	return number + " · " + Bare(addresses[i-1])
}

// row is label for a narrow place, which is cut off at its end. So a link's key comes first, and its host only if hosts differ.
func (n Names) row(d click.Dimension, value string) string {
	address, known := n.Links[value]
	if d != click.Link || !known {
		label := n.label(d, value)
		if label == value && (d == click.Rule || d == click.Variant) { // a number alone would read as a count
			return capitalized(string(d)) + " " + value
		}
		return label
	}
	host, path := split(address)
	if allOn(host, maps.Values(n.Links)) {
		return path
	}
	return path + " · " + host
}

func split(address string) (host, path string) {
	host, path, _ = strings.Cut(Bare(address), "/")
	return host, "/" + path
}

func allOn(host string, addresses iter.Seq[string]) bool {
	for address := range addresses {
		if other, _ := split(address); other != host {
			return false
		}
	}
	return true
}

// Bare returns an address without its scheme, as lists and headings show it.
func Bare(address string) string {
	return strings.TrimPrefix(strings.TrimPrefix(address, "https://"), "http://")
}
