package polls

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/room"
)

func TestRooms(t *testing.T) {
	b := browser.Start(t)
	stack.Each(t, stack.Options{Edges: 2, Flags: []string{"--no-rate-limits"}}, func(t *testing.T, s *stack.Stack) {
		admin := s.Admin(t)
		checkAll(t, s, []behaviour{
			{"the controls bind the next vote on another edge", controlsBind},
			{"one stream follows the whole room", oneStreamFollows},
			{"the leaderboard has no private score, and no quiz a removed nickname", scoresAreDiscreet},
			{"a room is found by its code, its alias and its domain", func(t *testing.T, s *stack.Stack) { roomsAreFound(t, s, admin) }},
			{"a presenter, a projector and three phones run a lecture", func(t *testing.T, s *stack.Stack) { lectureRuns(t, b, s) }},
		})
		if s.Setup == stack.Standalone { // the pages are the same in both set-ups
			t.Run("a member presents from the dashboard", func(t *testing.T) { memberPresents(t, b, s, admin) })
			t.Run("hostile text stays text and spoils no layout", func(t *testing.T) { hostileTextFits(t, b, s) })
		} else {
			t.Run("the audience needs no control", func(t *testing.T) { audienceNeedsNoControl(t, s) })
		}
	})
}

// hall is a room, with a stranger's client and its owner's.
type hall struct {
	ID          string
	JoinURL     string `json:"join_url"`
	ManageToken string `json:"manage_token"`
	Questions   []ballotBox

	api   string
	owner stack.Client
}

const (
	choiceQuestion = `{"title": "Best language?", "options": ["Go", "Rust", "Zig"]}`
	askQuestion    = `{"title": "Ask me anything", "kind": "questions"}`
	quizQuestion   = `{"title": "Two and two?", "options": ["Three", "Four"], "correct": [1], "max_choices": 1}`
)

func openRoom(t *testing.T, c stack.Client, fields string, questions ...string) hall {
	t.Helper()
	body := fmt.Sprintf(`{%s "questions": [%s]}`, fields, strings.Join(questions, ","))
	r := stack.Decode[hall](t, c.Post(t, "/api/v1/rooms", body).Expect(t, http.StatusCreated))
	if r.api, r.owner = "/api/v1/rooms/"+r.ID, c; r.ManageToken != "" {
		r.owner = c.As(r.ManageToken)
	}
	for i := range r.Questions {
		q := &r.Questions[i]
		q.api, q.stranger, q.owner = "/api/v1/polls/"+q.ID, c.As(""), r.owner
	}
	return r
}

const week1 = `"title": "Week 1",`

func (r hall) present(t *testing.T, controls string) {
	t.Helper()
	r.owner.Do(t, http.MethodPatch, r.api, "{"+controls+"}").Expect(t, http.StatusOK)
}

func controlsBind(t *testing.T, s *stack.Stack) {
	r, far := openRoom(t, s.Client(), week1, choiceQuestion, choiceQuestion, askQuestion), lastEdge(s)
	for round := range 6 {
		current, other := r.Questions[round%2], r.Questions[1-round%2]
		r.present(t, fmt.Sprintf(`"current": %d, "voting": true`, round%2))
		current.vote(t, far, "0").Expect(t, http.StatusOK)
		refused(t, other.vote(t, far, "1"), fault.PollClosed)
		r.present(t, `"voting": false`)
		refused(t, current.vote(t, far, "2"), fault.PollClosed)
	}
	r.Questions[0].expectVotes(t, 3, 0, 0)
	far.Post(t, r.Questions[2].api+"/entries", `{"text": "Is this open?"}`).Expect(t, http.StatusCreated)
	far.Get(t, r.Questions[2].api+"/results").Expect(t, http.StatusOK)

	refused(t, far.Get(t, r.Questions[1].api+"/results"), fault.ResultsHidden)
	r.present(t, `"results_shown": true`)
	stack.Eventually(t, func() error { return far.Get(t, r.Questions[1].api+"/results").Is(http.StatusOK) })
	refused(t, far.Get(t, r.Questions[0].api+"/results"), fault.ResultsHidden)

	// A room's form takes only its own polls, and none from another site.
	outside := create(t, s.Client(), "")
	far.Post(t, "/"+r.ID, "option=0&poll="+outside.ID).Expect(t, http.StatusConflict)
	r.present(t, `"voting": true`)
	far.With("Sec-Fetch-Site", "cross-site").Post(t, "/"+r.ID, "option=0&poll="+r.Questions[1].ID).Expect(t, http.StatusForbidden)
	outside.expectVotes(t, 0, 0, 0)
	r.Questions[1].expectVotes(t, 3, 0, 0)
}

