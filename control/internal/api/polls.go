package api

import (
	"context"
	"net/http"
	"reflect"

	"waypost/control/internal/access"
	"waypost/control/internal/polls"
	"waypost/shared/fault"
	"waypost/shared/poll"
)

const pollsTag = "Polls"

func (a *API) pollRoutes() {
	// This must come before any route that answers with results.
	a.huma.OpenAPI().Components.Schemas.RegisterTypeAlias(reflect.TypeFor[poll.Votes](), reflect.TypeFor[map[string]int64]())
	route(a, operation{
		route: "POST /api/v1/polls", id: "createPoll", tag: pollsTag, summary: "Create a poll",
		about: "Without an account the answer holds a manage_token.", status: http.StatusCreated, auth: withOrWithoutToken, inWorkspace: true,
	}, a.createPoll)
	route(a, operation{route: "GET /api/v1/polls", id: "listPolls", tag: pollsTag, summary: "List polls, newest first", inWorkspace: true},
		listsPage(a.app.Polls.List, a.bodyOfPoll))
	route(a, operation{route: "GET /api/v1/polls/{id}", id: "getPoll", tag: pollsTag, summary: "Read a poll"},
		func(ctx context.Context, actor access.Actor, in *ByID) (*tagged[pollBody], error) {
			return a.answerPoll(a.app.Polls.Get(ctx, actor, in.ID))
		})
	route(a, operation{
		route: "PATCH /api/v1/polls/{id}", id: "editPoll", tag: pollsTag, summary: "Edit a poll",
		about: "A field that is absent keeps its value, and null restores its default. After the first vote, " +
			"a change of options, kind, min_choices, max_choices, one_vote_per, scale, max_words or time_limit is 409 conflict.",
	}, a.editPoll)
	route(a, operation{route: "DELETE /api/v1/polls/{id}", id: "deletePoll", tag: pollsTag, summary: "Delete a poll and its votes"},
		func(ctx context.Context, actor access.Actor, in *struct {
			ByID
			Conditional
		}) (*nothing, error) {
			return nil, a.app.Polls.Delete(ctx, actor, in.ID, in.IfMatch)
		})
	route(a, operation{route: "POST /api/v1/polls/{id}/close", id: "closePoll", tag: pollsTag, summary: "End the voting"},
		func(ctx context.Context, actor access.Actor, in *ByID) (*tagged[pollBody], error) {
			return a.answerPoll(a.app.Polls.Close(ctx, actor, in.ID))
		})
	route(a, operation{
		route: "POST /api/v1/polls/{id}/reopen", id: "reopenPoll", tag: pollsTag, summary: "Let a closed or waiting poll take votes",
		about: "A quiz's time limit starts. A deadline that has passed is removed, and the results gain reopened_at. An expired or blocked poll is 409 conflict.",
	}, func(ctx context.Context, actor access.Actor, in *ByID) (*tagged[pollBody], error) {
		return a.answerPoll(a.app.Polls.Reopen(ctx, actor, in.ID))
	})
	route(a, operation{
		route: "POST /api/v1/polls/{id}/claim", id: "claimPoll", tag: pollsTag, summary: "Move a poll made without an account into a workspace", inWorkspace: true,
	}, func(ctx context.Context, actor access.Actor, in *requestOn[claimFields]) (*tagged[pollBody], error) {
		return a.answerPoll(a.app.Polls.Claim(ctx, actor, in.ID, in.Body.ManageToken))
	})
	route(a, operation{
		route: "POST /api/v1/polls/{id}/invites", id: "createPollInvites", tag: pollsTag, summary: "Make single-use invites",
		about: "They are shown once.", status: http.StatusCreated,
	}, a.createPollInvites)
	a.pollRunRoutes()
	a.votingRoutes()
	a.moderationRoutes()
}

func (a *API) createPoll(ctx context.Context, actor access.Actor, in *request[pollFields]) (*tagged[pollBody], error) {
	input, err := in.Body.input()
	if err != nil {
		return nil, err
	}
	return a.answerPoll(a.app.Polls.Create(ctx, actor, input))
}

func (a *API) editPoll(ctx context.Context, actor access.Actor, in *editOn[pollFields]) (*tagged[pollBody], error) {
	input, err := in.Body.input()
	if err != nil {
		return nil, err
	}
	if in.Body.Waiting {
		return nil, fault.Invalid("waiting", "Only a new poll can be made to wait. Close this one instead.")
	}
	input.IfMatch = in.IfMatch
	return a.answerPoll(a.app.Polls.Edit(ctx, actor, in.ID, input))
}

type pollInviteOrder struct {
	ByID
	Body struct {
		Count int `json:"count" doc:"1 to 1,000. A poll has at most 10,000 invites."`
	}
}

func (a *API) createPollInvites(ctx context.Context, actor access.Actor, in *pollInviteOrder) (*reply[pollInvitesBody], error) {
	invites, err := a.app.Polls.CreateInvites(ctx, actor, in.ID, in.Body.Count)
	return answer(pollInvitesBody{each(invites, func(i polls.Invite) pollInviteBody { return pollInviteBody(i) })}, err)
}
