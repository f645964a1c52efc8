package web

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/input"
	"waypost/control/internal/polls"
	"waypost/shared/poll"
)

func TestTheFormOfARoomsQuestionLeavesAloneWhatTheRoomDecides(t *testing.T) {
	in, ctx := install(t), t.Context()
	owner, err := in.app.Access.Authenticate(ctx, access.Credentials{Token: in.owner.Token})
	if err != nil {
		t.Fatal(err)
	}
	was, err := in.app.Polls.Draft(access.Owner{Workspace: in.workspace}, polls.Input{Title: input.Set("Lunch?"), Options: input.Set([]string{"a", "b"})})
	if err != nil {
		t.Fatal(err)
	}
	was.Room, was.ShowResults, was.ExpiresAt = "12345678", poll.AfterVote, was.CreatedAt.Add(time.Hour+time.Second)
	if was, err = in.app.Polls.Insert(ctx, owner, was); err != nil {
		t.Fatal(err)
	}
	path := " /app/w/{workspace}/polls/" + was.ID
	html := in.answer(in.request(get+path, in.workspace, in.owner.Token)).Body.String()
	if !strings.Contains(html, "/rooms/12345678") || strings.Contains(html, "expires_at\"") || strings.Contains(html, "/reset") {
		t.Errorf("the page offers what the room decides, or does not lead to it:\n%s", html)
	}
	if w := in.answer(in.request(post+path, in.workspace, in.owner.Token)); w.Code != http.StatusSeeOther {
		t.Fatalf("saving answers %d", w.Code)
	}
	saved, err := in.app.Polls.Get(ctx, owner, was.ID)
	if err != nil || saved.Title != "Dinner" || saved.ShowResults != was.ShowResults || !saved.ExpiresAt.Equal(was.ExpiresAt) {
		t.Errorf("the saved question is %+v, %v", saved, err)
	}
}
