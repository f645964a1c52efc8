package web

import (
	"errors"
	"io"
	"net/http"

	"waypost/control/internal/linkfile"
	"waypost/control/internal/transfer"
	"waypost/shared/page"
)

type transferView struct {
	frame
	Form    *page.Form
	Domains []page.Option
	Report  *transfer.ImportReport
}

func (x *request) transfer() (err error) {
	var view transferView
	if view.Domains, err = x.domainOptions(); err != nil {
		return err
	}
	view.Form = x.submit(nil, func(f *fields) error {
		defer x.extendDeadline(formTime)
		report, err := x.importUpload(f)
		if err == nil {
			view.Report = &report
		}
		return err
	})
	return x.show("transfer", "Import and export", &view)
}

// importUpload imports the file as it arrives.
func (x *request) importUpload(f *fields) (report transfer.ImportReport, err error) {
	file, err := x.upload()
	if err != nil {
		return report, err
	}
	options := transfer.ImportOptions{DryRun: x.r.URL.Query().Get("dry_run") != "false", DateOrder: linkfile.DateOrder(f.Get("date_order")), Domain: f.Get("domain")}
	report, err = x.app.Transfer.Import(x.ctx(), x.actor, file, options)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || errors.Is(err, io.ErrUnexpectedEOF) {
		return report, uploadFault(err)
	}
	return report, err
}
