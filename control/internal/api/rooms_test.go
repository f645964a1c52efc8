package api_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"waypost/e2e/stack"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/room"
	"waypost/shared/store"
)

const (
	roomQuestion = `{"title":"Lunch?","options":["Soup","Salad"]}`
	twoQuestions = `{"title":"Week 1","questions":[` + roomQuestion + `,` + roomQuestion + `]}`
)

type hall struct {
	thing
	room.Controls
	JoinURL   string `json:"join_url"`
	Questions []thing
}

func (r hall) api() string { return "/api/v1/rooms/" + r.ID }

func openRoom(t *testing.T, c stack.Client, body string) hall {
	t.Helper()
	return stack.Decode[hall](t, c.Post(t, "/api/v1/rooms", body).Expect(t, 201))
}

func (w *world) keyCount(t *testing.T) (n int) {
	stack.Must(t, w.stores.Keys.Each(t.Context(), func(store.Holder) error { n++; return nil }))
	return n
}

func (w *world) takesVotes(t *testing.T, pollID string) bool {
	p, err := w.stores.Polls.Get(t.Context(), pollID)
	stack.Must(t, err)
	return p.TakesVotes(time.Now())
}

func TestRooms(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		admin, owner := w.admin(t), w.signUp(t, "")
		t.Run("a bad room is refused whole, and the error names its question", func(t *testing.T) {
			for body, field := range map[string]string{
				`{}`: "title", `{"title":"x","alias":"a b"}`: "alias", `{"title":"x","domain":"nobody.example"}`: "domain",
				`{"title":"x","questions":[` + roomQuestion + `,{"title":"Lunch?"}]}`:                                    "questions[1].options",
				`{"title":"x","questions":[{"title":"Why?","kind":"words","one_vote_per":"invite"}]}`:                    "questions[0].one_vote_per",
				`{"title":"x","questions":[{"title":"Why?","kind":"words","expires_in":"1d"}]}`:                          "questions[0].expires_at",
				`{"title":"x","questions":[` + strings.Repeat(roomQuestion+",", room.MaxQuestions) + roomQuestion + `]}`: "questions",
			} {
				refused(t, owner.Post(t, "/api/v1/rooms", body), fault.InvalidRequest, field)
			}
			equal(t, "what is stored", w.keyCount(t), 0)
		})
		t.Run("a deleted room or workspace leaves no poll and no alias", func(t *testing.T) {
			r := openRoom(t, owner.Client, twoQuestions)
			patch(t, owner.Client, r.api(), `{"alias":"first"}`)
			patch(t, owner.Client, r.api(), `{"alias":"second"}`)
			equal(t, "what is stored", w.keyCount(t), 4)
			owner.Do(t, "DELETE", r.api(), "").Expect(t, 204)
			spare := create(t, owner.Client, "/api/v1/workspaces", `{"name":"x"}`)
			create(t, owner.Client, "/api/v1/rooms?workspace="+spare.ID, `{"title":"x","alias":"second","questions":[`+roomQuestion+`]}`)
			owner.Do(t, "DELETE", "/api/v1/workspaces/"+spare.ID, "").Expect(t, 204)
			w.runJob(t, "erase_workspace")
			equal(t, "what is stored", w.keyCount(t), 0)
		})
		t.Run("a stranger's room is released when it has long expired", func(t *testing.T) {
			openRoom(t, w.stranger, `{"title":"x","alias":"brief","expires_in":"1h","questions":[`+roomQuestion+`]}`)
			w.pass(link.KeptFor + 2*time.Hour)
			defer w.pass(-link.KeptFor - 2*time.Hour)
			w.runJob(t, "release_keys")
			equal(t, "what is stored", w.keyCount(t), 0)
		})
		t.Run("an alias shares the names of links", func(t *testing.T) {
			shorten(t, owner.Client, aliased("taken"))
			refused(t, owner.Post(t, "/api/v1/rooms", `{"title":"x","alias":"taken"}`), fault.AliasTaken, "alias")
			r := openRoom(t, owner.Client, `{"title":"x","alias":"talk"}`)
			equal(t, "the address", r.JoinURL, "https://go.example.net/talk")
			for _, key := range []string{"talk", "Talk", r.ID} {
				refused(t, w.stranger.Post(t, "/api/v1/links", aliased(key)), fault.AliasTaken, "alias")
			}
			patch(t, owner.Client, r.api(), `{"alias":null}`)
			shorten(t, w.stranger, aliased("talk"))
		})
		t.Run("questions are added, reordered and removed around the current one", func(t *testing.T) {
			r := openRoom(t, owner.Client, twoQuestions)
			first, second := r.Questions[0].ID, r.Questions[1].ID
			r = stack.Decode[hall](t, owner.Post(t, r.api()+"/questions?position=0", roomQuestion).Expect(t, 201))
			equal(t, "the controls", r.Controls, room.Controls{Current: 1, Voting: true})
			refused(t, owner.Post(t, r.api()+"/questions?position=4", roomQuestion), fault.InvalidRequest, "position")
			refused(t, owner.Do(t, "PATCH", r.api(), `{"current":3}`), fault.InvalidRequest, "current")
			refused(t, owner.Do(t, "PATCH", r.api(), fmt.Sprintf(`{"order":[%q,%q,%[1]q]}`, first, second)), fault.InvalidRequest, "order")
			refused(t, owner.With("If-Match", `"0"`).Do(t, "PATCH", r.api(), `{"current":0}`), fault.ChangedMeanwhile, "")
			patch(t, owner.Client, r.api(), fmt.Sprintf(`{"order":[%q,%q,%q]}`, second, r.Questions[0].ID, first))
			equal(t, "the controls", read[hall](t, owner.Client, r.api()).Controls, room.Controls{Current: 2, Voting: true})
			owner.Do(t, "DELETE", "/api/v1/polls/"+first, "").Expect(t, 409)
			owner.Do(t, "DELETE", r.api()+"/questions/"+first, "").Expect(t, 204)
			owner.Get(t, "/api/v1/polls/"+first).Expect(t, 404)
			equal(t, "the controls", read[hall](t, owner.Client, r.api()).Controls, room.Controls{Current: 1})
			other := openRoom(t, owner.Client, twoQuestions)
			owner.Do(t, "DELETE", other.api()+"/questions/"+second, "").Expect(t, 404)
		})
		t.Run("an edit cannot take a question away from the presenter or the audience", func(t *testing.T) {
			r := openRoom(t, owner.Client, `{"title":"x","questions":[`+roomQuestion+`,{"title":"Why?","kind":"questions"}]}`)
			choice, standing := "/api/v1/polls/"+r.Questions[0].ID, "/api/v1/polls/"+r.Questions[1].ID
			refused(t, owner.Do(t, "PATCH", standing, `{"kind":"words"}`), fault.Conflict, "kind")
			refused(t, owner.Do(t, "PATCH", choice, `{"kind":"questions"}`), fault.Conflict, "kind")
			refused(t, owner.Do(t, "PATCH", choice, `{"one_vote_per":"invite"}`), fault.InvalidRequest, "one_vote_per")
			patch(t, owner.Client, choice, `{"kind":"ranked"}`)
		})
		t.Run("an expired room says so when it is reset or opened", func(t *testing.T) {
			r := openRoom(t, owner.Client, `{"title":"x","expires_in":"1h","questions":[`+roomQuestion+`]}`)
			w.pass(2 * time.Hour)
			defer w.pass(-2 * time.Hour)
			refused(t, owner.Post(t, r.api()+"/reset", ""), fault.Conflict, "")
			refused(t, owner.Do(t, "PATCH", r.api(), `{"voting":true}`), fault.Conflict, "")
			patch(t, owner.Client, r.api(), `{"voting":true,"expires_at":null}`)
			owner.Post(t, r.api()+"/reset", "").Expect(t, 200)
		})
		t.Run("a duplicate keeps the domain, unless the workspace has lost it", func(t *testing.T) {
			admin.Post(t, "/api/v1/domains", `{"host":"talks.example"}`).Expect(t, 201)
			r := openRoom(t, admin.Client, `{"title":"x","domain":"talks.example","questions":[`+roomQuestion+`]}`)
			twin := stack.Decode[hall](t, admin.Post(t, r.api()+"/duplicate", "").Expect(t, 201))
			equal(t, "the copy's address", twin.JoinURL, "https://talks.example/"+twin.ID)
			admin.Do(t, "DELETE", "/api/v1/domains/talks.example", "").Expect(t, 204)
			twin = stack.Decode[hall](t, admin.Post(t, r.api()+"/duplicate", "").Expect(t, 201))
			equal(t, "the copy's address", twin.JoinURL, "https://go.example.net/"+twin.ID)
		})
		t.Run("a job finishes a move that control died in", func(t *testing.T) {
			r := openRoom(t, owner.Client, twoQuestions)
			was, err := w.stores.Rooms.Get(t.Context(), r.ID)
			next := was
			next.Revision, next.Current = was.Revision+1, 1
			stack.Must(t, errors.Join(err, w.stores.Rooms.Replace(t.Context(), was, next)))
			w.pass(time.Minute)
			w.runJob(t, "settle_room")
			equal(t, "the first question's voting", w.takesVotes(t, r.Questions[0].ID), false)
			equal(t, "the second question's voting", w.takesVotes(t, r.Questions[1].ID), true)
		})
		t.Run("a claim takes the questions along, and a duplicate has its own", func(t *testing.T) {
			r := openRoom(t, w.stranger, twoQuestions)
			maker, question := w.stranger.As(r.ManageToken), "/api/v1/polls/"+r.Questions[1].ID
			maker.Get(t, question).Expect(t, 200)
			twin := stack.Decode[hall](t, maker.Post(t, r.api()+"/duplicate", "").Expect(t, 201))
			maker.Get(t, twin.api()).Expect(t, 404)
			w.stranger.As(twin.ManageToken).Get(t, "/api/v1/polls/"+twin.Questions[1].ID).Expect(t, 200)
			owner.Post(t, r.api()+"/claim", fmt.Sprintf(`{"manage_token":%q}`, r.ManageToken)).Expect(t, 200)
			maker.Get(t, question).Expect(t, 404)
			equal(t, "the question's expiry", read[thing](t, owner.Client, question).ExpiresAt, nil)
		})
		t.Run("a reported room is blocked with its questions", func(t *testing.T) {
			r := openRoom(t, owner.Client, `{"title":"x","alias":"spam","questions":[`+roomQuestion+`]}`)
			w.stranger.Post(t, "/api/v1/reports", `{"key":"spam","reason":"x"}`).Expect(t, 204)
			contains(t, admin.Get(t, "/api/v1/admin/reports").Body, r.ID)
			for path, block := range map[string]string{"rooms/" + r.ID: "blocked", "users/" + owner.ID: "content_blocked"} {
				for _, blocked := range []bool{true, false} {
					admin.Do(t, "PATCH", "/api/v1/admin/"+path, fmt.Sprintf(`{%q:%v}`, block, blocked))
					stored, err := w.stores.Rooms.Get(t.Context(), r.ID)
					stack.Must(t, err)
					equal(t, "the room's block", stored.Blocked, blocked)
					equal(t, "the question's voting", w.takesVotes(t, r.Questions[0].ID), !blocked)
				}
			}
		})
	})
}
