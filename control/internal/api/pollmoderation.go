package api

import (
	"context"
	"slices"

	"waypost/control/internal/access"
	"waypost/shared/poll"
)

// ByEntry is the path of one question from the audience.
type ByEntry struct {
	ByID
	Entry string `path:"entry"`
}

type entryChange struct {
	ByEntry
	Body struct {
		Approved *bool `json:"approved,omitempty" doc:"Only approved entries are in the results, and take upvotes."`
		Answered *bool `json:"answered,omitempty"`
	}
}

type textRemoval struct {
	ByID
	Text string `query:"text" required:"true" doc:"In any spelling."`
}

type entriesBody struct {
	Entries []poll.Entry `json:"entries" nullable:"false"`
}

func (a *API) moderationRoutes() {
	route(a, operation{route: "GET /api/v1/polls/{id}/entries", id: "listPollEntries", tag: pollsTag, summary: "List the audience's questions, with those that wait for approval"},
		func(ctx context.Context, actor access.Actor, in *ByID) (*reply[entriesBody], error) {
			all, err := a.app.Polls.Submissions(ctx, actor, in.ID)
			return answer(entriesBody{append([]poll.Entry{}, all.Entries...)}, err)
		})
	route(a, operation{route: "PATCH /api/v1/polls/{id}/entries/{entry}", id: "editPollEntry", tag: pollsTag, summary: "Approve a question, or mark it as answered"}, a.editEntry)
	route(a, operation{route: "DELETE /api/v1/polls/{id}/entries/{entry}", id: "deletePollEntry", tag: pollsTag, summary: "Remove a question"},
		func(ctx context.Context, actor access.Actor, in *ByEntry) (*nothing, error) {
			return nil, a.app.Polls.Moderate(ctx, actor, in.ID, poll.Ruling{Entry: in.Entry, Remove: true})
		})
	route(a, operation{
		route: "DELETE /api/v1/polls/{id}/words", id: "deletePollWord", tag: pollsTag, summary: "Remove a word from a word cloud", about: "It stays out if it is sent again.",
	}, func(ctx context.Context, actor access.Actor, in *textRemoval) (*nothing, error) {
		return nil, a.app.Polls.Moderate(ctx, actor, in.ID, poll.Ruling{Word: in.Text})
	})
	route(a, operation{
		route: "DELETE /api/v1/polls/{id}/nicknames", id: "deletePollNickname", tag: pollsTag, summary: "Remove a nickname from a quiz", about: "Its players keep their scores, without a name.",
	}, func(ctx context.Context, actor access.Actor, in *textRemoval) (*nothing, error) {
		return nil, a.app.Polls.Moderate(ctx, actor, in.ID, poll.Ruling{Nickname: in.Text})
	})
}

func (a *API) editEntry(ctx context.Context, actor access.Actor, in *entryChange) (*reply[poll.Entry], error) {
	if err := a.app.Polls.Moderate(ctx, actor, in.ID, poll.Ruling{Entry: in.Entry, Approved: in.Body.Approved, Answered: in.Body.Answered}); err != nil {
		return nil, err
	}
	all, err := a.app.Polls.Submissions(ctx, actor, in.ID)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(all.Entries, func(e poll.Entry) bool { return e.ID == in.Entry })
	if i < 0 {
		return nil, poll.NoEntry()
	}
	return answer(all.Entries[i], nil)
}
