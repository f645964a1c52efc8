package api

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"waypost/control/internal/access"
	"waypost/control/internal/caller"
	"waypost/control/internal/stats"
)

// clickList documents what writeClicksJSON streams.
type clickList struct {
	Items []stats.Click `json:"items" nullable:"false"`
}

// clickStream passes clicks to visit, one at a time.
type clickStream = func(visit func(stats.Click) error) error

func (a *API) clickRoutes() {
	rawRoute(a, operation{
		route: "GET /api/v1/clicks", id: "listClicks", tag: "Statistics", summary: "Download single clicks, newest first",
		status: http.StatusOK, inWorkspace: true, timeout: caller.TransferTime,
		document: func(o *huma.Operation) {
			documentClickFilters(o)
			o.Responses["200"] = &huma.Response{Description: "The clicks, streamed.", Content: jsonContent[clickList](a)}
			o.Responses["200"].Content["text/csv"] = &huma.MediaType{}
		},
	}, func(w http.ResponseWriter, r *http.Request, actor access.Actor, in *StatsFormat) error {
		if err := onlyParameters(r, append(stats.ClickParameters(), "format")...); err != nil {
			return err
		}
		if in.Format == "csv" {
			return a.app.Stats.WriteClicksCSV(r.Context(), actor, r.URL.Query(), caller.NewDownload(w, "waypost-clicks.csv", "text/csv; charset=utf-8"))
		}
		return writeClicksJSON(caller.NewDownload(w, "waypost-clicks.json", jsonType), func(visit func(stats.Click) error) error {
			return a.app.Stats.EachClick(r.Context(), actor, r.URL.Query(), visit)
		})
	})
}

// writeClicksJSON buffers its start, so that a refusal is still answered as an error.
func writeClicksJSON(w io.Writer, each clickStream) error {
	out := bufio.NewWriter(w)
	encoder, separator := json.NewEncoder(out), ""
	_, _ = out.WriteString(`{"items":[` + "\n") // a failure is kept for the next write
	err := each(func(c stats.Click) error {
		_, _ = out.WriteString(separator)
		separator = ","
		return encoder.Encode(c)
	})
	if err != nil {
		return err
	}
	_, err = out.WriteString("]}\n")
	return cmp.Or(err, out.Flush())
}
