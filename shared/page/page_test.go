package page_test

import (
	"net/url"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"waypost/shared/page"
	"waypost/shared/page/chart"
	"waypost/shared/page/qr"
)

type view struct {
	page.Meta
	Form   *page.Form
	Bars   chart.Bars
	Donut  chart.Donut
	Series chart.Series
	Code   qr.Code
}

func render(t *testing.T, content string, v view) (*page.Set, string) {
	t.Helper()
	set, err := page.NewSet(page.Source{AssetPrefix: "/_/own/", Files: fstest.MapFS{
		"templates/test.html": {Data: []byte(content)},
		"assets/own.js":       {Data: []byte("// own")},
		"assets/own.css":      {Data: []byte("p {}")},
	}})
	if err != nil {
		t.Fatal(err)
	}
	var html strings.Builder
	if err := set.Render(&html, "test", v); err != nil {
		t.Fatal(err)
	}
	return set, html.String()
}

func TestEveryAssetThatAPageNamesIsServed(t *testing.T) {
	set, html := render(t, "text", view{Meta: page.Meta{Scripts: []string{"own.js"}}})
	paths := regexp.MustCompile(`/_/[^"]+`).FindAllString(html, -1)
	if own := strings.Count(html, `"/_/own/`); own != 2 {
		t.Errorf("the page names %d assets of its own, want a sheet and a script", own)
	}
	for _, path := range append(paths, page.FaviconPath) {
		if asset, ok := set.Asset(path); !ok || len(asset.Body) == 0 || asset.Headers[0].Value == "" {
			t.Errorf("%s is not served with a body and a type", path)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const text = `"><script>alert(1)</script>`
	items := []chart.Item{{Label: text, Value: 1, URL: "javascript:alert(1)"}}
	_, html := render(t, `{{template "bars" .Bars}}{{template "donut" .Donut}}{{template "series" .Series}}{{template "qr" .Code}}
		{{template "input" .Form.Field "a" "A"}}{{template "textarea" .Form.Field "a" "A"}}{{template "share" .Title}}`, view{
		Meta: page.Meta{Title: text, Description: text},
		Form: page.NewForm(url.Values{"a": {text}}),
		Bars: chart.Ranked(items, 1), Donut: chart.NewDonut(items, "votes"),
		Series: chart.NewSeries([]chart.Point{{Label: text}, {Label: text}}), Code: qr.Code{Text: text},
	})
	for _, markup := range []string{"<script>", "javascript:", " style="} {
		if strings.Contains(html, markup) {
			t.Errorf("the page contains %s", markup)
		}
	}
}

func TestARefusedFormKeepsItsValuesAndShowsItsErrorOnce(t *testing.T) {
	for field, besideField := range map[string]bool{"alias": true, "other": false, "": false} {
		form := page.NewForm(url.Values{"alias": {"sale"}, "password": {"hunter22"}})
		form.Refuse(field, "It is taken.")
		_, html := render(t, `{{template "input" .Form.Field "alias" "Alias" | hint "Optional" | required}}
			{{template "input" .Form.Field "password" "Password" | kind "password"}}{{template "problem" .Form}}`, view{Form: form})
		if strings.Count(html, "It is taken.") != 1 || strings.Contains(html, "aria-invalid") != besideField ||
			!strings.Contains(html, `value="sale"`) || strings.Contains(html, "hunter22") {
			t.Errorf("error in field %q:\n%s", field, html)
		}
	}
}

func TestAQRCodeOfLocalhostNamesTheSettings(t *testing.T) {
	for address, want := range map[string]bool{"http://localhost:8080/a": true, "https://example.com/a": false} {
		_, html := render(t, `{{template "qr" .Code}}`, view{Code: qr.Code{Text: address}})
		if got := strings.Contains(html, "--base-url") && strings.Contains(html, "--listen"); got != want {
			t.Errorf("%s: names the settings = %v, want %v", address, got, want)
		}
	}
}

func TestEachPolicyLiftsOneRestriction(t *testing.T) {
	for policy, want := range map[page.Policy][2]bool{page.Strict: {true, true}, page.Embeddable: {true, false}, page.Outbound: {false, true}} {
		csp := page.Headers(policy)[1].Value
		if got := [2]bool{strings.Contains(csp, "form-action"), strings.Contains(csp, "frame-ancestors")}; got != want {
			t.Errorf("policy %d: %s", policy, csp)
		}
	}
}
