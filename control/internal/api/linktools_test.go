package api_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"strings"
	"testing"

	"waypost/e2e/stack"
	"waypost/shared/fault"
	"waypost/shared/page/qr/qrtest"
	"waypost/shared/store"
)

func TestTheToolsAroundLinks(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		owner := w.signUp(t, "")
		for _, c := range []struct {
			name string
			test func(*testing.T, *world, person)
		}{
			{"a logo is checked and encoded again", logosAreEncodedAgain},
			{"a QR code has the style that is asked for", codesAreStyled},
			{"a template's values reach every destination", templatesApply},
			{"many links are tagged, exported and moved", manyLinksAreChanged},
			{"logo and templates are erased with the workspace", toolsAreErased},
		} {
			t.Run(c.name, func(t *testing.T) { c.test(t, w, owner) })
		}
	})
}

const logoPath = "/api/v1/logo"

func redLogo(width, height int) string {
	return string(qrtest.Logo(width, height, color.RGBA{R: 0xff, A: 0xff}))
}

func logosAreEncodedAgain(t *testing.T, _ *world, owner person) {
	var photo bytes.Buffer
	stack.Must(t, jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 1024, 100)), nil))
	for file, want := range map[string]image.Point{redLogo(30, 20): {30, 20}, photo.String(): {512, 50}} {
		owner.Do(t, "PUT", logoPath, file+"<script>").Expect(t, 200)
		stored := owner.Get(t, logoPath).Expect(t, 200).Body
		header, err := png.DecodeConfig(strings.NewReader(stored))
		stack.Must(t, err)
		equal(t, "the stored size", image.Pt(header.Width, header.Height), want)
		equal(t, "what followed the picture being kept", strings.Contains(stored, "<script>"), false)
	}
	kept := owner.Get(t, logoPath).Body
	for _, file := range []string{"", "<svg/>", "GIF89a", redLogo(30, 20)[:50], "\xff\xd8" + strings.Repeat("\xff\xda", 200)} {
		refused(t, owner.Do(t, "PUT", logoPath, file), fault.InvalidRequest, "file")
	}
	for _, file := range []string{redLogo(4097, 1), redLogo(2049, 2048)} {
		contains(t, refused(t, owner.Do(t, "PUT", logoPath, file), fault.TooLarge, "file"), "pixels")
	}
	refused(t, owner.Do(t, "PUT", logoPath, redLogo(1, 1)+strings.Repeat(" ", 2<<20)), fault.TooLarge, "")
	equal(t, "the logo after the refusals", owner.Get(t, logoPath).Body, kept)

	owner.Do(t, "DELETE", logoPath, "").Expect(t, 204)
	refused(t, owner.Get(t, logoPath), fault.NotFound, "")
}

func codesAreStyled(t *testing.T, w *world, owner person) {
	l := shorten(t, owner.Client, aliased("poster"))
	scan := func(query, want string) image.Image {
		return qrtest.Expect(t, []byte(owner.Get(t, l.api()+"/qr?format=png"+query).Expect(t, 200).Body), want)
	}
	hex := func(c color.Color) string {
		r, g, b, _ := c.RGBA()
		return fmt.Sprintf("%02x%02x%02x", r>>8, g>>8, b>>8)
	}
	refused(t, owner.Get(t, l.api()+"/qr?logo=true"), fault.InvalidRequest, "logo")
	plain := owner.Get(t, l.api()+"/qr").Body
	owner.Do(t, "PUT", logoPath, redLogo(20, 20)).Expect(t, 200)
	equal(t, "the code that does not ask for the logo", owner.Get(t, l.api()+"/qr").Body, plain)
	equal(t, "the plain code's corner", hex(scan("", l.ShortURL).At(0, 0)), "ffffff")

	styled := scan("&color=003366&background=FFFFCC&margin=0&size=370&logo=true&track=true", l.ShortURL+"?wp_qr")
	equal(t, "the size", styled.Bounds().Size(), image.Pt(370, 370))
	equal(t, "the corner, the ring beside it and the middle", hex(styled.At(5, 5))+hex(styled.At(15, 15))+hex(styled.At(185, 185)), "003366ffffccff0000")
	contains(t, owner.Get(t, l.api()+"/qr?size=300&logo=true").Body, `width="300" height="300"`)

	for query, field := range map[string]string{
		"color=ffff00": "color", "color=red": "color", "background=111111": "background", "size=99999": "size", "size=64": "size", "margin=-1": "margin",
	} {
		refused(t, owner.Get(t, l.api()+"/qr?"+query), fault.InvalidRequest, field)
	}
	loose := shorten(t, w.stranger, aliased(""))
	refused(t, w.stranger.As(loose.ManageToken).Get(t, loose.api()+"/qr?logo=true"), fault.InvalidRequest, "logo")
}

