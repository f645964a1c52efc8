// Package terminal draws tables, charts, QR codes and progress bars as text.
// What users wrote passes through Safe, so it cannot inject escape sequences.
package terminal

import (
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/term"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Safe replaces whatever could move the cursor, begin an escape sequence or reorder the line.
func Safe(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return utf8.RuneError
		}
		return r
	}, text)
}

// Count writes a number with thousands separators.
func Count[N int | int64](n N) string {
	return message.NewPrinter(language.English).Sprint(n)
}

// Width is the number of columns of the terminal that w writes to, or 0 if w is not one.
func Width(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// fit pads text to a width in columns, or shortens it with an ellipsis.
func fit(text string, width int) string {
	if used := uniseg.StringWidth(text); used <= width {
		return text + strings.Repeat(" ", width-used)
	}
	end, used := 0, 0
	for letters := uniseg.NewGraphemes(text); letters.Next() && used+letters.Width() < width; {
		_, end = letters.Positions()
		used += letters.Width()
	}
	return text[:end] + "…" + strings.Repeat(" ", max(width-used-1, 0))
}
