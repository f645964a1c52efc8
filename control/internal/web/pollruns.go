package web

import (
	"cmp"
	"slices"
	"strconv"

	"waypost/control/internal/polls"
	"waypost/shared/page/pollview"
)

func (s *site) pollRunRoutes(poll string, authorize handler) {
	s.route(post, poll+"/reset", authorize, (*request).resetPoll)
	s.route(post, poll+"/duplicate", authorize, (*request).duplicatePoll)
	s.route(get, poll+"/run", authorize, (*request).pollRun)
	s.route(get, poll+"/export.csv", authorize, (*request).exportPoll)
}

func (x *request) resetPoll() error {
	_, err := x.app.Polls.Reset(x.ctx(), x.actor, x.r.PathValue("id"))
	return x.finish(err, x.self("polls"), "The poll starts again with no votes.")
}

func (x *request) duplicatePoll() error {
	made, err := x.app.Polls.Duplicate(x.ctx(), x.actor, x.r.PathValue("id"))
	if err == nil && made.ManageToken != "" {
		return x.openManaged("polls", made.ID, made.ManageToken)
	}
	return x.finish(err, workspacePath(made.Workspace)+"/polls/"+made.ID, "This is the copy. It has an address of its own.")
}

// earlierRuns lists the runs that resets have ended, the latest first.
func (x *request) earlierRuns(p *polls.Poll) ([]polls.Run, error) {
	if p.Resets == 0 {
		return nil, nil
	}
	runs, err := x.app.Polls.Runs(x.ctx(), x.actor, p.ID)
	slices.Reverse(runs)
	return slices.DeleteFunc(runs, func(r polls.Run) bool { return r.EndedAt.IsZero() }), err
}

type pollRunView struct {
	frame
	Self    string
	Run     polls.Run
	Results pollview.Results
}

func (x *request) pollRun() error {
	p, err := x.app.Polls.Get(x.ctx(), x.actor, x.r.PathValue("id"))
	if err != nil {
		return err
	}
	if err := x.inThisWorkspace(p.Workspace); err != nil {
		return err
	}
	number, _ := strconv.Atoi(cmp.Or(x.r.URL.Query().Get("number"), "1")) // there is no run 0
	run, err := x.app.Polls.ResultsOfRun(x.ctx(), x.actor, p.ID, number)
	if err != nil {
		return err
	}
	return x.show("poll-run", run.Title, &pollRunView{Self: x.self("polls"), Run: run.Run, Results: pollview.New(run.Results)})
}

func (x *request) exportPoll() error {
	id := x.r.PathValue("id")
	runs, err := x.app.Polls.Export(x.ctx(), x.actor, id)
	if err != nil {
		return err
	}
	return x.download("poll-"+id+".csv", csvType, func() error { return polls.WriteCSV(x, runs) })
}
