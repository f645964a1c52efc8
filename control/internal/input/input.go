// Package input parses what users send to more than one feature: optional fields, text, expiries and the conditions of edits.
package input

import (
	"net/mail"
	"strings"
	"unicode"
	"unicode/utf8"

	"waypost/shared/fault"
	"waypost/shared/length"
)

// The longest values, in characters. MaxPassword is for links and accounts alike.
const (
	MaxName     = 100
	MaxPassword = 256
	maxEmail    = 254
)

// Field is a value that may be left out. In an edit, one that is not Set keeps what is there, and a zero Value clears it.
type Field[T any] struct {
	Set   bool
	Value T
}

// Set returns a Field that holds value.
func Set[T any](value T) Field[T] { return Field[T]{Set: true, Value: value} }

// ApplyTo stores the value in target if it is set.
func (f Field[T]) ApplyTo(target *T) {
	if f.Set {
		*target = f.Value
	}
}

// Text returns what a person typed as one line of 1 to longest characters.
func Text(field, typed string, longest int) (string, error) {
	text := strings.TrimSpace(strings.Join(strings.FieldsFunc(typed, unicode.IsControl), " "))
	if text == "" || !utf8.ValidString(text) {
		return "", fault.Invalid(field, "Give a %s of 1 to %d characters.", field, longest)
	}
	return text, length.Check(field, "A "+field, text, longest)
}

// NormalizeEmail returns an email address as it is stored.
func NormalizeEmail(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

// Email checks and normalizes an email address.
func Email(typed string) (string, error) {
	email := NormalizeEmail(typed)
	if address, err := mail.ParseAddress(email); err != nil || address.Address != email || utf8.RuneCountInString(email) > maxEmail {
		return "", fault.Invalid("email", "Give an email address such as you@example.com.")
	}
	return email, nil
}
