package web

import (
	"cmp"
	"context"
	"net/http"
	"net/url"

	"waypost/control/internal/caller"
	"waypost/control/internal/stats"
	"waypost/control/internal/web/statsview"
	"waypost/shared/fault"
	"waypost/shared/page"
)

const csvType = "text/csv; charset=utf-8"

// report is the statistics with their controls, as members and the guests of a shared page see them.
type report struct {
	statsview.Controls
	statsview.Figures
	// Form picks the dates, and Kept is its hidden fields.
	Form   *page.Form
	Kept   []page.Option
	Period string
}

// readStats answers the parameters of the statistics API.
type readStats func(url.Values) (stats.Stats, error)

// readReport answers a selection. One that is refused gives the controls and the error.
func (x *request) readReport(selection statsview.Selection, names statsview.Names, oneLink bool, read readStats) (r report, _ error) {
	var found stats.Stats
	parameters, err := selection.Parameters(x.app.Clock())
	if err == nil {
		parameters.Set("compare", "previous")
		found, err = read(parameters)
	}
	switch {
	case fault.Is(err, fault.InvalidRequest), fault.Is(err, fault.TooLarge):
		r.Period, r.Form = "Choose dates", page.NewForm(parameters)
		x.refuse(r.Form, err)
	case err != nil:
		return r, err
	default:
		names.Links = found.ShortURLs
		period, dates := selection.Dates(found.Query)
		r.Period, r.Form = period, page.NewForm(dates)
		r.Figures = selection.Figures(found, names, x.world, x.app.Clock())
	}
	r.Controls, r.Kept = selection.Controls(names, oneLink), selection.PeriodFields(r.Form.Values)
	return r, nil
}

type statisticsView struct {
	linkFrame
	report
	SplitTest *splitTestView
	// Path is the page's, and the start of its downloads'. SharePath leads to the form that shares what it shows.
	Path, SharePath string
}

func (x *request) selection() statsview.Selection {
	return statsview.Select(x.r.URL.Query(), x.zone(), statsview.Everything)
}

// readStatistics answers for the link in the path, or else for the workspace.
func (x *request) readStatistics(parameters url.Values) (stats.Stats, error) {
	return x.app.Stats.Get(x.ctx(), x.actor, x.r.PathValue("id"), parameters)
}

func (x *request) statistics() (err error) {
	view := statisticsView{Path: x.r.URL.EscapedPath(), SharePath: x.sharesPath()}
	id := x.r.PathValue("id")
	if id == "" {
		view.frame, err = x.frame("Overview")
		if tag := x.r.URL.Query().Get("tag"); tag != "" {
			view.SharePath += "?tag=" + url.QueryEscape(tag)
		}
	} else {
		view.linkFrame, err = x.linkFrame()
		view.SharePath += "?link=" + url.QueryEscape(id)
	}
	if err != nil {
		return err
	}
	view.Scripts = append(view.Scripts, "statistics.js")
	names := statsview.Names{MissingLink: "A deleted link", Rules: view.Link.Rules, Variants: view.Link.Variants}
	if view.report, err = x.readReport(x.selection(), names, id != "", x.readStatistics); err != nil {
		return err
	}
	if len(view.Link.Variants) > 1 && !view.Form.Refused() {
		if view.SplitTest, err = x.splitTest(); err != nil {
			return err
		}
	}
	return x.render("statistics", view)
}

func (x *request) statisticsCSV() error {
	parameters, err := x.selection().Parameters(x.app.Clock())
	if err != nil {
		return err
	}
	found, err := x.readStatistics(parameters)
	if err != nil {
		return err
	}
	return x.download("statistics.csv", csvType, func() error { return found.WriteCSV(x) })
}

// clicksCSV streams the single clicks that the page counts.
func (x *request) clicksCSV() error {
	parameters, err := x.selection().Parameters(x.app.Clock())
	if err != nil {
		return err
	}
	for _, ofSums := range []string{"group", "compare", "event"} {
		parameters.Del(ofSums)
	}
	if id := x.r.PathValue("id"); id != "" {
		l, err := x.app.Links.Get(x.ctx(), x.actor, id)
		if err := cmp.Or(err, x.inThisWorkspace(l.Workspace)); err != nil {
			return err
		}
		parameters.Set("link", id)
	}
	ctx, cancel := context.WithTimeout(x.ctx(), caller.TransferTime)
	defer cancel()
	file := stream{x, caller.NewTransfer(x.w, http.NoBody)}
	return x.download("clicks.csv", csvType, func() error { return x.app.Stats.WriteClicksCSV(ctx, x.actor, parameters, file) })
}

// stream writes a download that may take longer than a page.
type stream struct {
	x        *request
	transfer caller.Transfer
}

func (s stream) Write(p []byte) (int, error) {
	s.x.answered = true
	return s.transfer.Write(p)
}
