package web

import (
	"encoding/base64"
	"errors"
	"html/template"
	"io"
	"net/http"

	"waypost/control/internal/workspaces"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/page"
)

type logoView struct {
	frame
	Tabs []menuItem
	Form *page.Form
	Logo account.Logo
}

// Source holds the picture itself, which this server encoded.
func (v logoView) Source() template.URL {
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(v.Logo.PNG))
}

func (x *request) logo() (err error) {
	view := logoView{Tabs: x.linkTabs()}
	view.Form = x.submit(nil, func(*fields) error {
		return x.finish(x.uploadLogo(), x.r.URL.Path, "The logo is saved. Each link's Share page now offers it.")
	})
	if view.Logo, err = x.app.Workspaces.Logo(x.ctx(), x.actor); err != nil && !fault.Is(err, fault.NotFound) {
		return err
	}
	return x.show("logo", "QR logo", &view)
}

func (x *request) uploadLogo() error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](x.file.err); tooLarge {
		return workspaces.LogoTooLarge()
	}
	file, err := x.upload()
	if err != nil {
		return err
	}
	if _, err = x.app.Workspaces.SetLogo(x.ctx(), x.actor, file); errors.Is(err, io.ErrUnexpectedEOF) {
		return uploadFault(err)
	}
	return err
}

func (x *request) deleteLogo() error {
	return x.finish(x.app.Workspaces.DeleteLogo(x.ctx(), x.actor), x.list("links")+"/logo", "The logo is removed.")
}
