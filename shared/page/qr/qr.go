// Package qr draws QR codes as SVG and PNG.
package qr

import (
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	qrcode "github.com/skip2/go-qrcode"
)

// pixelsPerModule makes the PNG of a short link large enough to print.
const pixelsPerModule = 24

// Code is the QR code of an address, and the data of the page partial "qr".
type Code struct {
	Text string
	// Size is the length of a side in modules, with the quiet zone.
	Size int
	// Path is the SVG outline of the dark modules.
	Path string

	symbol *qrcode.QRCode
}

// New encodes text. It fails when the text is too long for a QR code.
func New(text string) (Code, error) {
	symbol, err := qrcode.New(text, qrcode.Medium)
	if err != nil {
		return Code{}, fmt.Errorf("make QR code: %w", err)
	}
	modules := symbol.Bitmap()
	var path strings.Builder
	for y, row := range modules {
		run := 0
		// The quiet zone ends every run before the row does.
		for x, dark := range row {
			if dark {
				run++
			} else if run > 0 {
				fmt.Fprintf(&path, "M%d %dh%dv1h-%dz", x-run, y, run, run)
				run = 0
			}
		}
	}
	return Code{Text: text, Size: len(modules), Path: path.String(), symbol: symbol}, nil
}

// SVG returns the code as an SVG file.
func (c Code) SVG() []byte {
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %[1]d %[1]d" shape-rendering="crispEdges">`+
		`<rect width="%[1]d" height="%[1]d" fill="#fff"/><path d="%s"/></svg>`, c.Size, c.Path)
}

// PNG returns the code as a PNG file.
func (c Code) PNG() ([]byte, error) {
	image, err := c.symbol.PNG(c.Size * pixelsPerModule)
	if err != nil {
		return nil, fmt.Errorf("draw QR code: %w", err)
	}
	return image, nil
}

// Loopback reports whether the address leads to the device that opens it, so that scanning it is no use.
func (c Code) Loopback() bool {
	u, err := url.Parse(c.Text)
	if err != nil {
		return false
	}
	host := strings.ToLower(u.Hostname())
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.IsLoopback() || addr.IsUnspecified()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}
