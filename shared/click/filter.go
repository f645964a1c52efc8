package click

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"waypost/shared/fault"
)

// maxFilter is the longest value of a filter, in characters.
const maxFilter = 255

// Filter keeps the clicks that have one value in a dimension.
type Filter struct {
	Dimension Dimension
	Value     string
}

// CheckFilter refuses a parameter's value unless it is short, plain text.
func CheckFilter(parameter, value string) error {
	if !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) || utf8.RuneCountInString(value) > maxFilter {
		return fault.Invalid(parameter, "A filter is plain text of at most %d characters.", maxFilter)
	}
	return nil
}

// parseFilter refuses a value that no click can have.
func parseFilter(d Dimension, value string) (_ Filter, err error) {
	if err := CheckFilter(string(d), value); err != nil {
		return Filter{}, err
	}
	if normalize := d.declaration().normalize; normalize != nil {
		value, err = normalize(d, value)
	}
	return Filter{d, value}, err
}

// IgnoresCase reports whether the filter is matched case-insensitively, because its dimension has no canonical spelling.
func (f Filter) IgnoresCase() bool { return f.Dimension.declaration().normalize == nil }

// Matches reports whether the filter keeps the clicks that have a value in its dimension.
func (f Filter) Matches(value string) bool {
	return value == f.Value || strings.EqualFold(value, f.Value) && f.IgnoresCase()
}

type normalizer func(d Dimension, typed string) (string, error)

func asTyped(_ Dimension, typed string) (string, error) { return typed, nil }

func lowerCase(_ Dimension, typed string) (string, error) { return strings.ToLower(typed), nil }

func oneOf(list func() []string) normalizer {
	return func(d Dimension, typed string) (string, error) {
		names := append(list(), Unknown)
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, typed) })
		if i < 0 {
			return "", fault.Invalid(string(d), "The %s is one of %s.", d, strings.Join(names, ", "))
		}
		return names[i], nil
	}
}

func trigger(d Dimension, typed string) (string, error) {
	if typed = strings.ToLower(typed); !slices.Contains(Triggers(), typed) {
		return "", fault.Invalid(string(d), "The trigger is qr or link.")
	}
	return typed, nil
}

func number(d Dimension, typed string) (string, error) {
	n, err := strconv.ParseUint(typed, 10, 8)
	if err != nil {
		return "", fault.Invalid(string(d), "Give the %s's number, counted from 1, or 0 for none.", d)
	}
	return strconv.FormatUint(n, 10), nil
}

func countryCode(d Dimension, typed string) (string, error) {
	if strings.EqualFold(typed, Unknown) {
		return Unknown, nil
	}
	code := strings.ToUpper(typed)
	if len(code) != 2 || strings.ContainsFunc(code, func(r rune) bool { return r < 'A' || r > 'Z' }) {
		return "", fault.Invalid(string(d), "A country is a two-letter ISO code, such as DE, or %s.", Unknown)
	}
	return code, nil
}
