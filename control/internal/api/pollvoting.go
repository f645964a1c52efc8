package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"waypost/control/internal/access"
	"waypost/shared/poll"
)

type voteBody struct {
	OptionIndices []int    `json:"option_indices,omitempty" nullable:"false" doc:"The options chosen, counted from 0. In a ranked poll the favourite comes first."`
	Value         int      `json:"value,omitempty" doc:"In place of option_indices, in a rating: from 1 to its scale."`
	Words         []string `json:"words,omitempty" doc:"In place of option_indices, in a word cloud: each up to 40 characters."`
	Nickname      string   `json:"nickname,omitempty" doc:"In a quiz: up to 24 characters, for the leaderboard."`
	Invite        string   `json:"invite,omitempty" doc:"The token, where one_vote_per is invite."`
}

type newEntryBody struct {
	Text   string `json:"text" doc:"Up to 500 characters."`
	Invite string `json:"invite,omitempty" doc:"The token, where one_vote_per is invite."`
}

type votedBody struct {
	Success bool   `json:"success"`
	Message string `json:"message"`
	Receipt string `json:"receipt,omitempty" doc:"Where show_results is after_vote: opens the results to a client that keeps no cookies."`
}

// votingRoutes documents what the edge serves. Of these routes control itself answers only the results, and only to the owner.
func (a *API) votingRoutes() {
	document := a.huma.OpenAPI()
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

	ask := a.describe(operation{route: "POST /api/v1/polls/{id}/entries", id: "askQuestion", tag: pollsTag, summary: "Ask a question", auth: public})
	ask.Parameters, ask.RequestBody = vote.Parameters, &huma.RequestBody{Required: true, Content: jsonContent[newEntryBody](a)}
	ask.Responses["201"] = &huma.Response{Description: "The question is stored. In a moderated poll it is not approved yet.", Content: jsonContent[poll.Entry](a)}
	document.AddOperation(&ask)

	upvote := a.describe(operation{route: "POST /api/v1/polls/{id}/entries/{entry}/upvote", id: "upvote", tag: pollsTag, summary: "Upvote a question", auth: public})
	upvote.Parameters = append([]*huma.Param{parameter("path", "entry", "The question's id."), parameter("query", "invite", "The token, where one_vote_per is invite.")}, vote.Parameters...)
	upvote.Responses["200"] = &huma.Response{Description: "The upvote is counted.", Content: jsonContent[votedBody](a)}
	document.AddOperation(&upvote)
}
