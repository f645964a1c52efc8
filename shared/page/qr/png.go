package qr

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"

	"golang.org/x/image/draw"
)

const (
	// pixelsPerModule makes the PNG of a short link large enough to print.
	pixelsPerModule = 24
	// minPixelsPerModule is the least that scanners read reliably.
	minPixelsPerModule = 3
)

// PNG returns the code as a PNG file. All modules have the same whole number of pixels, and the rest widens the margin.
func (c Code) PNG() ([]byte, error) {
	side := c.Style.Size
	if side == 0 {
		side = c.Size * min(pixelsPerModule, MaxSize/c.Size)
	}
	scale := side / c.Size
	start := (side - len(c.modules)*scale) / 2

	twoColors := image.NewPaletted(image.Rect(0, 0, side, side), color.Palette{c.Style.Background.opaque(), c.Style.Color.opaque()})
	for y := range len(c.modules) * scale {
		row, pixels := c.modules[y/scale], twoColors.Pix[twoColors.PixOffset(start, start+y):]
		for x := range len(row) * scale {
			if row[x/scale] {
				pixels[x] = 1
			}
		}
	}
	var picture image.Image = twoColors
	if c.Style.Logo != nil {
		logo, err := png.Decode(bytes.NewReader(c.Style.Logo))
		if err != nil {
			return nil, fmt.Errorf("read the QR code's logo: %w", err)
		}
		picture = withLogo(twoColors, logo, c.logoSide()*scale)
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return nil, fmt.Errorf("draw QR code: %w", err)
	}
	return file.Bytes(), nil
}

// withLogo fits the logo into a square of room pixels in the middle of the code.
func withLogo(code, logo image.Image, room int) image.Image {
	picture := image.NewRGBA(code.Bounds())
	draw.Draw(picture, picture.Rect, code, image.Point{}, draw.Src)
	size := Fit(logo.Bounds().Size(), room)
	corner := picture.Rect.Max.Sub(size).Div(2)
	draw.CatmullRom.Scale(picture, image.Rectangle{Min: corner, Max: corner.Add(size)}, logo, logo.Bounds(), draw.Over, nil)
	return picture
}

// Fit scales a size, in proportion, so that its longer side is side.
func Fit(size image.Point, side int) image.Point {
	longer := max(size.X, size.Y)
	return image.Pt(max(1, size.X*side/longer), max(1, size.Y*side/longer))
}
