package api

import (
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"waypost/control/internal/access"
	"waypost/control/internal/caller"
	"waypost/control/internal/stats"
	"waypost/shared/click"
)

type statisticsBody struct {
	From     time.Time      `json:"from" doc:"The first moment that counts."`
	To       time.Time      `json:"to" doc:"The first moment that does not."`
	Interval click.Interval `json:"interval"`
	Zone     string         `json:"tz"`
	click.Stats
	Scans     int64             `json:"scans" doc:"How many of the clicks came from a QR code."`
	Previous  *stats.Period     `json:"previous,omitempty" doc:"With compare=previous, the equal span that ends at from."`
	ShortURLs map[string]string `json:"short_urls" doc:"The address of each link in links and groups, by its id."`
}

// StatsFormat is the parameter that both statistics routes have beside those of click.ParseQuery.
type StatsFormat struct {
	Format string `query:"format" enum:"json,csv" default:"json"`
}

type linkStatsQuery struct {
	ByID
	StatsFormat
}

func (a *API) statsRoutes() {
	op := operation{
		route: "GET /api/v1/stats", id: "getStats", tag: "Statistics", summary: "Read the workspace's statistics",
		status: http.StatusOK, inWorkspace: true, timeout: time.Minute, document: a.documentStats,
	}
	rawRoute(a, op, func(w http.ResponseWriter, r *http.Request, actor access.Actor, in *StatsFormat) error {
		return a.writeStats(w, r, actor, "", in.Format)
	})
	op.route, op.id, op.summary, op.inWorkspace = "GET /api/v1/links/{id}/stats", "getLinkStats", "Read a link's statistics", false
	rawRoute(a, op, func(w http.ResponseWriter, r *http.Request, actor access.Actor, in *linkStatsQuery) error {
		return a.writeStats(w, r, actor, in.ID, in.Format)
	})
}

func (a *API) writeStats(w http.ResponseWriter, r *http.Request, actor access.Actor, linkID, format string) error {
	if err := onlyParameters(r, append(stats.Parameters(), "format")...); err != nil {
		return err
	}
	found, err := a.app.Stats.Get(r.Context(), actor, linkID, r.URL.Query())
	if err != nil {
		return err
	}
	if format == "csv" {
		return found.WriteCSV(caller.NewDownload(w, "waypost-statistics.csv", "text/csv; charset=utf-8"))
	}
	w.Header().Set("Content-Type", jsonType)
	q := found.Query
	return writeJSON(w, statisticsBody{
		From: q.From.UTC(), To: q.To.UTC(), Interval: q.Interval, Zone: q.Zone.String(),
		Stats: found.Stats, Scans: found.Scans(), Previous: found.Previous, ShortURLs: found.ShortURLs,
	})
}

func (a *API) documentStats(o *huma.Operation) {
	documentClickFilters(o)
	o.Parameters = append(o.Parameters,
		parameter("query", "interval", "minute, hour, day, week or month. A series has at most 2,000 points."),
		parameter("query", "event", "Count only the conversions of this event."),
		parameter("query", "group", "tag, domain, link, utm_source, utm_medium or utm_campaign. Adds groups: the 100 with the most clicks."),
		parameter("query", "compare", "previous adds the sums and series of the equal span before."),
	)
	o.Responses["200"] = &huma.Response{Description: "The statistics.", Content: jsonContent[statisticsBody](a)}
	o.Responses["200"].Content["text/csv"] = &huma.MediaType{}
}

func documentClickFilters(o *huma.Operation) {
	o.Parameters = append(o.Parameters,
		parameter("query", "from", "A date or a time; by default 30 days before to."),
		parameter("query", "to", "A date, which counts whole, or a time; by default now."),
		parameter("query", "tz", "An IANA name. By default UTC or, with a session, the user's time zone."),
		parameter("query", "bots", "exclude leaves out the clicks that were not people."),
		parameter("query", "tag", "Only the links that have this tag now."),
		parameter("query", "domain", "Only the links that are on this domain now. The default domain is named by its host."),
	)
	for _, name := range stats.UTMParameters() {
		o.Parameters = append(o.Parameters, parameter("query", name, "Only the links whose destination has this "+name+" now."))
	}
	for _, d := range click.Dimensions() {
		about := "Only the clicks with this " + string(d) + "."
		switch d {
		case click.Link:
			about = "Only these links: up to 20 ids, with commas."
		case click.Trigger:
			about = "qr for the scans of QR codes, link for the other clicks."
		}
		o.Parameters = append(o.Parameters, parameter("query", string(d), about))
	}
}
