package dashboard

import (
	"fmt"
	"image/color"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
	"waypost/shared/page/qr/qrtest"
)

// The pages' rules are tested in package web, and both set-ups in package api. This is for the scripts and the looks.
func TestACampaignsLinksAreMadeSelectedAndPrinted(t *testing.T) {
	t.Parallel()
	s := stack.Start(t, stack.Options{})
	api := s.SignUp(t, "owner@example.com")
	for _, key := range []string{"a", "b", "c"} {
		api.Shorten(t, fmt.Sprintf(`{"url": "example.com/%s", "alias": %[1]q, "tags": ["spring", %q]}`, key, markup))
	}
	api.Post(t, "/api/v1/workspaces", `{"name": "Archive"}`).Expect(t, http.StatusCreated)
	p := newPerson(t, browser.Start(t), s, browser.Profile{})
	p.open("/app/login")
	p.submit("#credentials", "email", "owner@example.com", "password", stack.Password)

	makeFromTemplate(p)
	workOnSelection(p)
	designCode(p)
}

func makeFromTemplate(p person) {
	p.press(`.tabs a[href$="/utm-templates"]`)
	p.submit("#template-form", "name", markup, "utm_source", "poster", "utm_medium", "print")
	p.check("utm-templates")
	p.press(`a[href$="/links/new"]`)
	p.Click("#campaign summary")
	p.Click("#card summary")
	p.fill("#link-form", "url", "example.com/p", "alias", "poster", "tags", "print, spr", "card.title", markup)
	p.Click(".tag-picker button:not([hidden])")
	p.expectValue("#tags", "print, spring")
	p.Fill("#template", p.Value("#template option:last-child"))
	p.expectValue("#url", "example.com/p?utm_source=poster&utm_medium=print")
	p.Click("#never")
	p.check("link-form-campaign")
	p.submit("#link-form", "utm_medium", "")
	p.Expect("#links > li:first-child", "never expires")
	if text := p.Text("#links > li:first-child"); !strings.Contains(text, "utm_source=poster") || strings.Contains(text, "utm_medium") {
		p.t.Errorf("the new link is listed as %q", text)
	}
}

func workOnSelection(p person) {
	p.Fill("#by-sort", "key")
	p.Expect("#links > li:last-child", "/poster")
	p.Click("#select-page")
	p.Click("#links > li:last-child .pick")
	p.Expect("#selected", "3 selected")
	p.check("links-selected")
	if file := browser.Eval[string](p.Tab, `(form => fetch(form.getAttribute("action") + "?" + new URLSearchParams(new FormData(form, form.querySelector("[value=export]"))))
		.then(answer => answer.text()))(document.querySelector("#selection"))`); strings.Count(file, "https://example.com/") != 3 {
		p.t.Errorf("the export holds:\n%s", file)
	}
	p.press(`#selection [value="tag"]`)
	p.Click(`[name="remove"][value="spring"]`)
	p.check("links-tagging")
	p.submit("#bulk", "tags", "done")
	p.Expect(".callout", "Changed the tags of 3 links")

	p.Fill("#by-tag", "done")
	p.Expect("#results", "3 links match")
	p.Click("#select-page")
	p.press(`#selection [value="move"]`)
	p.submit("#bulk")
	p.Expect("#results", "No link matches")
	p.section("links")
	p.expectCount("#links > li", 1)
}

func designCode(p person) {
	file := filepath.Join(p.t.TempDir(), "logo.png")
	stack.Must(p.t, os.WriteFile(file, qrtest.Logo(64, 48, color.RGBA{R: 0xc0, G: 0x20, B: 0x40, A: 0xff}), 0o600))
	p.press(`.tabs a[href$="/logo"]`)
	p.Do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{file}))
	p.submit("#logo-form")
	p.check("logo")

	p.section("links")
	p.press(`[aria-label="QR code of poster"]`)
	p.Fill("#color", "#ffee00")
	p.Expect("#qr-preview", "too alike")
	p.expectCount("#qr-preview a", 0)
	p.fill("#qr-style", "color", "#123c69", "background", "#fdf4dc", "margin", "3")
	p.Until(`document.querySelector('#qr-preview:has(image) rect[fill="#fdf4dc"] + path[d^="M3 3"]') !== null`)
	qrtest.Expect(p.t, browser.Run(p.Tab, chromedp.Screenshot(chromedp.CSS("#qr-preview .qr svg"))), p.s.URL+"/poster?wp_qr")
	if svg := p.fetch(p.Href(`a[href*="qr.svg"]`)); !strings.Contains(svg, `fill="#123c69"`) || !strings.Contains(svg, "<image") {
		p.t.Errorf("the download is %.300q", svg)
	}
	p.check("link-share-styled")
}
