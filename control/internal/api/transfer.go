package api

import (
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"waypost/control/internal/access"
	"waypost/control/internal/caller"
	"waypost/control/internal/linkfile"
	"waypost/control/internal/transfer"
	"waypost/shared/fault"
)

func (a *API) transferRoutes() {
	const tag = "Import and export"
	file := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
	rawRoute(a, operation{
		route: "POST /api/v1/imports", id: "importLinks", tag: tag, summary: "Import links from a file",
		about: "The body is a CSV or JSON file of up to 256 MiB, or an .xlsx file of up to 16 MiB, from Waypost, Bitly, Dub, golink, Kutt, Shlink, Sink, YOURLS or a spreadsheet. " +
			"An SQL dump of YOURLS, which may be packed with gzip, also brings its single clicks. " +
			"A bad row does not stop the rest, nothing is overwritten, and sending the file again changes nothing.",
		status: http.StatusOK, inWorkspace: true, maxBody: transfer.MaxImportBytes, timeout: caller.TransferTime,
		document: func(o *huma.Operation) {
			o.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{"application/octet-stream": file}}
			o.Responses["200"] = &huma.Response{Description: "The report, also when rows failed.", Content: jsonContent[transfer.ImportReport](a)}
		},
	}, a.importLinks)
	rawRoute(a, operation{
		route: "GET /api/v1/exports/links", id: "exportLinks", tag: tag, summary: "Export the workspace's links, or those that the filters select",
		about:  "Importing the file restores the links with their options. Viewers and read keys get no password hashes.",
		status: http.StatusOK, inWorkspace: true, timeout: caller.TransferTime,
		document: func(o *huma.Operation) {
			o.Responses["200"] = &huma.Response{Description: "The file, streamed.", Content: map[string]*huma.MediaType{"text/csv": file, jsonType: file}}
		},
	}, a.exportLinks)
}

type importQuery struct {
	DryRun    string `query:"dry_run" doc:"true gives the report and changes nothing."`
	DateOrder string `query:"date_order" doc:"How to read a date such as 03/04/2025: dmy or mdy. Without it such a row fails."`
	Domain    string `query:"domain" doc:"The workspace's domain for the keys whose row names none, or one that the workspace lacks. Without it, the default domain."`
}

func (a *API) importLinks(w http.ResponseWriter, r *http.Request, actor access.Actor, in *importQuery) error {
	options := transfer.ImportOptions{DateOrder: linkfile.DateOrder(in.DateOrder), Domain: in.Domain}
	switch strings.ToLower(in.DryRun) {
	case "true", "1":
		options.DryRun = true
	case "false", "0":
	case "":
		options.DryRun = hasBare(r.URL.RawQuery, "dry_run")
	default:
		return fault.Invalid("dry_run", "Give dry_run as true or false.")
	}
	if strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		return fault.New(fault.InvalidRequest, "Send the file itself as the body, not a form. With curl, use --data-binary @FILE.")
	}
	report, err := a.app.Transfer.Import(r.Context(), actor, upload{caller.NewTransfer(w, r.Body)}, options)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", jsonType)
	return writeJSON(w, report)
}

// hasBare reports whether a query has the name without "=". Whoever writes ?dry_run does not want a real import.
func hasBare(query, name string) bool { return strings.Contains("&"+query+"&", "&"+name+"&") }

// upload reports an error in reading the body as the client's fault.
type upload struct{ io.Reader }

func (u upload) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = unreadable(err)
	}
	return n, err
}

func (a *API) exportLinks(w http.ResponseWriter, r *http.Request, actor access.Actor, in *struct {
	Format string   `query:"format" default:"csv" doc:"csv or json."`
	IDs    []string `query:"ids" maxItems:"1000" doc:"Only the links with these ids, separated by commas, newest first. It goes with no other filter."`
	LinkFilter
}) error {
	format, filter := linkfile.Format(in.Format), in.filter()
	if r.URL.Query().Has("ids") { // an empty list selects nothing
		filter.IDs = append([]string{}, in.IDs...)
	}
	return a.app.Transfer.Export(r.Context(), actor, filter, format, caller.NewDownload(w, "waypost-links."+in.Format, format.MediaType()))
}
