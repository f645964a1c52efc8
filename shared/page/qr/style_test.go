package qr_test

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/image/draw"

	"waypost/shared/fault"
	"waypost/shared/page/qr"
	"waypost/shared/page/qr/qrtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func colorOf(t *testing.T, text string) qr.Color {
	t.Helper()
	c, err := qr.ParseColor("color", text, qr.Color{})
	must(t, err)
	return c
}

// rasterize paints the elements of an SVG file, four pixels to a module. The dashboard's tests scan what Chromium paints.
func rasterize(t *testing.T, file []byte) image.Image {
	t.Helper()
	type shape struct {
		X     float64 `xml:"x,attr"`
		Y     float64 `xml:"y,attr"`
		Width float64 `xml:"width,attr"`
		Fill  string  `xml:"fill,attr"`
		D     string  `xml:"d,attr"`
		Href  string  `xml:"href,attr"`
	}
	var svg struct {
		Rect  shape  `xml:"rect"`
		Path  shape  `xml:"path"`
		Image *shape `xml:"image"`
	}
	must(t, xml.Unmarshal(file, &svg))
	box := func(x, y, width, height float64) image.Rectangle {
		return image.Rect(int(4*x), int(4*y), int(4*(x+width)), int(4*(y+height)))
	}
	picture := image.NewRGBA(box(0, 0, svg.Rect.Width, svg.Rect.Width))
	fill := func(area image.Rectangle, hex string) {
		c := colorOf(t, hex)
		draw.Draw(picture, area, image.NewUniform(color.RGBA{R: c.R, G: c.G, B: c.B, A: 0xff}), image.Point{}, draw.Src)
	}
	fill(picture.Rect, svg.Rect.Fill)
	for run := range strings.SplitSeq(strings.TrimSuffix(svg.Path.D, "z"), "z") {
		var x, y, length int
		_, err := fmt.Sscanf(run, "M%d %dh%d", &x, &y, &length)
		must(t, err)
		fill(box(float64(x), float64(y), float64(length), 1), svg.Path.Fill)
	}
	if at := svg.Image; at != nil {
		logo, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(strings.TrimPrefix(at.Href, "data:image/png;base64,"))))
		must(t, err)
		draw.NearestNeighbor.Scale(picture, box(at.X, at.Y, at.Width, at.Width), logo, logo.Bounds(), draw.Over, nil)
	}
	return picture
}

func expectBothScan(t *testing.T, text string, style qr.Style) {
	t.Helper()
	code, err := qr.Styled(text, style)
	must(t, err)
	file, err := code.PNG()
	must(t, err)
	if size := qrtest.Expect(t, file, text).Bounds().Size(); style.Size != 0 && size != image.Pt(style.Size, style.Size) {
		t.Errorf("the PNG has %v pixels, want %d", size, style.Size)
	}
	if got, err := qrtest.Scan(rasterize(t, code.SVG())); got != text {
		t.Errorf("the SVG scans as %q (%v)", got, err)
	}
}

// expectScansOnWhitePaper tries three distances, as a camera's frames do. At some, ZXing takes
// a tinted margin beside white paper for dark, even if the tint is as pale as #e6e6e6.
func expectScansOnWhitePaper(t *testing.T, text string, style qr.Style) {
	t.Helper()
	for _, style.Size = range []int{135, 170, 240} {
		code, err := qr.Styled(text, style)
		must(t, err)
		file, err := code.PNG()
		must(t, err)
		picture, err := png.Decode(bytes.NewReader(file))
		must(t, err)
		paper := image.NewGray(image.Rect(0, 0, style.Size*3/2, style.Size*3/2))
		draw.Draw(paper, paper.Rect, image.White, image.Point{}, draw.Src)
		draw.Draw(paper, picture.Bounds().Add(paper.Rect.Max.Div(6)), picture, image.Point{}, draw.Src)
		if got, _ := qrtest.Scan(paper); got == text {
			return
		}
	}
	t.Error("on white paper the code scans from no distance")
}

func noise(dice *rand.Rand) []byte {
	picture := image.NewGray(image.Rect(0, 0, 8, 8))
	for i := range picture.Pix {
		picture.Pix[i] = uint8(255 * dice.IntN(2))
	}
	var file bytes.Buffer
	_ = png.Encode(&file, picture) // a buffer takes every write
	return file.Bytes()
}

