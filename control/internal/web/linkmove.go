package web

import (
	"net/url"

	"waypost/shared/account"
	"waypost/shared/page"
)

// MoveTargets lists the user's other workspaces, if they may move this one's links there.
func (n navigation) MoveTargets() (targets []page.Option) {
	for _, w := range n.Workspaces {
		if n.Manages && w.ID != n.Workspace.ID && w.Role != account.Viewer {
			targets = append(targets, page.Option{Value: w.ID, Label: w.Name})
		}
	}
	return targets
}

// moveLink receives the form on the link's edit page, and shows that page again if the move is refused.
func (x *request) moveLink() (err error) {
	var view linkFormView
	if view.linkFrame, err = x.linkFrame(); err != nil {
		return err
	}
	view.Move = x.submit(nil, func(f *fields) error {
		moved, err := x.app.Links.Move(x.ctx(), x.actor, view.Link.ID, f.text("workspace"))
		return x.finish(err, workspacePath(moved.Workspace)+"/links/"+url.PathEscape(moved.ID), "The link is now in this workspace, with its clicks.")
	})
	view.Form = editForm(linkValues(&view.Link.Link.Link, x.zone()))
	return x.renderLinkForm(view)
}
