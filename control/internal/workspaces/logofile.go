package workspaces

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"

	"golang.org/x/image/draw"

	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/page/qr"
)

const (
	// maxLogoSide and maxLogoPixels bound the memory for decoding an upload, which a small file can make huge.
	maxLogoSide   = 4096
	maxLogoPixels = 2048 * 2048
	// maxJPEGScans bounds the time: each scan of a progressive JPEG is a pass over all pixels, and encoders write about ten.
	maxJPEGScans = 100
	// storedLogoSide is about the room for a logo in the largest PNG.
	storedLogoSide = 512

	jpegStart = "\xff\xd8"
)

// encodeLogo decodes an upload and writes its pixels as a new PNG, so that nothing else of the file is ever served.
func encodeLogo(file []byte) (account.Logo, error) {
	picture, err := decodeLogo(file)
	if err != nil {
		return account.Logo{}, err
	}
	size := picture.Bounds().Size()
	scaled := image.NewRGBA(image.Rectangle{Max: qr.Fit(size, min(storedLogoSide, max(size.X, size.Y)))})
	draw.CatmullRom.Scale(scaled, scaled.Rect, picture, picture.Bounds(), draw.Src, nil)
	scaled = orientationOf(file).upright(scaled)
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, scaled); err != nil {
		return account.Logo{}, fmt.Errorf("encoding a logo: %w", err)
	}
	return account.Logo{PNG: encoded.Bytes(), Width: scaled.Rect.Dx(), Height: scaled.Rect.Dy()}, nil
}

func decodeLogo(file []byte) (image.Image, error) {
	damaged := fault.Invalid("file", "This picture cannot be read. Save it again as a PNG or JPEG file.")
	decodeConfig, decode := png.DecodeConfig, png.Decode
	switch {
	case bytes.HasPrefix(file, []byte(jpegStart)):
		if bytes.Count(file, []byte("\xff\xda")) > maxJPEGScans {
			return nil, damaged
		}
		decodeConfig, decode = jpeg.DecodeConfig, jpeg.Decode
	case !bytes.HasPrefix(file, []byte("\x89PNG")):
		return nil, fault.Invalid("file", "A logo is a PNG or JPEG file.")
	}
	header, err := decodeConfig(bytes.NewReader(file))
	if err != nil || min(header.Width, header.Height) < 1 {
		return nil, damaged
	}
	if max(header.Width, header.Height) > maxLogoSide || header.Width*header.Height > maxLogoPixels {
		return nil, fault.New(fault.TooLarge, "This picture has %d by %d pixels. A logo has at most as many as 2048 by 2048, and 4096 on a side.", header.Width, header.Height).On("file")
	}
	picture, err := decode(bytes.NewReader(file))
	if err != nil {
		return nil, damaged
	}
	return picture, nil
}
