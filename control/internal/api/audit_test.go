package api_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"waypost/control/internal/config"
	"waypost/e2e/stack"
	"waypost/shared/fault"
	"waypost/shared/store"
)

type auditPage struct {
	Items      []store.AuditEntry
	NextCursor string `json:"next_cursor"`
}

// auditLines returns a whole log, oldest first, reading it in small pages.
func auditLines(t *testing.T, c stack.Client, path string) (lines []string) {
	t.Helper()
	for cursor := ""; ; {
		page := read[auditPage](t, c, path+"limit=3&cursor="+cursor)
		for _, e := range page.Items {
			line := strings.Join(strings.Fields(fmt.Sprint(e.Actor.Type, " ", e.Actor.Name, " ", e.Actor.Key, " ", e.Action)), " ")
			for _, c := range e.Changes {
				if !strings.HasSuffix(c.Field, "_at") {
					line += fmt.Sprintf(" %s:%s>%s", c.Field, c.Before, c.After)
				}
			}
			if e.Unconfirmed || e.At.IsZero() {
				line += " unconfirmed"
			}
			lines = slices.Insert(lines, 0, line)
		}
		if cursor = page.NextCursor; cursor == "" {
			return lines
		}
	}
}

func expectLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	equal(t, "the log", "\n"+strings.Join(got, "\n"), "\n"+strings.Join(want, "\n"))
}

func TestTheAuditLogSaysWhoChangedWhat(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		owner, admin := w.signUp(t, ""), w.admin(t)
		editor := w.member(t, owner, owner.Workspace, "editor")
		key := apiKey(t, editor, owner.Workspace, "write")
		l := shorten(t, key, `{"url":"https://example.com/a","alias":"docs"}`)
		contains(t, owner.Get(t, l.api()).Body, `"created_by":"`+editor.ID+`"`)
		patch(t, owner.Client, l.api(), `{"url":"https://example.com/b","password":"open sesame","max_visits":3}`)
		patch(t, owner.Client, l.api(), `{"url":"https://example.com/b"}`)
		refused(t, owner.Do(t, "PATCH", l.api(), `{"alias":"api"}`), fault.InvalidRequest, "alias")
		patch(t, editor.Client, l.api(), `{"alias":"manual","password":"another secret"}`)
		patch(t, admin.Client, l.api(), `{"blocked":true}`)
		history := []string{
			`user person3@example.org test link.created url:>"https://example.com/a" key:>"docs"`,
			`user person1@example.org link.updated url:"https://example.com/a">"https://example.com/b" password:>true max_visits:>3`,
			`user person3@example.org link.updated key:"docs">"manual" password:true>true`,
			`user person2@example.org link.updated blocked:>true`,
		}
		expectLines(t, auditLines(t, key, l.api()+"/history?"), history...)

		refused(t, owner.Do(t, "DELETE", "/api/v1/members/"+owner.ID, ""), fault.Conflict, "")
		owner.Post(t, "/api/v1/imports", "url\nhttps://example.com/1\nhttps://example.com/2\n").Expect(t, 200)
		editor.Do(t, "DELETE", "/api/v1/me", `{"password":"`+password+`"}`).Expect(t, 204)
		for i := range history {
			history[i] = strings.Replace(history[i], " "+editor.Email, "", 1)
		}
		expectLines(t, auditLines(t, owner.Client, "/api/v1/audit?"), slices.Concat([]string{
			`user person1@example.org invitation.created role:>"editor"`,
			`user member.joined role:>"editor"`,
			`user api_key.created scopes:>["write"]`,
		}, history, []string{`user person1@example.org links.imported created:>2`, `user member.removed role:"editor">`})...)
		administration := auditLines(t, admin.Client, "/api/v1/admin/audit?")
		for _, line := range []string{"user person2@example.org user.created admin:>true password:>true", history[3], "user user.deleted"} {
			if !slices.Contains(administration, line) {
				t.Errorf("the administration's log lacks %q: %q", line, administration)
			}
		}
	})
}

func TestConcurrentEditsLeaveAnUnbrokenHistory(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		owner := w.signUp(t, "")
		l := shorten(t, owner.Client, `{"url":"https://example.com/"}`)
		const edits = 8
		var editors sync.WaitGroup
		for i := range edits {
			editors.Go(func() {
				if r, err := owner.Try(t.Context(), "PATCH", l.api(), fmt.Sprintf(`{"title":"%d"}`, i)); err != nil || r.Status != 200 {
					t.Errorf("edit %d: status %d, error %v", i, r.Status, err)
				}
			})
		}
		editors.Wait()
		entries, title := read[auditPage](t, owner.Client, l.api()+"/history").Items, `"`+read[thing](t, owner.Client, l.api()).Title+`"`
		if len(entries) != edits+1 {
			t.Fatalf("%d entries for %d edits", len(entries), edits)
		}
		for _, e := range entries[:edits] {
			equal(t, "the title after an edit", string(e.Changes[0].After), title)
			title = string(e.Changes[0].Before)
		}
		equal(t, "the first title", title, "")
	})
}

