package redirect

import (
	"bytes"
	"encoding/json"
	"mime/multipart"
	"net/url"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/server"
	"waypost/shared/fault"
)

const maxFormBytes = 64 << 10

// gateForm is what is posted to a guarded link. A program may leave out the nonce.
type gateForm struct {
	Password string `json:"password"`
	Nonce    string `json:"nonce"`
}

// readGateForm reads a JSON object or a form.
func readGateForm(ctx *fasthttp.RequestCtx) (gateForm, error) {
	var form gateForm
	body, err := server.ReadBody(ctx, nil, maxFormBytes)
	if err != nil || json.Unmarshal(body, &form) == nil {
		return form, err
	}
	fields, _ := url.ParseQuery(string(body)) // a broken pair is a wrong password
	if boundary := ctx.Request.Header.MultipartFormBoundary(); len(boundary) > 0 {
		parts, err := multipart.NewReader(bytes.NewReader(body), string(boundary)).ReadForm(maxFormBytes)
		if err != nil {
			return form, fault.New(fault.InvalidRequest, "The multipart form cannot be read.")
		}
		fields = parts.Value
	}
	return gateForm{Password: fields.Get("password"), Nonce: fields.Get("nonce")}, nil
}
