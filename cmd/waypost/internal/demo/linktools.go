package demo

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/png"
	"math"

	"waypost/shared/account"
	"waypost/shared/secret"
)

func (f *filler) utmTemplates(ctx context.Context) error {
	templates := []account.UTMTemplate{
		{Name: "Newsletter", UTMValues: account.UTMValues{Source: "newsletter", Medium: "email", Campaign: "news"}},
		{Name: "Paid posts", UTMValues: account.UTMValues{Source: "social", Medium: "paid"}},
		{Name: "Launch posters", UTMValues: account.UTMValues{Source: "poster", Medium: "print", Campaign: "launch"}},
	}
	for i := range templates {
		templates[i].ID, templates[i].Workspace, templates[i].CreatedAt = secret.NewID(), f.workspace, f.daysAgo(45)
	}
	return f.stores.UTMTemplates.InsertMany(ctx, templates)
}

// logo draws a disc with a white diamond in it.
func (f *filler) logo(ctx context.Context) error {
	const side = 256
	picture := image.NewNRGBA(image.Rect(0, 0, side, side))
	// cover is how much of a pixel lies inside an edge that is depth pixels away.
	cover := func(depth float64) float64 { return min(max(depth, 0), 1) }
	for i := range side * side {
		x, y := math.Abs(float64(i%side)+0.5-side/2), math.Abs(float64(i/side)+0.5-side/2)
		mix := func(disc float64) uint8 { return uint8(disc + (255-disc)*cover(side/3-x-y)) }
		picture.SetNRGBA(i%side, i/side, color.NRGBA{R: mix(0x0d), G: mix(0x76), B: mix(0x6e), A: uint8(255 * cover(side/2-math.Hypot(x, y)))})
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return err
	}
	return f.stores.Logos.Insert(ctx, account.Logo{Workspace: f.workspace, PNG: file.Bytes(), Width: side, Height: side, UpdatedAt: f.daysAgo(45)})
}
