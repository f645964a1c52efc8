package polls

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"waypost/e2e/stack"
	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/sheet"
)

const (
	aRating    = `"options": null, "kind": "rating"`
	aWordCloud = `"options": null, "kind": "words"`
	questions  = `"options": null, "kind": "questions"`
)

// hostileTexts returns texts that each have at most that many characters.
func hostileTexts(longest int) []string {
	return []string{
		`<img src=x onerror=a()>`, `=cmd|' /C calc'!A0`, "\u202eevil\u2069 שלום", strings.Repeat("😀", longest), strings.Repeat("W", longest), "Z" + strings.Repeat("\u0301", 80),
	}
}

func quoted(t *testing.T, text string) string {
	encoded, err := json.Marshal(text)
	stack.Must(t, err)
	return string(encoded)
}

func (p ballotBox) send(t *testing.T, body string) stack.Response {
	t.Helper()
	return p.stranger.Post(t, p.api+"/vote", body)
}

func (p ballotBox) ask(t *testing.T, c stack.Client, text string) poll.Entry {
	t.Helper()
	return stack.Decode[poll.Entry](t, c.Post(t, p.api+"/entries", `{"text": `+quoted(t, text)+`}`).Expect(t, http.StatusCreated))
}

// expectInCSV checks that each text is a cell, and that no cell is a formula.
func (p ballotBox) expectInCSV(t *testing.T, texts ...string) {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(p.stranger.Get(t, "/"+p.ID+"/results.csv").Expect(t, http.StatusOK).Body)).ReadAll()
	stack.Must(t, err)
	cells := slices.Concat(rows...)
	for _, text := range texts {
		if !slices.Contains(cells, sheet.Guard(text)) || slices.ContainsFunc(cells, func(cell string) bool { return strings.HasPrefix(cell, "=") }) {
			t.Errorf("the cells %q lack %q, or have a formula", cells, text)
		}
	}
}

// untilShown reads the stream up to the first state that satisfies shown.
func (v viewer) untilShown(t *testing.T, shown func(poll.Results) bool) poll.Results {
	t.Helper()
	for {
		r, ok := v.next(t)
		if !ok {
			t.Fatal("the stream ended")
		}
		if shown(r) {
			return r
		}
	}
}

func ratingsAreAveraged(t *testing.T, s *stack.Stack) {
	p := create(t, s.Client(), aRating+`, "scale": 4`)
	for _, body := range []string{`{"value": 0}`, `{"value": 5}`, `{"value": 2.5}`, `{"value": "2"}`, `{}`} {
		refused(t, p.send(t, body), fault.InvalidRequest)
	}
	p.send(t, `{"value": 4}`).Expect(t, http.StatusOK)
	first := p.send(t, `{"value": 1}`).Expect(t, http.StatusOK)
	refused(t, withCookies(lastEdge(s), first).Post(t, p.api+"/vote", `{"value": 2}`), fault.AlreadyVoted)
	if p.expectVotes(t, 1, 0, 0, 1); *p.results(t).Average != 2.5 {
		t.Errorf("the average is %v", *p.results(t).Average)
	}
	p.expectInCSV(t, "2.50", "1.50")
	refused(t, p.edit(t, `"scale": 5`), fault.Conflict)
	refused(t, s.Client().Post(t, "/api/v1/polls/missing/vote", `{"value": 2}`), fault.PollNotFound)
	refused(t, create(t, s.Client(), "").send(t, `{"value": 2}`), fault.InvalidRequest)
}

