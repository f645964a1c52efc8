package web

import (
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"waypost/control/internal/access"
	"waypost/control/internal/domains"
	"waypost/control/internal/input"
	"waypost/shared/page"
)

func TestADomainsFormThatOpenedEmptyKeepsAChangeMadeMeanwhile(t *testing.T) {
	in, operator := install(t), access.Operator("")
	body := in.answer(in.request("GET /app/w/{workspace}/domains", in.workspace, in.owner.Token)).Body.String()
	form := url.Values{"root_url": {""}, "not_found_url": {"example.com/lost"}}
	if opened := regexp.MustCompile(`name="_opened" value="(.*?)"`).FindStringSubmatch(body); opened != nil {
		form.Set(page.OpenedField, html.UnescapeString(opened[1]))
	}
	if _, err := in.app.Domains.Edit(t.Context(), operator, "go.example", domains.Input{RootURL: input.Set("example.com/home")}); err != nil {
		t.Fatal(err)
	}

	save := in.request("POST /app/w/{workspace}/domains/{host}", in.workspace, in.owner.Token)
	save.Body, save.ContentLength = io.NopCloser(strings.NewReader(form.Encode())), -1
	if status := in.answer(save).Code; status != http.StatusSeeOther {
		t.Fatalf("saving answered %d", status)
	}
	domains, err := in.app.Domains.ListAll(t.Context(), operator)
	if err != nil || domains[0].RootURL != "https://example.com/home" || domains[0].NotFoundURL != "https://example.com/lost" {
		t.Errorf("the domains are %+v, %v", domains, err)
	}
}
