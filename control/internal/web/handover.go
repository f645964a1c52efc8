package web

import (
	"waypost/control/internal/workspaces"
	"waypost/shared/account"
)

type handoverView struct {
	adminFrame
	User       account.User
	Workspaces []workspaces.Workspace
}

func (x *request) handOver() error {
	user, joined, err := x.app.Workspaces.OfUser(x.ctx(), x.user, x.r.PathValue("id"))
	if err != nil {
		return err
	}
	form := x.submit(nil, func(f *fields) error {
		err := x.app.Workspaces.HandOver(x.ctx(), x.user, workspaces.Handover{Workspace: f.text("workspace"), Email: f.text("email"), From: user.ID})
		return x.finish(err, x.r.URL.Path, "The workspace is handed over to "+f.text("email")+".")
	})
	return x.show("admin-handover", "Hand over a workspace", &handoverView{x.adminFrame(form, ""), user, joined})
}