func TestAuditEntriesEndWithTheirWorkspaceOrTheirRetention(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		owner := w.signUp(t, "")
		team := create(t, owner.Client, "/api/v1/workspaces", `{"name":"Team"}`)
		create(t, owner.Client, "/api/v1/links?workspace="+team.ID, aliased("team"))
		owner.Do(t, "DELETE", "/api/v1/workspaces/"+team.ID, "").Expect(t, 204)
		left, err := w.stores.Audit.All(t.Context(), store.Where{By: store.ByWorkspace, Value: team.ID})
		stack.Must(t, err)
		equal(t, "entries of a deleted workspace", len(left), 0)

		shorten(t, owner.Client, aliased("old"))
		w.pass(2 * day)
		shorten(t, owner.Client, aliased("new"))
		w.runJob(t, "expire_audit_entries")
		expectLines(t, auditLines(t, owner.Client, "/api/v1/audit?"), `user person1@example.org link.created url:>"https://example.com/" key:>"new"`)
	}, func(s *config.Settings) { s.AuditRetention = day })
}

func TestAWorkspacesKeyAndLinksOutliveALeaver(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		leaver, successor, admin := w.signUp(t, ""), w.signUp(t, ""), w.admin(t)
		const shared = `{"name":"deploy","scopes":["write"],"owner":"workspace"}`
		editor := w.member(t, leaver, leaver.Workspace, "editor")
		refused(t, editor.Post(t, "/api/v1/keys?workspace="+leaver.Workspace, shared), fault.Forbidden, "")
		made, own := create(t, leaver.Client, "/api/v1/keys", shared), apiKey(t, leaver, leaver.Workspace, "write")
		key, l := leaver.As(made.Key), shorten(t, own, aliased("kept"))
		refused(t, editor.Do(t, "DELETE", "/api/v1/keys/"+made.ID, ""), fault.Forbidden, "")

		handOver := func(email string) stack.Response {
			return admin.Post(t, "/api/v1/admin/workspaces/"+leaver.Workspace+"/handover", `{"email":"`+email+`"}`)
		}
		refused(t, handOver(leaver.Email), fault.InvalidRequest, "email")
		refused(t, handOver("nobody@example.org"), fault.InvalidRequest, "email")
		patch(t, admin.Client, "/api/v1/admin/users/"+leaver.ID, `{"content_blocked":true}`)
		key.Get(t, l.api()).Expect(t, 401)
		refused(t, handOver(successor.Email), fault.Conflict, "")
		patch(t, admin.Client, "/api/v1/admin/users/"+leaver.ID, `{"content_blocked":false}`)
		// A handover that was cut short has removed the membership, and left the workspace as the leaver's own.
		stack.Must(t, w.app.Workspaces.Leave(t.Context(), leaver.Workspace, leaver.ID))
		handOver(successor.Email).Expect(t, 204)
		handOver(successor.Email).Expect(t, 204)
		leaver.Get(t, l.api()).Expect(t, 404)
		own.Get(t, l.api()).Expect(t, 401)
		equal(t, "links in the leaver's new workspace", len(read[list](t, leaver.Client, "/api/v1/links").Items), 0)
		leaver.Do(t, "DELETE", "/api/v1/me", `{"password":"`+password+`"}`).Expect(t, 204)

		patch(t, key, l.api(), `{"title":"Still ours"}`)
		contains(t, key.Post(t, "/api/v1/links", aliased("")).Expect(t, 201).Body, `"created_by":"`+made.ID+`"`)
		key.Get(t, "/api/v1/me").Expect(t, 200)
		refused(t, key.Get(t, "/api/v1/members"), fault.Forbidden, "")
		handedOver := fmt.Sprintf(`user %s workspace.handed_over from:>%q to:>%q`, admin.Email, leaver.ID, successor.Email)
		log := strings.Join(auditLines(t, successor.Client, "/api/v1/audit?workspace="+leaver.Workspace+"&"), "\n")
		contains(t, log, handedOver)
		contains(t, log, `workspace_key deploy link.updated title:>"Still ours"`)
		contains(t, strings.Join(auditLines(t, admin.Client, "/api/v1/admin/audit?"), "\n"), handedOver)

		successor.Do(t, "DELETE", "/api/v1/workspaces/"+leaver.Workspace, "").Expect(t, 204)
		key.Get(t, "/api/v1/me").Expect(t, 401)
	})
}