// follow opens the room's stream. The function reads up to an event that meets the condition, or to the end if that is nil.
func (r hall) follow(t *testing.T, c stack.Client) (until func(func(room.Event) bool) room.Event) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, c.Base+r.api+"/events", http.NoBody)
	stack.Must(t, err)
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	stack.Must(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	return func(wanted func(room.Event) bool) (e room.Event) {
		t.Helper()
		for lines.Scan() {
			data, isData := strings.CutPrefix(lines.Text(), "data: ")
			if !isData {
				continue
			}
			e = room.Event{}
			stack.Must(t, json.Unmarshal([]byte(data), &e))
			if e.Voting && strings.Contains(data, `"correct"`) || !e.ResultsShown && e.Results != nil {
				t.Fatalf("an event gives too much away: %s", data)
			}
			if wanted != nil && wanted(e) {
				return e
			}
		}
		if wanted != nil || lines.Err() != nil {
			t.Fatalf("the stream ended after %+v: %v", e, lines.Err())
		}
		return e
	}
}

func oneStreamFollows(t *testing.T, s *stack.Stack) {
	timed := strings.Replace(quizQuestion, "{", `{"time_limit": 1, `, 1)
	r := openRoom(t, s.Client(), week1, quizQuestion, timed)
	near, until := r.follow(t, s.Client()), r.follow(t, lastEdge(s))
	if e := until(func(e room.Event) bool { return e.Present == 2 }); e.Voting || e.PollID != r.Questions[0].ID {
		t.Errorf("a room that begins with a quiz is %+v", e)
	}
	r.present(t, `"voting": true, "results_shown": true`)
	s.Client().Post(t, r.Questions[0].api+"/vote", `{"option_indices": [1], "nickname": "Owl"}`).Expect(t, http.StatusOK)
	until(func(e room.Event) bool { return e.Answered == 1 })
	if early := stack.Decode[room.Leaderboard](t, s.Client().Get(t, r.api+"/leaderboard")); early.Players != 0 {
		t.Errorf("while the quiz runs the leaderboard is %+v", early)
	}
	r.present(t, `"current": 1`)
	if e := until(func(e room.Event) bool { return e.Current == 1 && e.Leaderboard != nil }); e.Voting || len(e.Leaderboard) != 1 || e.Leaderboard[0].Nickname != "Owl" {
		t.Errorf("once the time is up the room is %+v", e)
	}
	near(func(e room.Event) bool { return e.Current == 1 })
	r.present(t, `"current": 0`)
	refused(t, r.Questions[0].vote(t, s.Client(), "1"), fault.PollClosed)

	r.owner.Post(t, r.api+"/reset", "").Expect(t, http.StatusOK)
	until(func(e room.Event) bool { return e.Current == 0 && e.Answered == 0 && !e.ResultsShown })
	r.owner.Do(t, http.MethodDelete, r.api, "").Expect(t, http.StatusNoContent)
	until(nil)
}

func scoresAreDiscreet(t *testing.T, s *stack.Stack) {
	private := strings.Replace(quizQuestion, "{", `{"show_results": "owner", `, 1)
	r, far := openRoom(t, s.Client(), week1, quizQuestion, private, quizQuestion), lastEdge(s)
	for i, nickname := range []string{"Rude name", "Private"} {
		r.present(t, fmt.Sprintf(`"current": %d, "voting": true`, i))
		far.Post(t, r.Questions[i].api+"/vote", `{"option_indices": [1], "nickname": "`+nickname+`"}`).Expect(t, http.StatusOK)
	}
	r.present(t, `"current": 0, "results_shown": true`)
	r.owner.Do(t, http.MethodDelete, r.Questions[2].api+"/nicknames?text=rudename", "").Expect(t, http.StatusNoContent)
	e := r.follow(t, far)(func(e room.Event) bool { return e.Current == 0 && e.Leaderboard != nil })
	want := []poll.Score{{Place: 1, Points: poll.FullPoints, Correct: 1}}
	for where, got := range map[string][]poll.Score{
		"the event": e.Leaderboard, "the quiz's results": e.Results.Leaderboard,
		"the leaderboard": stack.Decode[room.Leaderboard](t, far.Get(t, r.api+"/leaderboard")).Scores,
	} {
		if !slices.Equal(got, want) {
			t.Errorf("%s: %+v, want %+v", where, got, want)
		}
	}
}

