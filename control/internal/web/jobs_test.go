package web

import (
	"encoding/json"
	"errors"
	"net/http"
	"testing"

	"waypost/shared/account"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

func TestAJobThatGaveUpIsRetriedFromItsPage(t *testing.T) {
	ctx, stores := t.Context(), storetest.Standalone(t)
	in := installOn(t, stores)
	_, err := stores.Users.Update(ctx, in.outsider.User.ID, func(u *account.User) error { u.SetAdmin(true); return nil })
	job := store.Job{ID: "j1", Kind: "erase_workspace", Payload: json.RawMessage(`{"workspace":"gone"}`), Attempts: 3, LastError: "the <disk> is full"}
	if err := errors.Join(err, stores.Jobs.Insert(ctx, job)); err != nil {
		t.Fatal(err)
	}
	list := func() *http.Request { return in.request("GET /app/admin/jobs", "", in.outsider.Token) }
	retry := func() *http.Request {
		next := list()
		for _, cookie := range in.answer(in.request("POST /app/admin/jobs/j1/retry", "", in.outsider.Token)).Result().Cookies() {
			next.AddCookie(cookie)
		}
		return next
	}
	in.expectPage(t, list(), "3 attempts · Id j1")
	in.expectPage(t, list(), "the &lt;disk&gt; is full")
	in.expectPage(t, retry(), "will be tried again")
	in.expectPage(t, list(), "No job has given up")

	if err := in.app.Jobs.RunOnce(ctx, job.Kind); err != nil {
		t.Fatal(err)
	}
	in.expectPage(t, retry(), "no longer needs a retry")
}