func TestEveryStyleScans(t *testing.T) {
	logos := map[string][]byte{
		"no": nil, "a black": qrtest.Logo(40, 40, color.Black), "a wide": qrtest.Logo(90, 1, color.Black),
		"a clear": qrtest.Logo(9, 9, color.Transparent), "a noisy": noise(rand.New(rand.NewPCG(1, 2))),
	}
	for _, text := range []string{"http://a.bc/d", "https://go.example.com/spring-sale?wp_qr", "https://go.example.com/" + strings.Repeat("long/", 20) + "?wp_qr"} {
		for name, logo := range logos {
			for _, margin := range []int{0, qr.StandardMargin, qr.MaxMargin} {
				t.Run(fmt.Sprintf("%d bytes, %s logo, margin %d", len(text), name, margin), func(t *testing.T) {
					style := qr.Style{Color: colorOf(t, "0d766e"), Background: colorOf(t, "fdf4dc"), Margin: margin, Logo: logo}
					code, err := qr.Styled(text, style)
					must(t, err)
					style.Size = max(qr.MinSize, 3*code.Size) // the least that is allowed
					expectBothScan(t, text, style)
				})
			}
		}
	}
	for _, size := range []int{0, 500, qr.MaxSize} {
		t.Run(fmt.Sprint("size ", size), func(t *testing.T) {
			expectBothScan(t, "https://go.example.com/sale", qr.Style{Color: colorOf(t, "ff0000"), Background: qr.Plain().Background, Margin: 2, Size: size, Logo: logos["a black"]})
		})
	}
}

func TestTheWeakestColoursThatAreAllowedScan(t *testing.T) {
	const text = "https://go.example.com/sale"
	dice := rand.New(rand.NewPCG(3, 4))
	random := func() qr.Color {
		return qr.Color{R: uint8(dice.Uint32()), G: uint8(dice.Uint32()), B: uint8(dice.Uint32())}
	}
	for tried := 0; tried < 40; {
		// The code's colour is darkened until it is first allowed.
		style := qr.Style{Color: random(), Background: random(), Margin: qr.StandardMargin, Size: 100 + dice.IntN(300)}
		if _, err := qr.Styled(text, style); err == nil {
			continue
		}
		for c := &style.Color; *c != (qr.Color{}); *c = (qr.Color{R: max(c.R, 2) - 2, G: max(c.G, 2) - 2, B: max(c.B, 2) - 2}) {
			if _, err := qr.Styled(text, style); err == nil {
				t.Run(fmt.Sprint(style.Color, " on ", style.Background), func(t *testing.T) {
					expectBothScan(t, text, style)
					expectScansOnWhitePaper(t, text, style)
				})
				tried++
				break
			}
		}
	}
}

func TestAStyleThatWouldNotScanIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		color, background string
		margin, size      int
		field             string
	}{
		"yellow on white":        {"ffff00", "ffffff", 4, 0, "color"},
		"light grey on white":    {"999999", "ffffff", 4, 0, "color"},
		"white on black":         {"ffffff", "000000", 4, 0, "color"},
		"black on navy":          {"000000", "000080", 4, 0, "background"},
		"black on red":           {"000000", "ff0000", 4, 0, "background"},
		"one colour":             {"336699", "336699", 4, 0, "color"},
		"a negative margin":      {"000000", "ffffff", -1, 0, "margin"},
		"a huge margin":          {"000000", "ffffff", 17, 0, "margin"},
		"a huge size":            {"000000", "ffffff", 4, 2049, "size"},
		"a negative size":        {"000000", "ffffff", 4, -300, "size"},
		"two pixels to a module": {"000000", "ffffff", 4, 80, "size"},
	} {
		style := qr.Style{Color: colorOf(t, c.color), Background: colorOf(t, c.background), Margin: c.margin, Size: c.size}
		if _, err := qr.Styled("https://example.com/sale", style); !fault.Is(err, fault.InvalidRequest) || fault.From(err).Field != c.field {
			t.Errorf("%s: got %v, want a refusal of %s", name, err, c.field)
		}
	}
	for _, text := range []string{"red", "fff", "#", "00000g", "00000000", `000000"/>`} {
		if _, err := qr.ParseColor("color", text, qr.Color{}); err == nil {
			t.Errorf("%q passed for a colour", text)
		}
	}
}
