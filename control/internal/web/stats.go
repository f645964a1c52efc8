package web

import (
	"net/url"

	"waypost/control/internal/stats"
	"waypost/control/internal/web/statsview"
	"waypost/shared/fault"
	"waypost/shared/page"
)

const csvType = "text/csv; charset=utf-8"

type statisticsView struct {
	linkFrame
	statsview.Controls
	statsview.Figures
	Form            *page.Form
	Period, CSVPath string
}

// readStatistics answers the page's query for the link in the path, or else for the workspace.
func (x *request) readStatistics(selection statsview.Selection) (stats.Stats, url.Values, error) {
	parameters, err := selection.Parameters(x.app.Clock())
	if err != nil {
		return stats.Stats{}, parameters, err
	}
	stats, err := x.app.Stats.Get(x.ctx(), x.actor, x.r.PathValue("id"), parameters)
	return stats, parameters, err
}

func (x *request) statistics() (err error) {
	var view statisticsView
	if x.r.PathValue("id") == "" {
		view.frame, err = x.frame("Overview")
	} else {
		view.linkFrame, err = x.linkFrame()
	}
	if err != nil {
		return err
	}
	selection := statsview.Select(x.r.URL.Query(), x.zone())
	names := statsview.Names{Links: map[string]string{}, Rules: view.Link.Rules, Variants: view.Link.Variants}
	switch stats, parameters, err := x.readStatistics(selection); {
	case fault.Is(err, fault.InvalidRequest):
		view.Period, view.Form = "Choose dates", page.NewForm(parameters)
		x.refuse(view.Form, err)
	case err != nil:
		return err
	default:
		for id, address := range stats.ShortURLs {
			names.Links[id] = statsview.Bare(address)
		}
		period, dates := statsview.Dates(stats.Query)
		view.Period, view.Form = period, page.NewForm(dates)
		view.Figures = selection.Figures(stats.Query, stats.Stats, names, x.world, x.app.Clock())
	}
	view.Controls = selection.Controls(names)
	view.Kept = append(view.Kept, selection.PeriodFields(view.Form.Values)...)
	view.CSVPath = x.r.URL.Path + "/statistics.csv" + view.Query
	return x.render("statistics", view)
}

func (x *request) statisticsCSV() error {
	stats, _, err := x.readStatistics(statsview.Select(x.r.URL.Query(), x.zone()))
	if err != nil {
		return err
	}
	return x.download("statistics.csv", csvType, func() error { return stats.WriteCSV(x) })
}
