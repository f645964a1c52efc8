package terminal

import (
	"fmt"
	"strings"

	qrcode "github.com/skip2/go-qrcode"
)

// QR draws text as a QR code whose dark modules are blocks. In colour it is black on white whatever the terminal's theme.
func QR(text string, colour bool) (string, error) {
	code, err := qrcode.New(text, qrcode.Medium)
	if err != nil {
		return "", fmt.Errorf("making a QR code: %w", err)
	}
	picture := code.ToSmallString(true)
	if !colour {
		return picture, nil
	}
	var out strings.Builder
	for line := range strings.Lines(picture) {
		out.WriteString("\x1b[30;107m" + strings.TrimSuffix(line, "\n") + "\x1b[0m\n")
	}
	return out.String(), nil
}
