package web

import (
	"io"
	"strings"
	"testing"

	"waypost/shared/link"
)

func TestTheImportFormPutsKeysOnTheChosenDomain(t *testing.T) {
	in := install(t)
	in.expectPage(t, in.request("GET /app/w/{workspace}/import", in.workspace, in.owner.Token), `<option value="go.example"`)

	const field = "--b\r\nContent-Disposition: form-data; name="
	upload := in.request("POST /app/w/{workspace}/import?dry_run=false", in.workspace, in.owner.Token)
	upload.Header.Set("Content-Type", "multipart/form-data; boundary=b")
	upload.Body, upload.ContentLength = io.NopCloser(strings.NewReader(
		field+"domain\r\n\r\ngo.example\r\n"+field+"file; filename=links.csv\r\n\r\nurl,key\nexample.com,app\r\n--b--\r\n")), -1
	in.expectPage(t, upload, `id="created">1<`)
	if holder, err := in.app.Links.Resolve(t.Context(), link.Name{Domain: "go.example", Key: "app"}); err != nil || holder.Link == nil {
		t.Errorf("the domain has no such link: %v", err)
	}
}
