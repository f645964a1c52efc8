package qr

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"image/color"
	"math"
	"strings"

	"waypost/shared/fault"
)

// The limits of a style. Sizes are in pixels, and margins in modules.
const (
	MinSize = 64
	MaxSize = 2048
	// StandardMargin is the quiet zone that the QR standard asks for.
	StandardMargin = 4
	MaxMargin      = 16
)

// Colours must pass two measures. The ratio of their luminances holds up in print and in poor light.
// The difference in luma is what is left of them in the grey picture that a scanner works on.
const (
	minContrastRatio  = 3.5
	minLumaDifference = 0.5
)

// Style is how a code looks.
type Style struct {
	Color, Background Color
	Margin            int
	// Size is the side of the picture. At 0 an SVG scales freely, and a PNG is large enough to print.
	Size int
	// Logo is a PNG file for the middle, or nil.
	Logo []byte
}

// Plain is black on white, with the standard margin.
func Plain() Style { return Style{Background: Color{0xff, 0xff, 0xff}, Margin: StandardMargin} }

func (s *Style) check() error {
	if s.Size != 0 && (s.Size < MinSize || s.Size > MaxSize) {
		return fault.Invalid("size", "The size is from %d to %d pixels. For more, scale the SVG.", MinSize, MaxSize)
	}
	if s.Margin < 0 || s.Margin > MaxMargin {
		return fault.Invalid("margin", "The margin is from 0 to %d modules.", MaxMargin)
	}
	field := "color"
	if s.Color == Plain().Color {
		field = "background"
	}
	dark, light := s.Color.luminance(), s.Background.luminance()
	switch {
	case dark > light:
		return fault.Invalid(field, "Many scanners cannot read a code that is lighter than its background. Swap the colours.")
	case (light+0.05)/(dark+0.05) < minContrastRatio, s.Background.luma()-s.Color.luma() < minLumaDifference:
		return fault.Invalid(field, "These colours are too alike to scan reliably. Make the code darker, or the background lighter.")
	}
	return nil
}

// Color is an opaque sRGB colour.
type Color struct{ R, G, B uint8 }

// ParseColor reads RRGGBB, with or without a # before it. The empty text gives otherwise. field names it in the error.
func ParseColor(field, text string, otherwise Color) (Color, error) {
	rgb, err := hex.DecodeString(strings.TrimPrefix(cmp.Or(text, otherwise.String()), "#"))
	if err != nil || len(rgb) != 3 {
		return Color{}, fault.Invalid(field, "Write the colour as six hexadecimal digits, RRGGBB, such as 0d766e.")
	}
	return Color{rgb[0], rgb[1], rgb[2]}, nil
}

// String returns #rrggbb.
func (c Color) String() string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

func (c Color) opaque() color.RGBA { return color.RGBA{R: c.R, G: c.G, B: c.B, A: 0xff} }

// luminance is the relative luminance of WCAG, from 0 to 1.
func (c Color) luminance() float64 {
	linear := func(channel uint8) float64 {
		v := float64(channel) / 255
		if v <= 0.04045 {
			return v / 12.92
		}
		return math.Pow((v+0.055)/1.055, 2.4)
	}
	return 0.2126*linear(c.R) + 0.7152*linear(c.G) + 0.0722*linear(c.B)
}

// luma is the grey of a camera's video frame (BT.601), from 0 to 1.
func (c Color) luma() float64 {
	return (0.299*float64(c.R) + 0.587*float64(c.G) + 0.114*float64(c.B)) / 255
}