func wordsAreJoinedAndRemoved(t *testing.T, s *stack.Stack) {
	p := create(t, s.Client(), aWordCloud)
	for _, word := range append(hostileTexts(poll.MaxWord), "FAST", "rude") {
		p.send(t, `{"words": ["fast", `+quoted(t, word)+`]}`).Expect(t, http.StatusOK)
	}
	refused(t, p.send(t, ballot("0")), fault.InvalidRequest)
	screen := p.watch(t, lastEdge(s))
	screen.until(t, 8)
	p.owner.Do(t, http.MethodDelete, p.api+"/words?text=Rude", "").Expect(t, http.StatusNoContent)
	screen.untilShown(t, func(r poll.Results) bool { return len(r.Words) == 7 })
	p.send(t, `{"words": ["RU DE"]}`).Expect(t, http.StatusOK)
	if r := p.results(t); len(r.Words) != 7 || r.Words[0] != (poll.Word{Text: "fast", Count: 8}) || r.Voters != 9 {
		t.Errorf("got %+v", r)
	}
	p.expectInCSV(t, hostileTexts(poll.MaxWord)...)
}

func questionsAreModeratedAndUpvoted(t *testing.T, s *stack.Stack) {
	p := create(t, s.Client(), questions+`, "moderated": true`)
	retrying := p.stranger.With("Idempotency-Key", "one key for every request")
	entry := p.ask(t, retrying, "Why?")
	path := p.api + "/entries/" + entry.ID
	if again := p.ask(t, retrying.At(s.Edges[len(s.Edges)-1]), "Why?"); again.ID != entry.ID || entry.Approved || len(p.results(t).Entries) != 0 || p.results(t).Voters != 1 {
		t.Fatalf("asked %+v and %+v, and the results are %+v", entry, again, p.results(t))
	}
	refused(t, p.stranger.Post(t, path+"/upvote", ""), fault.NotFound)
	p.stranger.Get(t, p.api+"/entries").Expect(t, http.StatusUnauthorized)
	if waiting := p.owner.Get(t, p.api+"/entries").Expect(t, http.StatusOK); !strings.Contains(waiting.Body, "Why?") {
		t.Errorf("the owner sees %s", waiting.Body)
	}
	p.owner.Do(t, http.MethodPatch, path, `{"approved": true}`).Expect(t, http.StatusOK)

	voter := withCookies(lastEdge(s), retrying.Post(t, path+"/upvote", "").Expect(t, http.StatusOK))
	retrying.Post(t, path+"/upvote", "").Expect(t, http.StatusOK)
	refused(t, voter.Post(t, path+"/upvote", ""), fault.AlreadyVoted)
	other := p.api + "/entries/" + p.ask(t, voter, "How?").ID
	p.owner.Do(t, http.MethodPatch, other, `{"approved": true}`).Expect(t, http.StatusOK)
	voter.Post(t, other+"/upvote", "").Expect(t, http.StatusOK)
	p.stranger.Post(t, path+"/upvote", "").Expect(t, http.StatusOK)
	p.owner.Do(t, http.MethodPatch, path, `{"answered": true}`).Expect(t, http.StatusOK)
	if got := p.results(t).Entries; len(got) != 2 || got[0].Text != "How?" || got[0].Upvotes != 1 || got[1].Upvotes != 2 || !got[1].Answered {
		t.Errorf("got %+v", got)
	}

	p.owner.Post(t, p.api+"/close", "").Expect(t, http.StatusOK)
	refused(t, p.stranger.Post(t, path+"/upvote", ""), fault.PollClosed)
	refused(t, p.stranger.Post(t, p.api+"/entries", `{"text": "Late?"}`), fault.PollClosed)
	screen := p.watch(t, lastEdge(s))
	p.owner.Do(t, http.MethodDelete, path, "").Expect(t, http.StatusNoContent)
	screen.untilShown(t, func(r poll.Results) bool { return len(r.Entries) == 1 })
	refused(t, p.owner.Do(t, http.MethodDelete, path, ""), fault.NotFound)

	invited := create(t, s.Client(), questions+`, "one_vote_per": "invite"`)
	refused(t, invited.stranger.Post(t, invited.api+"/entries", `{"text": "Why?"}`), fault.InvalidInvite)
	for _, text := range hostileTexts(poll.MaxEntry) {
		invited.stranger.Post(t, invited.api+"/entries?invite="+invited.invites(t, 1)[0].Token, `{"text": `+quoted(t, text)+`}`).Expect(t, http.StatusCreated)
	}
	invited.expectInCSV(t, hostileTexts(poll.MaxEntry)...)

	limited := create(t, s.Client(), questions)
	entries := limited.api + "/entries"
	eager := withCookies(lastEdge(s), limited.stranger.Post(t, entries, `{"text": "First?"}`).Expect(t, http.StatusCreated))
	eager = eager.With("Idempotency-Key", "one key for every request")
	for i := 1; i < poll.MaxEntriesEach; i++ {
		entry = limited.ask(t, eager, fmt.Sprint("Question ", i))
	}
	refused(t, eager.Post(t, entries, `{"text": "One more?"}`), fault.Conflict)
	limited.ask(t, eager, entry.Text) // a retry of the last one
	eager.Post(t, entries+"/"+entry.ID+"/upvote", "").Expect(t, http.StatusOK)
	limited.ask(t, limited.stranger, "And mine?")
	if got := len(limited.results(t).Entries); got != poll.MaxEntriesEach+1 {
		t.Errorf("a voter at the limit and one other have asked %d questions", got)
	}
}

