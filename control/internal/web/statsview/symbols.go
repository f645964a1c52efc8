package statsview

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"waypost/shared/click"
)

// Symbol stands before a row's name. It is one of an icon's outline, a flag, and a few letters.
type Symbol struct{ Outline, Flag, Letters string }

const ring = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18"

// outlines are icons on a grid of 24 by 24, by a dimension or by a dimension's value. The map is never changed.
var outlines = map[string]string{
	"unknown": ring + "M9.5 9.5a2.5 2.5 0 1 1 3.8 2.1c-.8.5-1.3 1-1.3 1.9M12 16.8v.1",
	"link":    "M9 15l6-6M11 6.5l1.5-1.5a4.6 4.6 0 0 1 6.5 6.5L17.5 13M13 17.5 11.5 19A4.6 4.6 0 0 1 5 12.5L6.5 11",
	"rule":    "M4 5h16l-6 7.5V19l-4-2v-4.5z",
	"variant": "M12 20v-7L5 5M12 13l7-8M5 9.5V5h4.5M19 9.5V5h-4.5",
	"event":   ring + "M8 12.5l2.8 2.8L16 9.5",
	"city":    "M12 21c-4.5-4-7-7.5-7-11a7 7 0 0 1 14 0c0 3.5-2.5 7-7 11M12 7.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5",
	"browser": "M3 5h18v14H3zM3 9.5h18M6 7.3v.1M8.5 7.3v.1",
	"system":  "M7 7h10v10H7zM10 3v4M14 3v4M10 17v4M14 17v4M3 10h4M3 14h4M17 10h4M17 14h4",

	"referrer unknown": "M3 12h12M11 8l4 4-4 4M14 4h6v16h-6",
	"trigger link":     "M6 4l13 6.5-5.5 2-2.5 6z",
	"trigger qr":       "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h3v3M20 14v.1M14 20v.1M20 20h-2",

	"device mobile":  "M9 3h6a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2H9a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2M11 18h2",
	"device tablet":  "M6 3h12a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2M12 18v.1",
	"device desktop": "M3 5h18v11H3zM8 20h8M12 16v4",
	"device tv":      "M3 8h18v12H3zM8 3l4 5 4-5",
	"device bot":     "M6 8h12a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2v-8a2 2 0 0 1 2-2M12 4v4M9 13v2M15 13v2",

	"system Android":  "M3 18a9 9 0 0 1 18 0zM7.5 10 5.5 6.5M16.5 10l2-3.5M9 14.5v.1M15 14.5v.1",
	"system iOS":      fruit,
	"system macOS":    fruit,
	"system Windows":  "M4 4h16v16H4zM12 4v16M4 12h16",
	"system Linux":    "M3 5h18v14H3zM7 9.5l3 2.5-3 2.5M12.5 15H17",
	"system ChromeOS": wheel,

	"browser Chrome":  wheel,
	"browser Safari":  ring + "M16 8l-2.5 5.5L8 16l2.5-5.5z",
	"browser Firefox": "M12 3c1 4 7 6 7 11a7 7 0 0 1-14 0c0-2 1-3.5 2-4.5.5 1.5 1.2 2.2 2 2.5 0-3.5 1-6.5 3-9",
	"browser Edge":    "M19.5 17A9 9 0 1 1 21 12c0 2-2 3-4 3-1.5 0-3-.7-2.5-2 .8-2-1.5-4-4-3S7 17 13 20.8",
	"browser Opera":   ring + "M12 6.5c-4.5 0-4.5 11 0 11s4.5-11 0-11",
}

const (
	fruit = "M12 8c-4-2-8 0-7 6 .7 4 3 7.5 7 6 4 1.5 6.3-2 7-6 1-6-3-8-7-6M12 8c0-2.5 1-4 3-5"
	wheel = ring + "M12 8.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7M12 8.5h8.3M9 13.8 4.8 6.6M15 13.8l-4.1 7.1"
)

func symbolOf(d click.Dimension, value string) Symbol {
	switch own := outlines[string(d)+" "+value]; {
	case own != "":
		return Symbol{Outline: own}
	case value == click.Unknown:
		return Symbol{Outline: outlines["unknown"]}
	case d == click.Country:
		return Symbol{Flag: flag(value)}
	case d == click.Language:
		code, _, _ := strings.Cut(value, "-")
		return Symbol{Letters: fmt.Sprintf("%.2s", code)}
	case d == click.Referrer:
		// A site's own icon would take a request to it.
		initial, _ := utf8.DecodeRuneInString(strings.TrimPrefix(value, "www."))
		return Symbol{Letters: string(initial)}
	}
	return Symbol{Outline: cmp.Or(outlines[string(d)], outlines["unknown"])}
}

// flag writes an ISO code in regional indicators. A system that has no flags shows them as its two letters.
func flag(code string) string {
	return strings.Map(func(letter rune) rune {
		if letter < 'A' || letter > 'Z' {
			return -1
		}
		return '🇦' + letter - 'A'
	}, code)
}
