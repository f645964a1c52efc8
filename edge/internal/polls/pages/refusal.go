package pages

import (
	"net/url"
	"strconv"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/server"
	"waypost/shared/fault"
	"waypost/shared/i18n"
	"waypost/shared/page"
	"waypost/shared/poll"
)

// refusalView is the error page of a poll, also inside an iframe.
type refusalView struct {
	page.Meta
	Follow  liveUpdates
	Message string
}

func (h *Handler) refuse(ctx *fasthttp.RequestCtx, id string, which Page, err error) {
	if h.replies.Error(ctx, err); !server.WantsPage(ctx) {
		return
	}
	refusal := *fault.From(err)
	l, status := server.Language(ctx), refusal.Code.Status()
	v := refusalView{
		Meta:   page.Meta{Title: page.StatusNoticeIn(l, status).Title, Layout: which.layout()},
		Follow: liveUpdates{State: strconv.Itoa(status), Path: path(id, live, url.Values{}), Ballot: true},
	}
	switch status {
	case fasthttp.StatusNotFound:
		v.Title, refusal.Text = l.T("This poll has ended"), i18n.M("The poll was deleted or has expired, or there never was one here.")
	case fasthttp.StatusGone:
		v.Title = l.T("This poll has ended")
	}
	switch v.Message = page.Explain(l, &refusal); {
	case ctx.IsPost() && which.hasBallot():
		v.Message = NotCounted(l, &refusal, i18n.Message{})
	case which != download && (status == fasthttp.StatusGone || status == fasthttp.StatusServiceUnavailable):
		v.Scripts = []string{"live.js"}
	}
	h.replies.Page(ctx, status, page.Embeddable, "refusal", v)
}

// Missing replaces the 404 of an unknown key, if the request was meant for a poll. A deleted poll leaves no trace.
func (h *Handler) Missing(ctx *fasthttp.RequestCtx) {
	if !server.WantsPage(ctx) {
		return
	}
	name, which, meant := Split(ctx.Path())
	if !meant && ctx.IsPost() && len(ctx.Path()) == 1+poll.IDLength {
		form, _ := ReadForm(ctx) // what cannot be read is no ballot
		name, meant = ctx.Path(), form.Has("shape")
	}
	if meant {
		h.refuse(ctx, string(name[1:]), which, poll.NotFound())
	}
}