func templatesApply(t *testing.T, w *world, owner person) {
	const path = "/api/v1/utm-templates"
	news := create(t, owner.Client, path, `{"name":"News","utm_source":"news  letter","utm_medium":"email","utm_term":"x"}`)
	patch(t, owner.Client, path+"/"+news.ID, `{"utm_term":null}`)
	refused(t, owner.Post(t, path, `{"name":"NEWS","utm_source":"x"}`), fault.Conflict, "name")
	refused(t, owner.Post(t, path, `{"name":"Empty"}`), fault.InvalidRequest, "utm_source")
	refused(t, owner.Post(t, path, `{"name":"Long","utm_term":"`+strings.Repeat("x", 201)+`"}`), fault.InvalidRequest, "utm_term")
	ads := create(t, owner.Client, path, `{"name":"ads","utm_source":"ads"}`)
	refused(t, owner.Do(t, "PATCH", path+"/"+ads.ID, `{"name":"news"}`), fault.Conflict, "name")
	equal(t, "the first by name", read[list](t, owner.Client, path).Items[0].ID, ads.ID)

	l := shorten(t, owner.Client, `{"url":"example.com/?utm_source=old#top","utm_template":"news",
		"variants":[{"url":"example.com/a"},{"url":"example.com/b?utm_source=own"}]}`)
	equal(t, "the destination", l.URL, "https://example.com/?utm_source=news+letter&utm_medium=email#top")
	patch(t, owner.Client, l.api(), `{"utm_template":"`+ads.ID+`"}`)
	owner.Do(t, "DELETE", path+"/"+ads.ID, "").Expect(t, 204)
	edited := owner.Get(t, l.api()).Body
	for _, address := range []string{"/?utm_medium=email&utm_source=ads#top", "/a?utm_medium=email&utm_source=ads", "/b?utm_source=own&utm_medium=email"} {
		contains(t, edited, `"https://example.com`+address+`"`)
	}
	contains(t, owner.Get(t, l.api()+"/history").Body, `"field":"variants"`)

	foreign := `{"url":"example.com","utm_template":"` + news.ID + `"}`
	refused(t, w.signUp(t, "").Post(t, "/api/v1/links", foreign), fault.InvalidRequest, "utm_template")
	refused(t, w.stranger.Post(t, "/api/v1/links", foreign), fault.Forbidden, "utm_template")
}

func manyLinksAreChanged(t *testing.T, w *world, owner person) {
	a := shorten(t, owner.Client, `{"url":"example.com/a","tags":["old","kept"]}`)
	b := shorten(t, owner.Client, `{"url":"example.com/b","tags":["new"]}`)
	foreign := shorten(t, w.stranger, `{"url":"example.com/foreign"}`)
	each := func(method, path, fields string) (statuses string) {
		body := fmt.Sprintf(`{"items":[{"id":%q,%[4]s},{"id":%[2]q,%[4]s},{"id":%[3]q,%[4]s}]}`, a.ID, b.ID, foreign.ID, fields)
		return fmt.Sprint(stack.Decode[struct{ Items []struct{ Status int } }](t, owner.Do(t, method, path, body).Expect(t, 200)).Items)
	}
	equal(t, "tagging", each("PATCH", "/api/v1/links/bulk", `"add_tags":["new"],"remove_tags":["old"]`), "[{200} {200} {404}]")
	equal(t, "the tags", fmt.Sprint(read[thing](t, owner.Client, a.api()).Tags, read[thing](t, owner.Client, b.api()).Tags), "[kept new] [new]")

	const export = "/api/v1/exports/links?ids="
	file := owner.Get(t, export+a.ID+","+foreign.ID+","+a.ID).Expect(t, 200).Body
	contains(t, file, "example.com/a")
	equal(t, "the lines of the export", strings.Count(file, "\n"), 2)
	equal(t, "the lines for no ids", strings.Count(owner.Get(t, export).Expect(t, 200).Body, "\n"), 1)
	refused(t, owner.Get(t, export+a.ID+"&tag=new"), fault.InvalidRequest, "ids")

	team := create(t, owner.Client, "/api/v1/workspaces", `{"name":"Team"}`)
	equal(t, "moving", each("POST", "/api/v1/links/bulk-move", `"workspace":"`+team.ID+`"`), "[{200} {200} {404}]")
	equal(t, "the links moved", len(read[list](t, owner.Client, "/api/v1/links?workspace="+team.ID).Items), 2)
}

func toolsAreErased(t *testing.T, w *world, owner person) {
	team := create(t, owner.Client, "/api/v1/workspaces", `{"name":"Team"}`).ID
	owner.Do(t, "PUT", logoPath+"?workspace="+team, redLogo(1, 1)).Expect(t, 200)
	template := create(t, owner.Client, "/api/v1/utm-templates?workspace="+team, `{"name":"News","utm_source":"news"}`)
	owner.Do(t, "DELETE", "/api/v1/workspaces/"+team, "").Expect(t, 204)
	stack.Eventually(t, func() error {
		_, logoErr := w.stores.Logos.Get(t.Context(), team)
		_, templateErr := w.stores.UTMTemplates.Get(t.Context(), template.ID)
		if !errors.Is(logoErr, store.ErrNotFound) || !errors.Is(templateErr, store.ErrNotFound) {
			return fmt.Errorf("reading them gives %w and %w", logoErr, templateErr)
		}
		return nil
	})
}
