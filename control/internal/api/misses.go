package api

import (
	"context"

	"waypost/control/internal/access"
	"waypost/control/internal/misses"
	"waypost/control/internal/paging"
)

type missQuery struct {
	Domain string `query:"domain" doc:"A custom domain. Without it, the default domain."`
}

type missBody struct {
	Key    string `json:"key"`
	Domain string `json:"domain" doc:"Empty for the default domain."`
	Visits int64  `json:"visits"`
}

func (a *API) missRoutes() {
	const tag, about = "Domains", "For the owners of the domain's workspace and for administrators, who alone see the default domain's."
	route(a, operation{route: "GET /api/v1/missed-keys", id: "listMissedKeys", tag: tag, summary: "List the 100 most visited keys that do not exist", about: about},
		func(ctx context.Context, actor access.Actor, in *missQuery) (*reply[listBody[missBody]], error) {
			listed, err := a.app.Misses.List(ctx, actor, in.Domain)
			return answer(listOf(paging.Page[misses.Miss]{Items: listed}, func(m misses.Miss) missBody { return missBody{m.Key, m.Domain, m.Visits} }), err)
		})
	route(a, operation{route: "DELETE /api/v1/missed-keys", id: "clearMissedKeys", tag: tag, summary: "Forget the missed keys", about: about},
		func(ctx context.Context, actor access.Actor, in *missQuery) (*nothing, error) {
			return nil, a.app.Misses.Clear(ctx, actor, in.Domain)
		})
}