func roomsAreFound(t *testing.T, s *stack.Stack, admin stack.Client) {
	const host = "talks.example"
	admin.Post(t, "/api/v1/domains", `{"host": "`+host+`"}`).Expect(t, http.StatusCreated)
	r := openRoom(t, admin, week1+`"alias": "Algo/1", "domain": "`+host+`",`, choiceQuestion, askQuestion)
	plain, far := openRoom(t, admin, `"title": "Week 2",`), lastEdge(s)
	shows := func(c stack.Client, path, text string) {
		t.Helper()
		stack.Eventually(t, func() error {
			if got := c.Get(t, path); got.Status != http.StatusOK || !strings.Contains(got.Body, text) {
				return fmt.Errorf("%s answers %d without %q", path, got.Status, text)
			}
			return nil
		})
	}
	hyphened := "/" + r.ID[:4] + "-" + r.ID[4:]
	for _, path := range []string{"/" + r.ID, hyphened, "/" + r.ID[:4] + "%20" + r.ID[4:], "/" + r.ID + "/present"} {
		shows(far, path, "Best language?")
	}
	custom := far.With("Host", host)
	for _, path := range []string{"/Algo/1", "/algo/1", "/Algo/1/present", "/" + r.ID, "/" + r.ID + "/live?once"} {
		shows(custom, path, "Best language?")
	}
	shows(custom, "/"+r.Questions[1].ID, "Ask me anything")
	shows(custom, "/"+r.Questions[1].ID, `href="/`+r.ID+`"`) // the way back
	if page := far.With("Accept", "text/html").Get(t, "/"+r.ID+"/results").Expect(t, http.StatusNotFound); strings.Contains(page.Body, "closed") {
		t.Error("a page that rooms do not have says that the room is closed")
	}
	custom.Post(t, "/"+r.ID, "option=0&poll="+r.Questions[0].ID).Expect(t, http.StatusSeeOther)
	custom.Get(t, "/"+plain.ID).Expect(t, http.StatusNotFound)
	far.Get(t, "/Algo/1").Expect(t, http.StatusNotFound)
	if page := far.Get(t, "/"+r.ID+"/present").Body; strings.Contains(page, "/control") {
		t.Error("a stranger's projector has the presenter's buttons")
	}

	exact := admin.Shorten(t, `{"url": "https://example.com/", "alias": "`+hyphened[1:]+`"}`)
	stack.Eventually(t, func() error { return far.Get(t, hyphened).Leads(exact.URL) })
	r.present(t, `"alias": "algo", "domain": null`)
	shows(far, "/algo", "Best language?")
	stack.Eventually(t, func() error { return custom.Get(t, "/Algo/1").Is(http.StatusNotFound) })
}

func audienceNeedsNoControl(t *testing.T, s *stack.Stack) {
	r, far := openRoom(t, s.Client(), week1, choiceQuestion), lastEdge(s)
	stack.Must(t, s.Control.Kill())
	until := r.follow(t, far)
	withCookies(far, far.Get(t, "/"+r.ID).Expect(t, http.StatusOK)).Post(t, "/"+r.ID, "option=0&poll="+r.Questions[0].ID).Expect(t, http.StatusSeeOther)
	until(func(e room.Event) bool { return e.Answered == 1 && e.Present == 1 })
	far.Get(t, "/"+r.ID+"/present").Expect(t, http.StatusOK)
}

func (r hall) export(t *testing.T) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(r.owner.Get(t, r.api+"/export").Expect(t, http.StatusOK).Body)).ReadAll()
	stack.Must(t, err)
	return rows
}
