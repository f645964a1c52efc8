// Package qr draws QR codes as SVG and PNG, plain or with colours and a logo.
package qr

import (
	"encoding/base64"
	"fmt"
	"html/template"
	"net/netip"
	"net/url"
	"strings"

	qrcode "github.com/skip2/go-qrcode"

	"waypost/shared/fault"
)

// logoPercent is how much of a code's side may be cleared for a logo. That is under 8% of its area,
// and the highest level of error correction restores 30%.
const logoPercent = 28

// Code is the QR code of an address, and the data of the page partial "qr".
type Code struct {
	Text string
	// Size is the length of a side in modules, with the margin.
	Size int
	// Path is the SVG outline of the dark modules.
	Path  string
	Style Style

	// modules are true where they are dark. They have no margin.
	modules [][]bool
}

// New encodes text in the plain style. It fails when the text is too long for a QR code.
func New(text string) (Code, error) { return Styled(text, Plain()) }

// Styled encodes text. It refuses a style that would not scan.
func Styled(text string, style Style) (Code, error) {
	if err := style.check(); err != nil {
		return Code{}, err
	}
	level := qrcode.Medium
	if style.Logo != nil {
		level = qrcode.Highest
	}
	symbol, err := qrcode.New(text, level)
	if err != nil {
		return Code{}, fault.New(fault.InvalidRequest, "This address is too long for a QR code. Give it a shorter alias.")
	}
	symbol.DisableBorder = true
	c := Code{Text: text, Style: style, modules: symbol.Bitmap()}
	c.Size = len(c.modules) + 2*style.Margin
	if least := c.Size * minPixelsPerModule; style.Size != 0 && style.Size < least {
		return Code{}, fault.Invalid("size", "This code needs at least %d pixels to scan.", least)
	}
	if style.Logo != nil {
		gap := c.logoSide() + 1
		start := (len(c.modules) - gap) / 2
		for _, row := range c.modules[start : start+gap] {
			clear(row[start : start+gap])
		}
	}
	c.Path = outline(c.modules, style.Margin)
	return c, nil
}

// logoSide is even, so that half a module of background on each side makes a gap in the very middle of the odd grid.
func (c Code) logoSide() int { return (len(c.modules)*logoPercent/100 - 1) &^ 1 }

// outline has one rectangle for each run of dark modules.
func outline(modules [][]bool, margin int) string {
	var path strings.Builder
	for y, row := range modules {
		run := 0
		for x := range len(row) + 1 {
			if x < len(row) && row[x] {
				run++
			} else if run > 0 {
				fmt.Fprintf(&path, "M%d %dh%dv1h-%dz", margin+x-run, margin+y, run, run)
				run = 0
			}
		}
	}
	return path.String()
}

// Shapes returns the SVG elements of the code, for a viewBox of Size by Size. They hold none of a user's text.
func (c Code) Shapes() template.HTML {
	shapes := fmt.Sprintf(`<rect width="%[1]d" height="%[1]d" fill="%s"/><path d="%s" fill="%s"/>`, c.Size, c.Style.Background, c.Path, c.Style.Color)
	if c.Style.Logo != nil {
		shapes += fmt.Sprintf(`<image x="%[1]g" y="%[1]g" width="%[2]d" height="%[2]d" href="data:image/png;base64,%s"/>`,
			float64(c.Size-c.logoSide())/2, c.logoSide(), base64.StdEncoding.EncodeToString(c.Style.Logo))
	}
	return template.HTML(shapes)
}

// SVG returns the code as an SVG file.
func (c Code) SVG() []byte {
	var size string
	if c.Style.Size != 0 {
		size = fmt.Sprintf(` width="%[1]d" height="%[1]d"`, c.Style.Size)
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %[1]d %[1]d"%s shape-rendering="crispEdges">%s</svg>`, c.Size, size, c.Shapes())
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
