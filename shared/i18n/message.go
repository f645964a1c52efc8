package i18n

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/feature/plural"
)

// contextMark ends the part of a key that is shown. What follows tells two meanings of one English text apart: "Open##state".
const contextMark = "##"

// Message is a text whose language is not chosen yet. The zero value is the empty text.
type Message struct {
	// key is the English format. A message with a count also has the English plural.
	key, plural string
	count       int64
	args        []any
}

// M returns the message with an English format, which must be a string literal. An argument may itself be a Message.
func M(english string, args ...any) Message { return Message{key: english, args: args} }

// N returns a message whose wording depends on a count. The count is the first argument of both formats, and args follow it.
func N[Integer ~int | ~int64](count Integer, one, other string, args ...any) Message {
	return Message{key: one, plural: other, count: int64(count), args: append([]any{int64(count)}, args...)}
}

// Verbatim returns a message that is the same in every language.
func Verbatim(text string) Message { return Message{key: "%s", args: []any{text}} }

// IsZero reports whether the message is empty.
func (m Message) IsZero() bool { return m.key == "" }

// String returns the message as the API words it: in English, with numbers as plain digits.
func (m Message) String() string {
	if format := m.Format(English); !strings.Contains(format, "%") {
		return format
	}
	return fmt.Sprintf(m.Format(English), m.args...)
}

// In returns the message in a language, with numbers as that language writes them.
func (m Message) In(l Language) string {
	args := slices.Clone(m.args)
	for i, arg := range args {
		if inner, ok := arg.(Message); ok {
			args[i] = inner.In(l)
		}
	}
	return l.Sprintf(m.Format(l), args...)
}

// Format returns the message's format in a language, or in English if it has no translation.
func (m Message) Format(l Language) string {
	if l != English {
		if format := m.translated(l); format != "" {
			return format
		}
	}
	if m.plural != "" && m.count != 1 {
		return m.plural
	}
	format, _, _ := strings.Cut(m.key, contextMark)
	return format
}

func (m Message) translated(l Language) string {
	all, _ := embedded() // Load reports the error when a server starts
	forms := all[m.key][l.String()]
	if m.plural != "" {
		if format, ok := forms[l.pluralForm(m.count)]; ok {
			return format
		}
	}
	return forms[plural.Other]
}

// T is short for M(english, args...).In(l).
func (l Language) T(english string, args ...any) string { return M(english, args...).In(l) }
