package faults

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"waypost/e2e/stack"
	"waypost/shared/poll"
)

// sidePoll is a poll of another kind than the workload's main one. Its answers are votes to the ledger.
type sidePoll struct {
	name, settings string
	// route and body are an answer's. UNIQUE stands for a text that no other answer has.
	route, body string
	status      int
	// counted returns the number of answers in the results, once for each place where an answer must show.
	counted func(poll.Results) []int64

	id string
	// seeded is the number of ballots that were there before the workload.
	seeded                  int64
	begun, accepted, atRisk atomic.Int64
}

func sidePolls() []*sidePoll {
	return []*sidePoll{
		{name: "ratings", settings: `"kind": "rating"`, route: "/vote", body: `{"value": 4}`, status: http.StatusOK,
			counted: func(r poll.Results) []int64 { return []int64{r.Votes[3].Votes} }},
		{name: "words", settings: `"kind": "words"`, route: "/vote", body: `{"words": ["all", "UNIQUE"]}`, status: http.StatusOK,
			counted: func(r poll.Results) []int64 {
				var most int64
				for _, word := range r.Words {
					most = max(most, word.Count)
				}
				return []int64{most, r.Total - most}
			}},
		{name: "questions", settings: `"kind": "questions"`, route: "/entries", body: `{"text": "UNIQUE"}`, status: http.StatusCreated,
			counted: func(r poll.Results) []int64 { return []int64{int64(len(r.Entries))} }},
		{name: "upvotes", settings: `"kind": "questions", "moderated": true`, status: http.StatusOK, seeded: 1,
			counted: func(r poll.Results) []int64 { return []int64{r.Total} }},
		{name: "quiz answers", settings: `"options": ["a", "b"], "correct": [1], "time_limit": 3600`, route: "/vote",
			body: `{"option_indices": [1], "nickname": "Otter"}`, status: http.StatusOK,
			counted: func(r poll.Results) []int64 { return []int64{r.Votes[1].Votes} }},
	}
}

func (p *sidePoll) path(rest string) string { return "/api/v1/polls/" + p.id + rest }

// prepareSidePolls makes the polls, and puts them into every edge's memory.
func (w *workload) prepareSidePolls(t *testing.T, edges []*stack.Server) {
	type created struct {
		ID string `json:"id"`
	}
	w.side = sidePolls()
	for _, p := range w.side {
		p.id = stack.Decode[created](t, w.owner.Post(t, "/api/v1/polls", `{"title": "And this?", `+p.settings+`}`).Expect(t, http.StatusCreated)).ID
		for _, e := range edges {
			stack.Eventually(t, func() error { return e.Client().Get(t, p.path("/results")).Is(http.StatusOK) })
		}
		if p.seeded > 0 {
			entry := "/entries/" + stack.Decode[created](t, w.owner.Post(t, p.path("/entries"), `{"text": "Why?"}`).Expect(t, http.StatusCreated)).ID
			w.owner.Do(t, http.MethodPatch, p.path(entry), `{"approved": true}`).Expect(t, http.StatusOK)
			p.route = entry + "/upvote"
		}
	}
}

// answerSidePoll answers each of the polls in turn.
func (w *workload) answerSidePoll(ctx context.Context) {
	p := w.side[w.nextSide.Add(1)%int64(len(w.side))]
	p.begun.Add(1)
	if w.insist(ctx, request{
		kind: votes, as: stack.Client{}.With("Idempotency-Key", rand.Text()), want: p.status,
		method: http.MethodPost, path: p.path(p.route), body: strings.ReplaceAll(p.body, "UNIQUE", rand.Text()),
	}) {
		p.accepted.Add(1)
	}
}

// secureSidePolls returns a function that allows the loss of the answers sent by then, but for those accepted by now.
// If archived is set, it waits until each poll has an answer, and until the catalog has them all.
func (t *trial) secureSidePolls(archived bool) (risk func()) {
	safe := make([]int64, len(t.work.side))
	for i, p := range t.work.side {
		safe[i] = p.accepted.Load()
	}
	if archived {
		copies := t.catalog().TallyCopies
		for i, p := range t.work.side {
			safe[i] = max(safe[i], 1)
			stack.Eventually(t, func() error {
				tally, err := copies.Get(t.Context(), p.id)
				if err == nil && tally.Ballots-p.seeded < safe[i] {
					return fmt.Errorf("the %s in the catalog are behind", p.name)
				}
				return err
			})
		}
	}
	return func() {
		for i, p := range t.work.side {
			p.atRisk.Store(p.begun.Load() - safe[i])
		}
	}
}

func (t *trial) auditSidePolls() {
	for _, p := range t.work.side {
		results := stack.Decode[poll.Results](t, t.read(p.path("/results")))
		stored, told, atRisk := results.Voters-p.seeded, p.accepted.Load(), p.atRisk.Load()
		if told == 0 || stored > told || stored < told-atRisk {
			t.Errorf("%d %s are stored; %d were accepted, and the fault may lose %d", stored, p.name, told, atRisk)
		}
		for _, counted := range p.counted(results) {
			if counted != stored {
				t.Errorf("one of the %s was counted in part: %+v", p.name, results)
			}
		}
		if results.Correct != nil {
			t.Errorf("a quiz that is open shows its right answer")
		}
		t.Logf("%s: %d accepted; %d stored, %d at risk", p.name, told, stored, atRisk)
	}
}
