package polls

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
	"waypost/shared/fault"
	"waypost/shared/poll"
)

type run struct {
	Run     int
	Results poll.Results
}

func (p ballotBox) runs(t *testing.T) []run {
	t.Helper()
	return stack.Decode[struct{ Runs []run }](t, p.owner.Get(t, p.api+"/export?format=json").Expect(t, http.StatusOK)).Runs
}

// resetsLoseNoVote resets a poll while votes arrive at every edge.
func resetsLoseNoVote(t *testing.T, s *stack.Stack) {
	p := create(t, s.Client(), `"one_vote_per": "none"`)
	var answered atomic.Int64
	var stop atomic.Bool
	var voters sync.WaitGroup
	defer voters.Wait()
	defer stop.Store(true)
	for _, edge := range s.Edges {
		voters.Go(func() {
			for !stop.Load() {
				switch r, err := edge.Client().Try(t.Context(), http.MethodPost, p.api+"/vote", ballot("0")); {
				case err == nil && r.Is(http.StatusOK) == nil:
					answered.Add(1)
				case err != nil || r.Is(http.StatusConflict) != nil: // an edge may not know the new run yet
					t.Errorf("a vote got %s, %v", r.Body, err)
					return
				}
			}
		})
	}
	const resets = 3
	for range resets {
		stack.Eventually(t, func() error {
			if p.results(t).Voters == 0 {
				return fmt.Errorf("run %d has no vote yet", len(p.runs(t)))
			}
			return nil
		})
		p.owner.Post(t, p.api+"/reset", "").Expect(t, http.StatusOK)
	}
	stop.Store(true)
	voters.Wait()
	runs, counted := p.runs(t), int64(0)
	for _, r := range runs {
		counted += r.Results.Voters
	}
	if len(runs) != resets+1 || counted != answered.Load() {
		t.Errorf("%d runs hold %d votes, and %d were answered", len(runs), counted, answered.Load())
	}
}

func pollsRunAgain(t *testing.T, b *browser.Browser, s *stack.Stack, audit func(*browser.Tab, string)) {
	p := create(t, s.Client(), `"title": "=Best language?", "show_results": "after_vote", "one_vote_per": "ip", "alias": "weekly"`)
	voter, owner := b.Open(t, browser.Profile{}), p.manage(t, b, s)
	voter.Visit(s.URL + "/weekly")
	voter.Click(".choice:nth-of-type(2)")
	voter.Follow("#vote")
	voter.Visit(s.URL + "/weekly")
	voter.Expect(".callout", "You have voted.") // and not only someone at this address
	voter.Follow("#to-results")
	voter.Expect(".tally-basis", "1 voter")

	owner.Click(`button[popovertarget$="/reset"]`)
	owner.Follow(`form[action$="/reset"] button.danger`)
	owner.Expect("#results", "No votes yet")
	owner.Expect("#runs", "1 voter")
	audit(owner, "poll-with-runs")
	voter.Expect("#live", "shown to those who have voted") // a vote in the earlier run opens nothing in this one
	voter.Follow("#to-ballot")
	voter.Click(".choice:nth-of-type(3)")
	voter.Follow("#vote")
	p.expectVotes(t, 0, 0, 1)

	rows, err := csv.NewReader(strings.NewReader(p.owner.Get(t, p.api+"/export").Expect(t, http.StatusOK).Body)).ReadAll()
	stack.Must(t, err)
	if want := []string{"'=Best language?", "1", "Rust", "1", "100.0"}; len(rows) != 7 || !slices.Equal(rows[2][3:], want) || rows[6][0] != "2" {
		t.Errorf("the export is %q", rows)
	}
	refused(t, p.owner.Get(t, p.api+"/runs/3"), fault.NotFound)
	refused(t, p.owner.Get(t, p.api+"/export?format=xml"), fault.InvalidRequest)

	owner.Follow("#runs .name")
	owner.Expect(".bar:nth-child(2)", "100%")
	audit(owner, "poll-earlier-run")
	owner.Follow(".back")
	owner.Follow(`form[action$="/duplicate"] button`)
	owner.Expect("#results", "No votes yet")
	if strings.Contains(owner.URL(), p.ID) || owner.Count("#runs") > 0 {
		t.Errorf("the duplicate at %s is not a new poll", owner.URL())
	}
	save(owner, "alias", "weekly")
	owner.Expect(".error", "taken")
	owner.Fill("#alias", "next-week")
	owner.Follow("#edit button.primary")
	voter.Visit(s.URL + "/next-week/results")
	voter.Expect("h1", "=Best language?")
}

func pollsTakeACustomDomain(t *testing.T, s *stack.Stack, admin stack.Client) {
	owned := stack.Decode[struct{ Workspace string }](t, admin.Post(t, "/api/v1/polls", `{"title": "Whose?", "options": ["a", "b"]}`))
	admin.Post(t, "/api/v1/domains", fmt.Sprintf(`{"host": "ask.example", "workspace": %q}`, owned.Workspace)).Expect(t, http.StatusCreated)
	refused(t, s.Client().Post(t, "/api/v1/polls", `{"title": "Whose?", "options": ["a", "b"], "domain": "ask.example"}`), fault.Forbidden)
	p, visitor := create(t, admin, `"alias": "monday", "domain": "ask.example"`), lastEdge(s).With("Host", "ask.example")
	if !strings.Contains(p.PageURL, "//ask.example") || !strings.HasSuffix(p.PageURL, "/monday") {
		t.Errorf("the poll is at %s", p.PageURL)
	}
	await := func(path string, status int) {
		t.Helper()
		stack.Eventually(t, func() error { return visitor.Get(t, path).Is(status) })
	}
	await("/monday", http.StatusOK)
	visitor.With("Content-Type", "application/x-www-form-urlencoded").Post(t, "/"+p.ID, "option=1").Expect(t, http.StatusSeeOther)
	p.expectVotes(t, 0, 1, 0)
	p.edit(t, `"alias": "tuesday"`).Expect(t, http.StatusOK)
	await("/tuesday/results", http.StatusOK)
	await("/monday", http.StatusNotFound)
	duplicate := stack.Decode[ballotBox](t, admin.Post(t, p.api+"/duplicate", "").Expect(t, http.StatusCreated))
	await("/"+duplicate.ID, http.StatusOK)
	p.remove(t)
	create(t, admin, `"alias": "tuesday", "domain": "ask.example"`)
}
