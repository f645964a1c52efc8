package click

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"waypost/shared/fault"
)

// Dimension is something that clicks are ranked and filtered by. Its text is the filter's name in a URL.
type Dimension string

// The dimensions. The values of Link are link ids, and those of Rule and Variant are numbers, 0 for none.
const (
	Browser  Dimension = "browser"
	System   Dimension = "system"
	Device   Dimension = "device"
	Country  Dimension = "country"
	City     Dimension = "city"
	Referrer Dimension = "referrer"
	Language Dimension = "language"
	Link     Dimension = "link"
	Rule     Dimension = "rule"
	Variant  Dimension = "variant"
)

// maxFilter is the longest value of a filter, in characters.
const maxFilter = 255

// Dimensions lists every dimension.
func Dimensions() []Dimension {
	return []Dimension{Browser, System, Device, Country, City, Referrer, Language, Link, Rule, Variant}
}

// Value is the click's name in a ranking by d.
func (c *Click) Value(d Dimension) string {
	switch d {
	case Browser:
		return c.Browser
	case System:
		return c.System
	case Device:
		return c.Device
	case Country:
		return c.Country
	case City:
		return c.City
	case Referrer:
		return c.Referrer
	case Language:
		return c.Language
	case Link:
		return c.Link
	case Rule:
		return strconv.Itoa(int(c.Rule))
	case Variant:
		return strconv.Itoa(int(c.Variant))
	}
	return Unknown
}

// Filter keeps the clicks that have one value in a dimension.
type Filter struct {
	Dimension Dimension
	Value     string
}

// spell returns a filter's value as clicks spell it, or refuses one that no click can have.
func (d Dimension) spell(value string) (string, error) {
	if !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) || utf8.RuneCountInString(value) > maxFilter {
		return "", fault.Invalid(string(d), "A filter is plain text of at most %d characters.", maxFilter)
	}
	switch d {
	case System:
		return d.oneOf(value, Systems())
	case Device:
		return d.oneOf(value, Devices())
	case Country:
		return spellCountry(value)
	case Referrer, Language:
		return strings.ToLower(value), nil
	case Rule, Variant:
		number, err := strconv.ParseUint(value, 10, 8)
		if err != nil {
			return "", fault.Invalid(string(d), "Give the %s's number, counted from 1, or 0 for none.", d)
		}
		return strconv.FormatUint(number, 10), nil
	default:
		return value, nil
	}
}

func (d Dimension) oneOf(value string, names []string) (string, error) {
	names = append(names, Unknown)
	i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, value) })
	if i < 0 {
		return "", fault.Invalid(string(d), "The %s is one of %s.", d, strings.Join(names, ", "))
	}
	return names[i], nil
}

func spellCountry(value string) (string, error) {
	if strings.EqualFold(value, Unknown) {
		return Unknown, nil
	}
	code := strings.ToUpper(value)
	if len(code) != 2 || strings.ContainsFunc(code, func(r rune) bool { return r < 'A' || r > 'Z' }) {
		return "", fault.Invalid(string(Country), "A country is a two-letter ISO code, such as DE, or %s.", Unknown)
	}
	return code, nil
}
