// Package qrtest reads QR codes with ZXing, which shares no code with the encoder.
package qrtest

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"testing"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
)

// Scan finds a code in a picture and returns its text, as a camera would with the picture on paper of its background's colour.
func Scan(picture image.Image) (string, error) {
	// The diagonal crosses the margin, if there is one, and then the light ring of a finder pattern.
	var background color.Gray
	for i := range picture.Bounds().Dx() / 3 {
		background.Y = max(background.Y, color.GrayModel.Convert(picture.At(i, i)).(color.Gray).Y)
	}
	paper := image.NewGray(picture.Bounds().Inset(-picture.Bounds().Dx() / 8))
	draw.Draw(paper, paper.Rect, image.NewUniform(background), image.Point{}, draw.Src)
	draw.Draw(paper, picture.Bounds(), picture, picture.Bounds().Min, draw.Over)
	width, height := paper.Rect.Dx(), paper.Rect.Dy()
	frame, err := gozxing.NewPlanarYUVLuminanceSource(paper.Pix, width, height, 0, 0, width, height, false)
	if err != nil {
		return "", err
	}
	bitmap, err := gozxing.NewBinaryBitmap(gozxing.NewHybridBinarizer(frame))
	if err != nil {
		return "", err
	}
	result, err := qrcode.NewQRCodeReader().Decode(bitmap, nil)
	if err != nil {
		return "", err
	}
	return result.GetText(), nil
}

// Expect fails the test unless a PNG file scans as the text. It returns the picture.
func Expect(t testing.TB, file []byte, text string) image.Image {
	t.Helper()
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatalf("%.100q is no PNG file: %v", file, err)
	}
	if got, err := Scan(picture); got != text {
		t.Errorf("the code scans as %q (%v), want %q", got, err, text)
	}
	return picture
}

// Logo returns a PNG file of one colour.
func Logo(width, height int, fill color.Color) []byte {
	var file bytes.Buffer
	_ = png.Encode(&file, image.NewPaletted(image.Rect(0, 0, width, height), color.Palette{fill})) // a buffer takes every write
	return file.Bytes()
}
