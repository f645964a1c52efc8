package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"waypost/control/internal/access"
	"waypost/control/internal/links"
)

type qrQuery struct {
	ByID
	Format     string `query:"format" enum:"svg,png" default:"svg"`
	Size       int    `query:"size" minimum:"64" maximum:"2048" doc:"The side in pixels. Without it an SVG scales freely, and a PNG is large enough to print."`
	Color      string `query:"color" default:"000000" doc:"The code's colour, as RRGGBB. It must be clearly darker than the background."`
	Background string `query:"background" default:"ffffff" doc:"As RRGGBB."`
	Margin     int    `query:"margin" minimum:"0" maximum:"16" default:"4" doc:"The border, in modules. With less than 4, leave light space around the picture."`
	Logo       bool   `query:"logo" doc:"Put the workspace's logo in the middle."`
	Track      bool   `query:"track" doc:"End the address in ?wp_qr, by which statistics tell scans from other clicks."`
}

func (a *API) qrRoute() {
	rawRoute(a, operation{
		route: "GET /api/v1/links/{id}/qr", id: "getLinkQR", tag: linksTag, summary: "Draw a link's QR code", status: http.StatusOK,
		document: func(o *huma.Operation) {
			o.Responses["200"] = &huma.Response{Description: "The image.", Content: map[string]*huma.MediaType{links.SVG.MediaType(): {}, links.PNG.MediaType(): {}}}
		},
	}, func(w http.ResponseWriter, r *http.Request, actor access.Actor, in *qrQuery) error {
		image, err := a.app.Links.QRFile(r.Context(), actor, in.ID, links.QRFormat(in.Format), links.QRInput{
			Color: in.Color, Background: in.Background, Margin: in.Margin, Size: in.Size, Logo: in.Logo, Track: in.Track,
		})
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", links.QRFormat(in.Format).MediaType())
		_, err = w.Write(image.Content)
		return err
	})
}
