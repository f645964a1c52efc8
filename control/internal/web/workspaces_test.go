package web

import (
	"net/http"
	"net/url"
	"testing"
)

func TestTheLinkFormsFollowTheWorkspacesDefaults(t *testing.T) {
	in := install(t)
	save := func(lifetime string) *http.Request {
		r := in.request("POST /app/w/{workspace}/members", in.workspace, in.owner.Token)
		r.PostForm = url.Values{"form": {"defaults"}, "default_domain": {"go.example"}, "default_lifetime": {lifetime}}
		return r
	}
	in.expectPage(t, save("soon"), "Write the lifetime as")
	in.answer(save("14d"))
	for _, want := range [][2]string{
		{"members", `value="14d"`}, {"members", `"go.example" selected`}, {"links", "It expires after 14 days"},
		{"links/new", "Empty means after 14 days"}, {"links/new", `"go.example" selected`},
	} {
		in.expectPage(t, in.request("GET /app/w/{workspace}/"+want[0], in.workspace, in.owner.Token), want[1])
	}
}
