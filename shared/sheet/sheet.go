// Package sheet keeps users' text from becoming a formula when a CSV file is opened in a spreadsheet.
package sheet

import "strings"

// ByteOrderMark starts a CSV file, so that spreadsheets read it as UTF-8.
const ByteOrderMark = "\uFEFF"

// Guard escapes text for a CSV cell: it prefixes an apostrophe if a spreadsheet might evaluate the text.
func Guard(text string) string {
	if needsGuard(text) {
		return "'" + text
	}
	return text
}

// Unguard undoes Guard. An apostrophe that Guard would not have written, as in 'tis, stays.
func Unguard(cell string) string {
	if text, ok := strings.CutPrefix(cell, "'"); ok && needsGuard(text) {
		return text
	}
	return cell
}

// needsGuard is also true of text that begins with an apostrophe, which would otherwise be taken for a guard.
func needsGuard(text string) bool {
	text = strings.TrimLeft(text, " ")
	return text != "" && strings.ContainsRune("=+-@\t\r\n'＝＋－＠", []rune(text[:min(len(text), 4)])[0])
}
