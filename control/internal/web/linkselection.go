package web

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"waypost/control/internal/caller"
	"waypost/control/internal/links"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/page"
)

// The list sends a selection here with GET, as ids or as all=on with its filters. This page names the links and posts their ids,
// so an action reaches exactly the links that were counted on it, whatever matches the filters by then.

const (
	// namedLinks is how many of the selected links the page lists.
	namedLinks = 12
	bulkTime   = 5 * time.Minute
)

// selectedLink is a link of a selection, with the reason if the action failed for it.
type selectedLink struct {
	link.Link
	ShortURL, Problem string
}

// tagPicker offers tags for the input with the id For.
type tagPicker struct {
	For   string
	Names []string
}

type selectionView struct {
	frame
	Action bulkAction
	Links  []selectedLink
	// Gone counts the ids of links that have been deleted or moved since they were selected.
	Gone int
	Form *page.Form
	Tags tagPicker
	Back string
}

// Named are the links to list: the first few or, after a failure, all with their reasons.
func (v selectionView) Named() []selectedLink {
	if v.Links[0].Problem != "" {
		return v.Links
	}
	return v.Links[:min(len(v.Links), namedLinks)]
}

func (v selectionView) Unnamed() int { return len(v.Links) - len(v.Named()) }

// OwnTags are those that can be taken off.
func (v selectionView) OwnTags() (tags []string) {
	for i := range v.Links {
		tags = append(tags, v.Links[i].Tags...)
	}
	return links.SortTags(tags)
}

func (v selectionView) Removes(tag string) bool { return slices.Contains(v.Form.Values["remove"], tag) }

func (x *request) selectedLinks() (err error) {
	query := x.r.URL.Query()
	all, ids := query.Get("all") != "", query["id"]
	if x.posted() {
		all, ids = false, x.r.PostForm["id"]
	}
	view := selectionView{Back: x.listPath()}
	if !all && len(ids) == 0 {
		return x.show("link-selection", "Selected links", &view)
	}
	if query.Get("action") == "export" {
		return x.exportSelection(all, ids)
	}
	i := slices.IndexFunc(bulkActions(), func(a bulkAction) bool { return a.Name == query.Get("action") })
	if i < 0 {
		return fault.New(fault.InvalidRequest, "Go back to the list, and choose what to do with the selected links.")
	}
	if err := editor(x); err != nil {
		return err
	}
	view.Action = bulkActions()[i]
	if err := x.readSelection(&view, all, ids); err != nil {
		return err
	}
	view.Form = x.submit(nil, func(f *fields) error { return x.actOnSelection(&view, f) })
	return x.renderSelection(view)
}

func (x *request) readSelection(view *selectionView, all bool, ids []string) (err error) {
	var picked []link.Link
	if all {
		picked, err = x.app.Links.PickMatches(x.ctx(), x.actor, x.listQuery().filter())
	} else {
		picked, err = x.app.Links.Picked(x.ctx(), x.actor, ids)
		view.Gone = len(ids) - len(picked)
	}
	for _, l := range picked {
		view.Links = append(view.Links, selectedLink{Link: l, ShortURL: l.ShortURL(x.app.BaseURL)})
	}
	return err
}

func (x *request) renderSelection(view selectionView) (err error) {
	if x.answered {
		return nil
	}
	if view.frame, err = x.frame(view.Action.Verb + " links"); err != nil {
		return err
	}
	if view.Action.Name == "tag" && len(view.Links) > 0 {
		choices, err := x.app.Links.TagChoices(x.ctx(), x.actor)
		if err != nil {
			return err
		}
		view.Tags, view.Scripts = tagPicker{"tags", choices.Names}, append(view.Scripts, "tagpicker.js")
	}
	return x.render("link-selection", view)
}

// actOnSelection runs the action. If it fails for some links, those stay selected, so that sending the form again tries only them.
func (x *request) actOnSelection(view *selectionView, f *fields) error {
	ids := make([]string, len(view.Links))
	for i := range view.Links {
		ids[i] = view.Links[i].ID
	}
	x.extendDeadline(bulkTime)
	results, err := view.Action.run(x, f, ids)
	if err != nil {
		return err
	}
	var failed []selectedLink
	var code fault.Code
	for i, result := range results {
		if result.Err != nil {
			shown := caller.Fault(x.r, result.Err)
			view.Links[i].Problem, code = cmp.Or(shown.PageMessage, shown.Message), cmp.Or(code, shown.Code)
			failed = append(failed, view.Links[i])
		}
	}
	done := view.Action.Done + " " + countLinks(len(ids)-len(failed)) + "."
	if view.Gone > 0 {
		done += " Left out " + countLinks(view.Gone) + " that the workspace no longer has."
	}
	if len(failed) == 0 {
		return x.redirect(view.Back, done)
	}
	view.Links, view.Gone = failed, 0
	return fault.New(code, "%s It failed for the %s listed here.", done, countLinks(len(failed)))
}

func countLinks(n int) string {
	if n == 1 {
		return "1 link"
	}
	return strconv.Itoa(n) + " links"
}

// exportSelection hands the download to the API, which takes the browser's login.
func (x *request) exportSelection(all bool, ids []string) error {
	query := url.Values{"ids": {strings.Join(ids, ",")}}
	if all {
		query = url.Values(x.listQuery())
	}
	query.Set("workspace", x.actor.Workspace)
	return x.redirect("/api/v1/exports/links?"+query.Encode(), "")
}
