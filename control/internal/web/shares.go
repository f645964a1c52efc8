package web

import (
	"cmp"
	"net/url"

	"waypost/control/internal/input"
	"waypost/control/internal/links"
	"waypost/control/internal/paging"
	"waypost/control/internal/shares"
	"waypost/control/internal/stats"
	"waypost/control/internal/web/statsview"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/page"
)

func (s *site) statisticsRoutes(root string) {
	s.route(get, root+"/overview/clicks.csv", member, (*request).clicksCSV)
	s.route(get, root+"/links/{id}/clicks.csv", member, (*request).clicksCSV)
	s.route(post, root+"/links/{id}/keep-variant", member, editor, (*request).keepVariant)
	s.route(both, root+"/overview/shares", member, (*request).shares)
	s.route(post, root+"/overview/shares/{id}/revoke", member, (*request).revokeShare)
	s.route(get, shares.PathPrefix+"{token}", (*request).sharedStatistics)
}

func (x *request) sharesPath() string { return x.root() + "/overview/shares" }

type sharesView struct {
	frame
	Form   *page.Form
	Secret oneTimeSecret
	Shares []shares.Share
	// ShortURL is that of the link which the form shares. Without one it offers Tags.
	ShortURL string
	Tags     []links.Tag
}

func (x *request) shares() (err error) {
	var view sharesView
	linkID := x.r.URL.Query().Get("link")
	if linkID != "" {
		l, err := x.app.Links.Get(x.ctx(), x.actor, linkID)
		if err := cmp.Or(err, x.inThisWorkspace(l.Workspace)); err != nil {
			return err
		}
		view.ShortURL = l.ShortURL
	}
	view.Form = x.submit(nil, func(f *fields) error {
		in := shares.Input{Link: linkID, Tag: f.text("tag"), Name: f.text("name")}
		if life := f.text("expires_in"); life != "never" {
			in.Expiry = input.Expiry{In: life}
		}
		made, err := x.app.Shares.Create(x.ctx(), x.actor, in)
		if err == nil {
			view.Secret = oneTimeSecret{Title: "The shared page’s address", Text: made.URL, Note: "Anyone who has it can open the page."}
		}
		return err
	})
	if !x.posted() {
		view.Form.Values = url.Values{"tag": {x.r.URL.Query().Get("tag")}}
	}
	if linkID == "" && x.actor.Can(account.Editor) {
		// The tags are only suggestions, so a workspace that is too large for them can still share one.
		tags, err := x.app.Links.Tags(x.ctx(), x.actor, paging.Request{Limit: paging.MaxSize})
		if view.Tags = tags.Items; err != nil && !fault.Is(err, fault.TooLarge) {
			return err
		}
	}
	if view.Shares, err = x.app.Shares.List(x.ctx(), x.actor); err != nil {
		return err
	}
	return x.show("shares", "Shared pages", &view)
}

func (x *request) revokeShare() error {
	return x.finish(x.app.Shares.Revoke(x.ctx(), x.actor, x.r.PathValue("id")), x.sharesPath(), "The shared page is revoked.")
}

type sharedView struct {
	page.Meta
	report
	Share shares.Share
}

// sharedStatistics is the same for everyone. A login adds nothing to it but a time zone.
func (x *request) sharedStatistics() error {
	share, err := x.app.Shares.Open(x.ctx(), x.actor, x.r.PathValue("token"))
	if err != nil {
		return err
	}
	title := cmp.Or(share.Name, share.Tag, statsview.Bare(share.ShortURL))
	view := sharedView{Meta: page.Meta{Title: title, Scripts: []string{"zone.js", "statistics.js"}}, Share: share}
	selection, names := statsview.Select(x.r.URL.Query(), x.zone(), share.Allows), statsview.Names{MissingLink: "Another link"}
	view.report, err = x.readReport(selection, names, share.Link != "", func(parameters url.Values) (stats.Stats, error) {
		return x.app.Shares.Stats(x.ctx(), share, parameters)
	})
	if err != nil {
		return err
	}
	return x.render("shared-statistics", view)
}
