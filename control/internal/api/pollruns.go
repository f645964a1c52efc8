package api

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"waypost/control/internal/access"
	"waypost/control/internal/caller"
	"waypost/control/internal/paging"
	"waypost/control/internal/polls"
	"waypost/shared/fault"
	"waypost/shared/poll"
)

type pollRunBody struct {
	Run       int        `json:"run" doc:"Counted from 1."`
	Title     string     `json:"title" doc:"As it was when the run ended."`
	StartedAt time.Time  `json:"started_at"`
	EndedAt   *time.Time `json:"ended_at" doc:"When a reset ended it; null for the present run."`
	Voters    int64      `json:"voters"`
}

func bodyOfPollRun(r polls.Run) pollRunBody {
	return pollRunBody{Run: r.Number, Title: r.Title, StartedAt: r.StartedAt, EndedAt: orNull(r.EndedAt), Voters: r.Voters}
}

type pollRunResultsBody struct {
	Run       int          `json:"run"`
	StartedAt time.Time    `json:"started_at"`
	EndedAt   *time.Time   `json:"ended_at"`
	Results   poll.Results `json:"results"`
}

func bodyOfPollRunResults(r polls.RunResults) pollRunResultsBody {
	return pollRunResultsBody{Run: r.Number, StartedAt: r.StartedAt, EndedAt: orNull(r.EndedAt), Results: r.Results}
}

type pollExportBody struct {
	Poll pollBody             `json:"poll"`
	Runs []pollRunResultsBody `json:"runs" nullable:"false"`
}

func (a *API) pollRunRoutes() {
	route(a, operation{
		route: "POST /api/v1/polls/{id}/reset", id: "resetPoll", tag: pollsTag, summary: "Start a new run, and keep the results so far",
		about: "The poll opens with no votes, and everyone may vote again. Its expiry moves, so that the new run lasts as long as the last was given. " +
			"A run without votes is not kept.",
	}, func(ctx context.Context, actor access.Actor, in *ByID) (*tagged[pollBody], error) {
		return a.answerPoll(a.app.Polls.Reset(ctx, actor, in.ID))
	})
	route(a, operation{
		route: "POST /api/v1/polls/{id}/duplicate", id: "duplicatePoll", tag: pollsTag, summary: "Copy a poll, without its votes",
		about: "The copy has no alias and no invites. That of a poll without an account has a manage_token of its own.", status: http.StatusCreated,
	}, func(ctx context.Context, actor access.Actor, in *ByID) (*tagged[pollBody], error) {
		return a.answerPoll(a.app.Polls.Duplicate(ctx, actor, in.ID))
	})
	route(a, operation{route: "GET /api/v1/polls/{id}/runs", id: "listPollRuns", tag: pollsTag, summary: "List a poll's runs, the present one last"},
		func(ctx context.Context, actor access.Actor, in *ByID) (*reply[listBody[pollRunBody]], error) {
			runs, err := a.app.Polls.Runs(ctx, actor, in.ID)
			return answer(listOf(paging.Page[polls.Run]{Items: runs}, bodyOfPollRun), err)
		})
	route(a, operation{route: "GET /api/v1/polls/{id}/runs/{run}", id: "getPollRun", tag: pollsTag, summary: "Read the results of one run"},
		func(ctx context.Context, actor access.Actor, in *struct {
			ByID
			Run int `path:"run" doc:"Counted from 1."`
		}) (*reply[pollRunResultsBody], error) {
			run, err := a.app.Polls.ResultsOfRun(ctx, actor, in.ID, in.Run)
			return answer(bodyOfPollRunResults(run), err)
		})
	rawRoute(a, operation{
		route: "GET /api/v1/polls/{id}/export", id: "exportPoll", tag: pollsTag, summary: "Export the results of every run", status: http.StatusOK,
		document: func(o *huma.Operation) {
			content := jsonContent[pollExportBody](a)
			content["text/csv"] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
			o.Responses["200"] = &huma.Response{Description: "The file.", Content: content}
		},
	}, a.exportPoll)
}

type pollExportQuery struct {
	ByID
	Format string `query:"format" default:"csv" doc:"csv or json."`
}

func (a *API) exportPoll(w http.ResponseWriter, r *http.Request, actor access.Actor, in *pollExportQuery) error {
	if in.Format != "csv" && in.Format != "json" {
		return fault.Invalid("format", "The format is csv or json.")
	}
	p, err := a.app.Polls.Get(r.Context(), actor, in.ID)
	if err != nil {
		return err
	}
	runs, err := a.app.Polls.Export(r.Context(), actor, in.ID)
	if err != nil {
		return err
	}
	name := "poll-" + p.ID + "." + in.Format
	if in.Format == "csv" {
		return polls.WriteCSV(caller.NewDownload(w, name, "text/csv; charset=utf-8"), runs)
	}
	return json.NewEncoder(caller.NewDownload(w, name, jsonType)).Encode(pollExportBody{a.bodyOfPoll(p), each(runs, bodyOfPollRunResults)})
}
