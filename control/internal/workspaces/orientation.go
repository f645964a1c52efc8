package workspaces

import (
	"bytes"
	"encoding/binary"
	"image"
)

// orientation is the EXIF tag by which a camera says how to turn and mirror a photo. Only 2 to 8 change it.
type orientation uint16

// orientationOf reads the orientation of a JPEG file. Any other file, and damaged metadata, give 0.
func orientationOf(file []byte) orientation {
	const app1, startOfScan = 0xe1, 0xda
	rest, isJPEG := bytes.CutPrefix(file, []byte(jpegStart))
	for isJPEG && len(rest) >= 4 && rest[0] == 0xff && rest[1] != startOfScan {
		end := 2 + int(binary.BigEndian.Uint16(rest[2:]))
		if end < 4 || end > len(rest) {
			break
		}
		if tiff, ok := bytes.CutPrefix(rest[4:end], []byte("Exif\x00\x00")); ok && rest[1] == app1 {
			return orientationIn(tiff)
		}
		rest = rest[end:]
	}
	return 0
}

// orientationIn searches the first directory of EXIF's TIFF structure.
func orientationIn(tiff []byte) orientation {
	const headerSize, entrySize, tag = 8, 12, 0x0112
	if len(tiff) < headerSize {
		return 0
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	start := int64(order.Uint32(tiff[4:]))
	if start+2 > int64(len(tiff)) {
		return 0
	}
	entries := tiff[start+2:]
	for left := order.Uint16(tiff[start:]); left > 0 && len(entries) >= entrySize; left, entries = left-1, entries[entrySize:] {
		if order.Uint16(entries) == tag {
			return orientation(order.Uint16(entries[8:]))
		}
	}
	return 0
}

// upright returns the picture as a viewer shows it.
func (o orientation) upright(picture *image.RGBA) *image.RGBA {
	if o < 2 || o > 8 {
		return picture
	}
	mirrorX, mirrorY, transpose := o == 2 || o == 3 || o >= 7, o == 3 || o == 4 || o == 6 || o == 7, o >= 5
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	bounds := image.Rect(0, 0, width, height)
	if transpose {
		bounds = image.Rect(0, 0, height, width)
	}
	turned := image.NewRGBA(bounds)
	for y := range height {
		for x := range width {
			to := image.Pt(x, y)
			if mirrorX {
				to.X = width - 1 - x
			}
			if mirrorY {
				to.Y = height - 1 - y
			}
			if transpose {
				to.X, to.Y = to.Y, to.X
			}
			turned.SetRGBA(to.X, to.Y, picture.RGBAAt(x, y))
		}
	}
	return turned
}
