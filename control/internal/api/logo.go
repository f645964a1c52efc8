package api

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"waypost/control/internal/access"
	"waypost/control/internal/workspaces"
	"waypost/shared/fault"
)

type logoBody struct {
	Width     int       `json:"width" doc:"In pixels, as it is stored."`
	Height    int       `json:"height"`
	UpdatedAt time.Time `json:"updated_at"`
}

func (a *API) logoRoutes() {
	const tag = "Logo"
	file := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
	rawRoute(a, operation{
		route: "PUT /api/v1/logo", id: "setLogo", tag: tag, summary: "Upload the workspace's logo for QR codes",
		about:  "The body is a PNG or JPEG file of up to 2 MiB, with at most as many pixels as 2048 by 2048. It is stored as a new PNG of up to 512 pixels on a side.",
		status: http.StatusOK, inWorkspace: true, maxBody: workspaces.MaxLogoBytes, timeout: time.Minute,
		document: func(o *huma.Operation) {
			o.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{"image/png": file, "image/jpeg": file}}
			o.Responses["200"] = &huma.Response{Description: "The logo is stored.", Content: jsonContent[logoBody](a)}
		},
	}, a.setLogo)
	rawRoute(a, operation{
		route: "GET /api/v1/logo", id: "getLogo", tag: tag, summary: "Download the logo", status: http.StatusOK, inWorkspace: true,
		document: func(o *huma.Operation) {
			o.Responses["200"] = &huma.Response{Description: "The image.", Content: map[string]*huma.MediaType{"image/png": file}}
		},
	}, func(w http.ResponseWriter, r *http.Request, actor access.Actor, _ *nothing) error {
		logo, err := a.app.Workspaces.Logo(r.Context(), actor)
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", "image/png")
		_, err = w.Write(logo.PNG)
		return err
	})
	route(a, operation{route: "DELETE /api/v1/logo", id: "deleteLogo", tag: tag, summary: "Remove the logo", inWorkspace: true},
		func(ctx context.Context, actor access.Actor, _ *nothing) (*nothing, error) {
			return nil, a.app.Workspaces.DeleteLogo(ctx, actor)
		})
}

func (a *API) setLogo(w http.ResponseWriter, r *http.Request, actor access.Actor, _ *nothing) error {
	if strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		return fault.New(fault.InvalidRequest, "Send the file itself as the body, not a form. With curl, use -T FILE.")
	}
	logo, err := a.app.Workspaces.SetLogo(r.Context(), actor, upload{r.Body})
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", jsonType)
	return writeJSON(w, logoBody{Width: logo.Width, Height: logo.Height, UpdatedAt: logo.UpdatedAt})
}
