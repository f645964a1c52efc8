package api

import (
	"time"

	"waypost/control/internal/input"
	"waypost/control/internal/rooms"
)

// RoomFields are what a new room and an edit share. huma reads only the embedded structs that are exported.
type RoomFields struct {
	Title     optional[string]    `json:"title,omitzero" doc:"1 to 200 characters. A new room needs it."`
	Alias     optional[string]    `json:"alias,omitzero" doc:"A key that leads to the room beside its code, under the rules for a link's alias."`
	Domain    optional[string]    `json:"domain,omitzero" doc:"One of the workspace's custom domains, for join_url."`
	ExpiresAt optional[time.Time] `json:"expires_at,omitzero" doc:"When the room is gone for all but its owner. By default never, or without an account as late as is allowed."`
	ExpiresIn string              `json:"expires_in,omitempty" doc:"In place of expires_at: a number and s, m, h or d, such as 30d."`
}

func (f *RoomFields) input() rooms.Input {
	return rooms.Input{Title: f.Title.Field, Alias: f.Alias.Field, Domain: f.Domain.Field, Expiry: input.Expiry{At: f.ExpiresAt.Field, In: f.ExpiresIn}}
}

type newRoom struct {
	RoomFields
	Questions []pollFields `json:"questions,omitempty" doc:"Up to 100 polls, without alias, domain, deadline, expiry or invites."`
}

type roomChanges struct {
	RoomFields
	Current      optional[int]      `json:"current,omitzero" doc:"The question that the audience sees, counted from 0. Moving to a quiz that has ended closes voting, unless voting is given."`
	Voting       optional[bool]     `json:"voting,omitzero" doc:"Whether the current question takes votes. true starts a quiz's clock, and false ends the quiz."`
	ResultsShown optional[bool]     `json:"results_shown,omitzero" doc:"Whether the audience sees the current question's results."`
	Order        optional[[]string] `json:"order,omitzero" doc:"The poll_id of every question, in a new order. The current question stays current."`
}

func (f *roomChanges) edit(condition input.IfMatch) rooms.Edit {
	return rooms.Edit{Input: f.input(), Order: f.Order.Field, Current: f.Current.Field, Voting: f.Voting.Field, ResultsShown: f.ResultsShown.Field, IfMatch: condition}
}

// RoomSummary is a room in a list.
type RoomSummary struct {
	ID            string     `json:"id"`
	Code          string     `json:"code" doc:"What the audience types. The same as id."`
	Title         string     `json:"title"`
	JoinURL       string     `json:"join_url" doc:"The audience's page, under the alias and the domain if there are any."`
	ProjectorURL  string     `json:"projector_url"`
	Alias         string     `json:"alias,omitempty"`
	Domain        string     `json:"domain,omitempty"`
	QuestionCount int        `json:"question_count"`
	Resets        int        `json:"resets" doc:"The number of earlier runs."`
	Blocked       bool       `json:"blocked,omitempty"`
	CreatedAt     time.Time  `json:"created_at"`
	ExpiresAt     *time.Time `json:"expires_at" doc:"null is never."`
	Workspace     string     `json:"workspace,omitempty"`
}

func summaryOfRoom(r rooms.Summary) RoomSummary {
	return RoomSummary{
		ID: r.ID, Code: r.ID, Title: r.Title, JoinURL: r.URL, ProjectorURL: r.ProjectorURL, Alias: r.Alias, Domain: r.Domain, QuestionCount: len(r.Questions),
		Resets: r.Resets, Blocked: r.Blocked, CreatedAt: r.CreatedAt, ExpiresAt: orNull(r.ExpiresAt), Workspace: r.Workspace,
	}
}

type roomBody struct {
	RoomSummary
	Questions    []pollBody `json:"questions" nullable:"false"`
	Current      int        `json:"current"`
	Voting       bool       `json:"voting" doc:"Whether the current question takes votes now."`
	ResultsShown bool       `json:"results_shown"`
	Present      int        `json:"present" doc:"How many follow the room now."`
	ManageToken  string     `json:"manage_token,omitempty" doc:"Given once, when the room is made without an account."`
}

func (a *API) answerRoom(r rooms.Room, err error) (*tagged[roomBody], error) {
	return answerTagged(roomBody{
		RoomSummary: summaryOfRoom(r.Summary), Questions: each(r.Polls, a.bodyOfPoll),
		Current: r.Current, Voting: r.Open, ResultsShown: r.ResultsShown, Present: r.Present, ManageToken: r.ManageToken,
	}, r.Revision, err)
}
