package qr_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"

	"waypost/shared/page/qr"
)

func TestSVGAndPNGShowTheSameModules(t *testing.T) {
	code, err := qr.New("https://example.com/sale")
	if err != nil {
		t.Fatal(err)
	}
	dark := map[image.Point]bool{}
	for run := range strings.SplitSeq(strings.TrimSuffix(code.Path, "z"), "z") {
		var x, y, length int
		if _, err := fmt.Sscanf(run, "M%d %dh%d", &x, &y, &length); err != nil {
			t.Fatalf("run %q: %v", run, err)
		}
		for i := range length {
			dark[image.Pt(x+i, y)] = true
		}
	}
	file, err := code.PNG()
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	scale := picture.Bounds().Dx() / code.Size
	for i := range code.Size * code.Size {
		at := image.Pt(i%code.Size, i/code.Size)
		if red, _, _, _ := picture.At(at.X*scale+scale/2, at.Y*scale+scale/2).RGBA(); (red == 0) != dark[at] {
			t.Fatalf("module %v differs", at)
		}
	}
}

func TestLoopbackAddressesAreRecognised(t *testing.T) {
	for address, want := range map[string]bool{
		"http://localhost:8080/a": true, "http://127.0.0.2/a": true, "http://[::1]:80/a": true, "http://go.localhost/a": true,
		"http://192.168.1.5:8080/a": false, "https://localhost.example/a": false,
	} {
		if got := (qr.Code{Text: address}).Loopback(); got != want {
			t.Errorf("%s: loopback = %v, want %v", address, got, want)
		}
	}
}
