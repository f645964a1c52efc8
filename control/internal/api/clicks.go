package api

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"io"
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"waypost/control/internal/access"
	"waypost/control/internal/caller"
	"waypost/control/internal/stats"
	"waypost/shared/sheet"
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
		if err := onlyParameters(r, append(stats.Parameters(), "format")...); err != nil {
			return err
		}
		each := func(visit func(stats.Click) error) error {
			return a.app.Stats.EachClick(r.Context(), actor, r.URL.Query(), visit)
		}
		if in.Format == "csv" {
			return writeClicksCSV(caller.NewDownload(w, "waypost-clicks.csv", "text/csv; charset=utf-8"), each)
		}
		return writeClicksJSON(caller.NewDownload(w, "waypost-clicks.json", jsonType), each)
	})
}

// Both writers buffer their start, so that a refusal is still answered as an error.

func writeClicksCSV(w io.Writer, each clickStream) error {
	table := csv.NewWriter(w)
	_ = table.Write([]string{"at", "link", "short_url", "bot", "browser", "system", "device", "country", "city", "referrer", "language", "rule", "variant"})
	err := each(func(c stats.Click) error {
		row := []string{
			c.At.Format("2006-01-02T15:04:05.000Z07:00"), c.Link, c.ShortURL, strconv.FormatBool(c.Bot), c.Browser, c.System, c.Device,
			c.Country, c.City, c.Referrer, c.Language, strconv.Itoa(int(c.Rule)), strconv.Itoa(int(c.Variant)),
		}
		for i := range row {
			row[i] = sheet.Guard(row[i])
		}
		return table.Write(row)
	})
	if err != nil {
		return err
	}
	table.Flush()
	return table.Error()
}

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
