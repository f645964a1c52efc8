package web

import (
	"net/url"
	"path"
	"strconv"
	"strings"

	"waypost/control/internal/links"
	"waypost/shared/fault"
	"waypost/shared/page"
	"waypost/shared/page/qr"
)

const suggestedCodeSize = "1024"

type linkShareView struct {
	linkFrame
	Code qr.Code
	// Form edits a link that has no workspace.
	Form *page.Form
}

// linkShareView is for a link without a workspace, whose code is plain.
func (x *request) linkShareView() (view linkShareView, err error) {
	if view.linkFrame, err = x.linkFrame(); err == nil {
		view.Code, err = qr.New(view.Link.ShortURL)
	}
	return view, err
}

type linkCodeView struct {
	linkFrame
	// Style is the form of the code's looks, and Code is zero if that is refused.
	Style   *page.Form
	Code    qr.Code
	HasLogo bool
}

// Download returns the address of the code that is shown, in a format.
func (v linkCodeView) Download(format string) string {
	return v.Self + "/qr." + format + "?" + v.Style.Values.Encode()
}

func (x *request) shareLink() (err error) {
	var view linkCodeView
	if view.linkFrame, err = x.linkFrame(); err != nil {
		return err
	}
	_, err = x.app.Workspaces.Logo(x.ctx(), x.actor)
	if view.HasLogo = err == nil; err != nil && !fault.Is(err, fault.NotFound) {
		return err
	}
	view.Style = page.NewForm(styleValues(x.r.URL.Query(), view.HasLogo))
	in, err := codeInput(view.Style.Values)
	if err == nil {
		view.Code, err = x.app.Links.QRCode(x.ctx(), &view.Link.Link.Link, in)
	}
	if fault.Is(err, fault.InvalidRequest) {
		view.Style.Refuse("", x.beginError(err).Message) // in place of the preview, which is the part that a script replaces
	} else if err != nil {
		return err
	}
	view.Scripts = append(view.Scripts, "liveform.js")
	return x.render("link-share", view)
}

// styleValues fills the style's form from a query. A box without a tick sends nothing, so the boxes have defaults only until the form is sent.
func styleValues(query url.Values, hasLogo bool) url.Values {
	plain := qr.Plain()
	values := url.Values{
		"color": {plain.Color.String()}, "background": {plain.Background.String()}, "margin": {strconv.Itoa(plain.Margin)}, "size": {suggestedCodeSize},
	}
	for name := range values {
		if query.Has(name) {
			values.Set(name, query.Get(name))
		}
	}
	for name, offered := range map[string]bool{"track": true, "logo": hasLogo} {
		if offered && (!query.Has("color") || isOn(query.Get(name))) {
			values.Set(name, "true")
		}
	}
	return values
}

func isOn(value string) bool {
	on, _ := strconv.ParseBool(value) // anything else is off
	return on || value == "on"
}

// codeInput reads the parameters of a QR code, which are those of the API.
func codeInput(query url.Values) (links.QRInput, error) {
	f := fields{Values: query}
	in := links.QRInput{Color: f.text("color"), Background: f.text("background"), Margin: qr.StandardMargin, Logo: isOn(f.text("logo")), Track: isOn(f.text("track"))}
	number := func(name string, into *int) {
		if n, err := strconv.Atoi(f.text(name)); err == nil {
			*into = n
		} else if f.text(name) != "" {
			f.refuse(name, "Write the %s as a whole number.", name)
		}
	}
	number("margin", &in.Margin)
	number("size", &in.Size)
	return in, f.err
}

// codeFormat is the ending of the request's path.
func (x *request) codeFormat() links.QRFormat {
	return links.QRFormat(strings.TrimPrefix(path.Ext(x.r.URL.Path), "."))
}

func (x *request) linkCode() error {
	in, err := codeInput(x.r.URL.Query())
	if err != nil {
		return err
	}
	file, err := x.app.Links.QRFile(x.ctx(), x.actor, x.r.PathValue("id"), x.codeFormat(), in)
	if err != nil {
		return err
	}
	return x.sendCode(file)
}

// downloadCode answers with the plain QR code of an address.
func (x *request) downloadCode(name, address string) error {
	code, err := qr.New(address)
	if err != nil {
		return err
	}
	file := links.QRFile{Name: name + "." + string(x.codeFormat()), Content: code.SVG()}
	if x.codeFormat() == links.PNG {
		if file.Content, err = code.PNG(); err != nil {
			return err
		}
	}
	return x.sendCode(file)
}

func (x *request) sendCode(file links.QRFile) error {
	return x.download(file.Name, x.codeFormat().MediaType(), func() error {
		_, err := x.Write(file.Content)
		return err
	})
}
