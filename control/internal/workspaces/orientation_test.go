package workspaces

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"slices"
	"testing"
)

// exifSegments are an orientation of 0 in both byte orders, each with the place of the value's low byte.
func exifSegments() map[string]int {
	return map[string]int{
		"\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x00": 29,
		"\xff\xe1\x00\x22Exif\x00\x00II*\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00": 28,
	}
}

func TestAPhotoIsStoredUpright(t *testing.T) {
	stored := image.NewGray(image.Rect(0, 0, 32, 16))
	draw.Draw(stored, image.Rect(0, 0, 8, 8), image.White, image.Point{}, draw.Src)
	var photo bytes.Buffer
	if err := jpeg.Encode(&photo, stored, nil); err != nil {
		t.Fatal(err)
	}
	// Where the white top left corner shows, for each orientation.
	corners := []image.Point{{0, 0}, {0, 0}, {31, 0}, {31, 15}, {0, 15}, {0, 0}, {15, 0}, {15, 31}, {0, 31}, {0, 0}}
	for segment, at := range exifSegments() {
		for value, corner := range corners {
			exif := []byte(segment)
			exif[at] = byte(value)
			logo, err := encodeLogo(slices.Insert(bytes.Clone(photo.Bytes()), len(jpegStart), exif...))
			picture, pngErr := png.Decode(bytes.NewReader(logo.PNG))
			if err := errors.Join(err, pngErr); err != nil {
				t.Fatal(err)
			}
			grey := color.GrayModel.Convert(picture.At(corner.X, corner.Y)).(color.Gray).Y
			if tall := value >= 5 && value <= 8; grey < 200 || logo.Height > logo.Width != tall {
				t.Errorf("orientation %d gives %d by %d pixels, with the grey %d at %v", value, logo.Width, logo.Height, grey, corner)
			}
		}
	}
}

func TestDamagedMetadataIsNeverReadPastItsEnd(t *testing.T) {
	dice := rand.New(rand.NewPCG(5, 6))
	for segment := range exifSegments() {
		for range 5000 {
			file := []byte(jpegStart + segment)
			file[dice.IntN(len(file))] = byte(dice.IntN(40))
			file[dice.IntN(len(file))] = byte(dice.Uint32())
			orientationOf(slices.Clip(file))
			if cut := slices.Clip(file[:dice.IntN(28)]); orientationOf(cut) != 0 {
				t.Fatalf("%q has an orientation", cut)
			}
		}
	}
}