func aQuizKeepsItsSecret(t *testing.T, s *stack.Stack) {
	p := create(t, s.Client(), `"correct": [1], "max_choices": 1, "time_limit": "1h", "waiting": true`)
	refused(t, p.vote(t, p.stranger, "1"), fault.PollClosed)
	p.owner.Post(t, p.api+"/reopen", "").Expect(t, http.StatusOK)
	for _, nickname := range hostileTexts(poll.MaxNickname) {
		lastEdge(s).Post(t, p.api+"/vote", `{"option_indices": [0], "nickname": `+quoted(t, nickname)+`}`).Expect(t, http.StatusOK)
	}
	p.send(t, `{"option_indices": [1], "nickname": "Otter"}`).Expect(t, http.StatusOK)
	for _, path := range []string{p.api, p.api + "/results", "/" + p.ID, "/" + p.ID + "/results", "/" + p.ID + "/results.csv", "/" + p.ID + "/present", "/" + p.ID + "/live?once"} {
		if body := p.stranger.Get(t, path).Body; slices.ContainsFunc([]string{"correct", "right answer", "Otter"}, func(secret string) bool { return strings.Contains(body, secret) }) {
			t.Errorf("%s gives the answer away: %s", path, body)
		}
	}
	screen := p.watch(t, lastEdge(s))
	p.owner.Post(t, p.api+"/close", "").Expect(t, http.StatusOK)
	r := screen.untilShown(t, func(r poll.Results) bool { return r.Correct != nil })
	if best := r.Leaderboard[0]; fmt.Sprint(r.Correct) != "[1]" || best.Nickname != "Otter" || best.Points <= poll.FullPoints/2 || r.Leaderboard[1].Points != 0 {
		t.Errorf("got %+v", r)
	}
	stack.Eventually(t, func() error {
		if p.results(t).Correct == nil {
			return fmt.Errorf("the first edge has not heard of the close")
		}
		return nil
	})
	p.expectInCSV(t, hostileTexts(poll.MaxNickname)...)
	p.owner.Do(t, http.MethodDelete, p.api+"/nicknames?text="+url.QueryEscape("ot ter"), "").Expect(t, http.StatusNoContent)
	screen.untilShown(t, func(r poll.Results) bool { return r.Leaderboard[0].Nickname == "" })

	brief := create(t, s.Client(), `"correct": [2], "time_limit": 1`)
	brief.watch(t, lastEdge(s)).untilShown(t, func(r poll.Results) bool { return r.Correct != nil })
	refused(t, brief.vote(t, brief.stranger, "2"), fault.PollClosed)
}
