// Package i18n puts the texts that visitors and voters see into their language.
//
// A message is written in English where it is used, and that text is its key in the files of the folder messages,
// one for each feature. The tests find every message in the source, and fail if a language lacks it.
package i18n

import (
	"strconv"
	"strings"
)

// Language is one of the languages that pages are shown in. It is below Count, so it can index an array.
type Language uint8

// English is the language of the source, and of a client that accepts none of the others.
const English Language = 0

// codes has each Language's ISO 639-1 code.
var codes = [...]string{"en", "de", "es", "fr", "pt", "ru", "ja", "zh"}

// Count is the number of languages.
const Count = len(codes)

// maxRanges bounds the work that one Accept-Language header can cause.
const maxRanges = 32

// Languages lists every language, English first.
func Languages() (all [Count]Language) {
	for i := range all {
		all[i] = Language(i)
	}
	return all
}

// String returns the language's code, as the attribute lang takes it.
func (l Language) String() string { return codes[l] }

// Negotiate returns the language that an Accept-Language header weights highest. Regions and scripts are ignored.
func Negotiate(header string) Language {
	best, bestWeight := English, 0.0
	for n := 0; header != "" && n < maxRanges; n++ {
		var item string
		item, header, _ = strings.Cut(header, ",")
		tag, parameter, _ := strings.Cut(item, ";")
		code, _, _ := strings.Cut(strings.TrimSpace(tag), "-")
		if l, ok := byCode(code); ok {
			if w := weight(parameter); w > bestWeight {
				best, bestWeight = l, w
			}
		}
	}
	return best
}

func byCode(code string) (Language, bool) {
	for _, l := range Languages() {
		if strings.EqualFold(code, l.String()) {
			return l, true
		}
	}
	return English, false
}

// weight reads a parameter such as q=0.8. One that is malformed gives 0, which is "not acceptable".
func weight(parameter string) float64 {
	name, value, _ := strings.Cut(strings.TrimSpace(parameter), "=")
	if name == "" {
		return 1
	}
	q, err := strconv.ParseFloat(value, 64)
	if err != nil || !strings.EqualFold(name, "q") || q > 1 {
		return 0
	}
	return q
}
