package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"waypost/control/internal/access"
	"waypost/shared/fault"
	"waypost/shared/page/qr"
)

const (
	svgType = "image/svg+xml"
	pngType = "image/png"
)

type qrQuery struct {
	ByID
	Format string `query:"format" enum:"svg,png" default:"svg"`
}

func (a *API) qrRoute() {
	rawRoute(a, operation{
		route: "GET /api/v1/links/{id}/qr", id: "getLinkQR", tag: linksTag, summary: "Draw a link's QR code", status: http.StatusOK,
		document: func(o *huma.Operation) {
			o.Responses["200"] = &huma.Response{Description: "The image.", Content: map[string]*huma.MediaType{svgType: {}, pngType: {}}}
		},
	}, func(w http.ResponseWriter, r *http.Request, actor access.Actor, in *qrQuery) error {
		l, err := a.app.Links.Get(r.Context(), actor, in.ID)
		if err != nil {
			return err
		}
		code, err := qr.New(l.ShortURL)
		if err != nil {
			return fault.New(fault.InvalidRequest, "This short URL is too long for a QR code. Give the link a shorter alias.")
		}
		image, mediaType := code.SVG(), svgType
		if in.Format == "png" {
			if image, err = code.PNG(); err != nil {
				return err
			}
			mediaType = pngType
		}
		w.Header().Set("Content-Type", mediaType)
		_, err = w.Write(image)
		return err
	})
}
