package web

import (
	"errors"
	"io"
	"net/http"
	"net/url"

	"waypost/control/internal/caller"
	"waypost/control/internal/linkfile"
	"waypost/control/internal/service"
	"waypost/shared/fault"
	"waypost/shared/page"
)

type transferView struct {
	frame
	Form   *page.Form
	Report *service.ImportReport
}

func (x *request) transfer() error {
	view := transferView{Form: page.NewForm(url.Values{})}
	if x.posted() {
		if report, err := x.importUpload(view.Form.Values); err != nil {
			x.refuse(view.Form, err)
		} else {
			view.Report = &report
		}
		x.allow(formTime)
	}
	return x.show("transfer", "Import and export", &view)
}

// importUpload imports the file as it arrives. It puts the field that precedes the file into typed.
func (x *request) importUpload(typed url.Values) (report service.ImportReport, err error) {
	body := http.MaxBytesReader(x.w, x.r.Body, service.MaxImportBytes+maxForm)
	if x.r.ContentLength > service.MaxImportBytes+maxForm {
		return report, uploadFault(&http.MaxBytesError{})
	}
	x.r.Body = io.NopCloser(caller.NewTransfer(x.w, body))
	parts, err := x.r.MultipartReader()
	if err != nil {
		return report, uploadFault(err)
	}
	part, err := parts.NextPart()
	if err == nil && part.FormName() == "date_order" {
		order, _ := io.ReadAll(io.LimitReader(part, maxForm)) // NextPart meets the same error
		typed.Set("date_order", string(order))
		part, err = parts.NextPart()
	}
	if err != nil || part.FormName() != "file" {
		return report, uploadFault(err)
	}
	options := service.ImportOptions{DryRun: x.r.URL.Query().Get("dry_run") != "false", DateOrder: linkfile.DateOrder(typed.Get("date_order"))}
	report, err = x.svc.Import(x.ctx(), x.actor, part, options)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || errors.Is(err, io.ErrUnexpectedEOF) {
		return report, uploadFault(err)
	}
	return report, err
}

func uploadFault(err error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fault.New(fault.TooLarge, "A file holds at most %d MiB. Split it, and import each part.", service.MaxImportBytes>>20).On("file")
	}
	return fault.Invalid("file", "The file did not arrive whole. Choose it and send it again.")
}
