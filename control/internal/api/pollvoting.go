package api

import (
	"context"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"waypost/control/internal/access"
	"waypost/shared/poll"
)

type voteBody struct {
	OptionIndices []int  `json:"option_indices" nullable:"false" doc:"The options chosen, counted from 0. In a ranked poll the favourite comes first."`
	Invite        string `json:"invite,omitempty" doc:"The token, where one_vote_per is invite."`
}

type votedBody struct {
	Success bool   `json:"success"`
	Message string `json:"message"`
	Receipt string `json:"receipt,omitempty" doc:"Where show_results is after_vote: opens the results to a client that keeps no cookies."`
}

// votingRoutes documents what the edge serves. Of these routes control itself answers only the results, and only to the owner.
func (a *API) votingRoutes() {
	document := a.huma.OpenAPI()
	document.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[poll.Votes](), reflect.TypeFor[map[string]int64]())
	id, receipt := parameter("path", "id", "The poll's id."), parameter("query", "receipt", "From the answer to a vote.")

	route(a, operation{
		route: "GET /api/v1/polls/{id}/results", id: "getPollResults", tag: pollsTag, summary: "Read the results", auth: withOrWithoutToken,
		about:    "They include every vote answered before. show_results decides who gets 403 results_hidden; the owner never does.",
		document: func(o *huma.Operation) { o.Parameters = append(o.Parameters, receipt) },
	}, func(ctx context.Context, actor access.Actor, in *ByID) (*reply[poll.Results], error) {
		return answer(a.app.Polls.Results(ctx, actor, in.ID))
	})

	events := a.describe(operation{
		route: "GET /api/v1/polls/{id}/events", id: "watchPollResults", tag: pollsTag, summary: "Follow the results live", auth: withOrWithoutToken,
	})
	events.Parameters = []*huma.Param{id, receipt}
	events.Responses["200"] = &huma.Response{
		Description: "Server-sent events. The data of each is the whole results object.",
		Content:     map[string]*huma.MediaType{"text/event-stream": {Schema: &huma.Schema{Type: huma.TypeString}}},
	}
	document.AddOperation(&events)

	vote := a.describe(operation{route: "POST /api/v1/polls/{id}/vote", id: "vote", tag: pollsTag, summary: "Vote", auth: public})
	vote.Parameters = []*huma.Param{id, parameter("header", "Idempotency-Key", "16 to 128 random characters. A repeat within an hour gets the first success again, and adds nothing.")}
	vote.RequestBody = &huma.RequestBody{Required: true, Content: jsonContent[voteBody](a)}
	vote.Responses["200"] = &huma.Response{Description: "The vote is counted.", Content: jsonContent[votedBody](a)}
	document.AddOperation(&vote)
}
