package rooms

import (
	"bytes"
	"cmp"
	"encoding/json"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/server"
	"waypost/shared/room"
)

// ServeAPI answers the request and returns true if it is for a room's events or its leaderboard. The rest of the room API is control's.
func (h *Handler) ServeAPI(ctx *fasthttp.RequestCtx) bool {
	rest, found := bytes.CutPrefix(ctx.Path(), []byte("/api/v1/rooms/"))
	id, route, _ := bytes.Cut(rest, []byte("/"))
	if !found || string(route) != "events" && string(route) != "leaderboard" {
		return false
	}
	ctx.Response.Header.Set(fasthttp.HeaderAccessControlAllowOrigin, "*")
	if err := h.answer(ctx, string(id), string(route) == "events"); err != nil {
		h.replies.Error(ctx, err)
	}
	return true
}

func (h *Handler) answer(ctx *fasthttp.RequestCtx, id string, live bool) error {
	if !ctx.IsGet() && !ctx.IsHead() {
		return wrongMethod(ctx)
	}
	r, err := h.Cache.Room(id)
	if r == nil {
		return cmp.Or(err, room.NotFound())
	}
	if err := r.CheckPublic(ctx.Time()); err != nil {
		return err
	}
	if live {
		return h.stream(ctx, r, format{on: program}, "Access-Control-Allow-Origin: *\r\n")
	}
	questions, err := h.questionsOf(r)
	if err != nil {
		return err
	}
	standings, err := h.standings(r.ID, questions)
	if err != nil {
		return err
	}
	body, _ := json.Marshal(room.Leaderboard{Players: standings.Len(), Scores: standings.Top(room.LeaderboardSize)}) // text and numbers cannot fail
	server.ReplyJSON(ctx, fasthttp.StatusOK, append(body, '\n'))
	return nil
}
