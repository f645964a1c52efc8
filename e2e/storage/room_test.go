package storage

import (
	"net/http"
	"strings"
	"testing"

	"waypost/e2e/stack"
	"waypost/shared/poll"
	"waypost/shared/room"
)

// roomUnderWay runs a room into its second run, past a quiz and up to an open question. It returns the check that another stack goes on from there.
func roomUnderWay(t *testing.T, owner, visitor stack.Client) (goesOn func(owner, visitor stack.Client)) {
	type made struct {
		ID        string
		Questions []struct{ ID string }
		room.Controls
	}
	r := stack.Decode[made](t, owner.Post(t, "/api/v1/rooms", `{"title": "Week 1", "alias": "week1", "questions": [
		{"title": "Two and two?", "options": ["3", "4"], "correct": [1]}, {"title": "Lunch?", "options": ["Soup", "Pie"]}]}`).Expect(t, http.StatusCreated))
	api, quiz, lunch := "/api/v1/rooms/"+r.ID, "/api/v1/polls/"+r.Questions[0].ID, "/api/v1/polls/"+r.Questions[1].ID
	present := func(owner stack.Client, controls string) {
		owner.Do(t, http.MethodPatch, api, controls).Expect(t, http.StatusOK)
	}
	present(owner, `{"voting": true}`)
	visitor.Post(t, quiz+"/vote", `{"option_indices": [1], "nickname": "Last week"}`).Expect(t, http.StatusOK)
	owner.Post(t, api+"/reset", "").Expect(t, http.StatusOK)
	present(owner, `{"voting": true}`)
	var cookie string
	stack.Eventually(t, func() error { // until the edge has heard of the new run
		voted := visitor.Post(t, quiz+"/vote", `{"option_indices": [1], "nickname": "Owl"}`)
		cookie, _, _ = strings.Cut(voted.Header.Get("Set-Cookie"), ";")
		return voted.Is(http.StatusOK)
	})
	present(owner, `{"current": 1}`)
	visitor.With("Cookie", cookie).Post(t, lunch+"/vote", ballot).Expect(t, http.StatusOK)
	before := owner.Get(t, api+"/export").Expect(t, http.StatusOK).Body

	return func(owner, visitor stack.Client) {
		if after := owner.Get(t, api+"/export").Expect(t, http.StatusOK).Body; after != before || !strings.Contains(after, "Last week") {
			t.Errorf("the room's results were\n%s\nand are\n%s", before, after)
		}
		if page := visitor.With("Cookie", cookie).Get(t, "/week1").Expect(t, http.StatusOK).Body; !strings.Contains(page, "Lunch?") || !strings.Contains(page, `answered"`) {
			t.Errorf("a phone that comes back is shown\n%s", page)
		}
		visitor.Post(t, quiz+"/vote", ballot).Expect(t, http.StatusConflict)
		visitor.Get(t, lunch+"/results").Expect(t, http.StatusForbidden)
		visitor.With("Cookie", cookie).Post(t, lunch+"/vote", ballot).Expect(t, http.StatusConflict)
		visitor.Post(t, lunch+"/vote", ballot).Expect(t, http.StatusOK)
		scores := stack.Decode[room.Leaderboard](t, visitor.Get(t, api+"/leaderboard").Expect(t, http.StatusOK)).Scores
		if len(scores) != 1 || scores[0] != (poll.Score{Place: 1, Nickname: "Owl", Points: poll.FullPoints, Correct: 1}) {
			t.Errorf("the leaderboard is %+v", scores)
		}
		present(owner, `{"voting": false}`)
		visitor.Post(t, lunch+"/vote", ballot).Expect(t, http.StatusConflict)
		if voters := stack.Decode[poll.Results](t, owner.Get(t, lunch+"/results")).Voters; voters != 2 {
			t.Errorf("the open question has %d voters, want 2", voters)
		}
	}
}
