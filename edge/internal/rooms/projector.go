package rooms

import (
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/polls/voting"
	"waypost/shared/page"
	"waypost/shared/page/qr"
	"waypost/shared/room"
	"waypost/shared/secret"
)

// projectorView is the screen of the hall. Anyone with the code may open it, since it shows no more than the phones do and two counts.
type projectorView struct {
	stage
	QR qr.Code
	// Home is where the code is typed, and Address is the room's alias or domain if it has one. Both are as people would type them.
	Home, Address string
	// Control is where the presenter's buttons post to. It is empty for anyone else.
	Control string
}

func (h *Handler) showProjector(ctx *fasthttp.RequestCtx, r *room.Room) error {
	s, err := h.current(r, projector)
	if err != nil {
		return err
	}
	typed := func(url string) string { _, rest, _ := strings.Cut(url, "://"); return rest }
	v := projectorView{stage: newStage(s), Home: typed(h.env.BaseURL.String()), Control: h.controlPath(ctx, r)}
	v.Meta = page.Meta{
		Title: r.Title, URL: r.JoinURL(h.env.BaseURL), Layout: page.Bare,
		Scripts: []string{"countdown.js", "projector.js", "follow.js"}, ServerTime: time.Now().UnixMilli(),
	}
	if h.env.RootURL != "" { // the start page leads elsewhere
		v.Home += "/_/join"
	}
	if r.NameOf(r.ID) != r.Name() {
		v.Address = typed(v.URL)
	}
	if v.QR, err = qr.New(v.URL); err != nil {
		return err
	}
	h.replies.Page(ctx, fasthttp.StatusOK, page.Strict, string(projector), v)
	return nil
}

// controlPath returns control's route for the presenter's buttons, if the browser is the owner's. Control checks each press itself.
func (h *Handler) controlPath(ctx *fasthttp.RequestCtx, r *room.Room) string {
	if r.Workspace == "" && secret.Matches(string(ctx.Request.Header.Cookie(voting.ManageCookie)), r.ManageHash) {
		return "/_/manage/rooms/" + r.ID + "/control"
	}
	// While control is unavailable, the buttons would not work either.
	if owns, _ := h.Control.Grants(h.Control.Credentials(ctx), "/api/v1/rooms/"+r.ID); owns && r.Workspace != "" {
		return "/app/w/" + r.Workspace + "/rooms/" + r.ID + "/control"
	}
	return ""
}
