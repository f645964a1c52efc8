package i18n

import (
	"sync"

	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// locale holds a language's CLDR rules.
type locale struct {
	tag     language.Tag
	printer *message.Printer
}

var locales = sync.OnceValue(func() (all [Count]locale) {
	for i, code := range codes {
		tag := language.Make(code)
		all[i] = locale{tag, message.NewPrinter(tag)}
	}
	return all
})

// Sprintf formats numbers with the language's separators. It translates nothing.
func (l Language) Sprintf(format string, args ...any) string {
	return locales()[l].printer.Sprintf(format, args...)
}

func (l Language) pluralForm(count int64) plural.Form {
	// No rule looks at more than the last digits, but 1,000,001 must not become 1.
	const modulus = 1_000_000
	if count = max(count, -count); count >= modulus {
		count = modulus + count%modulus
	}
	return plural.Cardinal.MatchPlural(locales()[l].tag, int(count), 0, 0, 0, 0)
}
