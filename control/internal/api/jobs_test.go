package api_test

import (
	"encoding/json"
	"testing"
	"time"

	"waypost/e2e/stack"
	"waypost/shared/fault"
	"waypost/shared/store"
)

func TestADeletedLinksClicksAreErasedAlsoWhenItsAliasWasTakenAgain(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		owner := w.signUp(t, "")
		var deleted []string
		for _, alias := range []string{"made-again", "renamed-to"} {
			l := shorten(t, owner.Client, aliased(alias))
			addClicks(t, w, l, "DE")
			owner.Do(t, "DELETE", l.api(), "").Expect(t, 204)
			deleted = append(deleted, l.ID)
		}
		again := shorten(t, owner.Client, aliased("made-again"))
		addClicks(t, w, again, "DE")
		patch(t, owner.Client, shorten(t, owner.Client, aliased("other")).api(), `{"alias":"renamed-to"}`)
		clicksAfter := func(wait time.Duration) [3]int64 {
			w.pass(wait)
			w.runJob(t, "release_keys")
			w.runJob(t, "release")
			totals, err := w.stores.Analytics.Totals(t.Context(), append(deleted, again.ID))
			stack.Must(t, err)
			return [3]int64(totals)
		}
		equal(t, "the clicks after 89 days", clicksAfter(89*day), [3]int64{1, 1, 1})
		equal(t, "the clicks after 91 days", clicksAfter(2*day), [3]int64{0, 0, 1})
	})
}

func TestAnAdministratorRetriesAJobThatGaveUp(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		admin, owner := w.signUp(t, w.setupTicket(t)), w.signUp(t, "")
		team := create(t, owner.Client, "/api/v1/workspaces", `{"name":"Team"}`).ID
		stack.Must(t, w.stores.Jobs.Insert(t.Context(), store.Job{
			ID: "j1", Kind: "erase_workspace", Payload: json.RawMessage(`{"workspace":"` + team + `"}`), LastError: "the disk is full",
		}))
		w.runJob(t, "erase_workspace")
		contains(t, owner.Get(t, "/api/v1/workspaces").Body, team)
		contains(t, admin.Get(t, "/api/v1/admin/jobs").Body, "the disk is full")

		admin.Post(t, "/api/v1/admin/jobs/j1/retry", "").Expect(t, 204)
		equal(t, "the jobs listed", len(read[list](t, admin.Client, "/api/v1/admin/jobs").Items), 0)
		w.runJob(t, "erase_workspace")
		equal(t, "the owner's workspaces", len(read[list](t, owner.Client, "/api/v1/workspaces").Items), 1)
		refused(t, admin.Post(t, "/api/v1/admin/jobs/j1/retry", ""), fault.NotFound, "")
	})
}
