package api_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"waypost/e2e/stack"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

func moveTo(t *testing.T, mover person, l thing, workspace string) stack.Response {
	t.Helper()
	return mover.Post(t, l.api()+"/move", `{"workspace":"`+workspace+`"}`)
}

// clicksOf returns a link's total, the clicks in its statistics, and those in each workspace's.
func clicksOf(t *testing.T, reader person, l thing, workspaces ...string) string {
	t.Helper()
	counts := []int64{read[thing](t, reader.Client, l.api()).Clicks, read[thing](t, reader.Client, l.api()+"/stats").Clicks}
	for _, workspace := range workspaces {
		counts = append(counts, read[thing](t, reader.Client, "/api/v1/stats?workspace="+workspace).Clicks)
	}
	return fmt.Sprint(counts)
}

// cutLinks fails every write to a link, and every read after one, as if control had died there.
type cutLinks struct {
	store.Links
	armed, cut *atomic.Bool
}

func (c cutLinks) Replace(ctx context.Context, was, next link.Link) error {
	if c.cut.Store(c.armed.Load()); c.cut.Load() {
		return fault.Away(errors.New("cut off"))
	}
	return c.Links.Replace(ctx, was, next)
}

func (c cutLinks) Get(ctx context.Context, id string) (link.Link, error) {
	if c.cut.Load() && c.armed.Load() {
		return link.Link{}, fault.Away(errors.New("cut off"))
	}
	return c.Links.Get(ctx, id)
}

func TestMovingALink(t *testing.T) {
	t.Parallel()
	storetest.BothSetups(t, func(t *testing.T, stores store.Stores) {
		links := cutLinks{stores.Links, new(atomic.Bool), new(atomic.Bool)}
		stores.Links = links
		w := newWorld(t, stores)
		admin, owner := w.admin(t), w.signUp(t, "")
		home, now := owner.Workspace, time.Now()
		team := func() string { return create(t, owner.Client, "/api/v1/workspaces", `{"name":"Team"}`).ID }

		t.Run("its clicks follow it, and outlast the workspaces that it has left", func(t *testing.T) {
			l, first, second := shorten(t, w.stranger, aliased("")), team(), team()
			w.addClicks(t, "", l.ID, now, 1)
			owner.Post(t, l.api()+"/claim?workspace="+first, `{"manage_token":"`+l.ManageToken+`"}`).Expect(t, 200)
			w.addClicks(t, first, l.ID, now, 2)
			for range 2 {
				equal(t, "the workspace", stack.Decode[thing](t, moveTo(t, owner, l, second).Expect(t, 200)).Workspace, second)
			}
			w.addClicks(t, first, l.ID, now, 4)
			equal(t, "the clicks", clicksOf(t, owner, l, first, second), "[7 7 0 7]")
			for _, workspace := range []string{first, second} {
				equal(t, "the moves in a log", strings.Count(owner.Get(t, "/api/v1/audit?workspace="+workspace).Expect(t, 200).Body, "link.moved"), 1)
			}

			third := team()
			moveTo(t, owner, l, third).Expect(t, 200)
			owner.Do(t, "DELETE", "/api/v1/workspaces/"+first, "").Expect(t, 204)
			w.pass(time.Minute)
			w.runJob(t, "move_link")
			equal(t, "the clicks", clicksOf(t, owner, l, second, third), "[7 7 0 7]")
		})

		t.Run("a move that is cut short leaves the clicks with the link", func(t *testing.T) {
			from, to := team(), team()
			l := create(t, owner.Client, "/api/v1/links?workspace="+from, aliased(""))
			w.addClicks(t, from, l.ID, now, 3)
			links.armed.Store(true)
			moveTo(t, owner, l, to).Expect(t, 503)
			links.armed.Store(false)
			w.pass(time.Minute)
			w.runJob(t, "move_link")
			equal(t, "the clicks", clicksOf(t, owner, l, from, to), "[3 3 3 0]")
		})

		t.Run("it needs rights and the domain, and escapes no block", func(t *testing.T) {
			l, to := shorten(t, owner.Client, aliased("")), team()
			refused(t, moveTo(t, owner, l, ""), fault.InvalidRequest, "workspace")
			refused(t, moveTo(t, owner, l, admin.Workspace), fault.NotFound, "")
			stack.Must(t, w.app.Workspaces.Join(t.Context(), account.Ticket{Workspace: admin.Workspace, Role: account.Viewer}, owner.ID))
			refused(t, moveTo(t, owner, l, admin.Workspace), fault.Forbidden, "")

			create(t, admin.Client, "/api/v1/domains", `{"host":"brand.example","workspace":"`+home+`"}`)
			branded := shorten(t, owner.Client, `{"url":"example.com","domain":"brand.example"}`)
			contains(t, refused(t, moveTo(t, owner, branded, to), fault.InvalidRequest, "workspace"), "brand.example")

			patch(t, admin.Client, l.api(), `{"blocked":true}`)
			contains(t, refused(t, moveTo(t, owner, l, to), fault.Forbidden, ""), "blocked this link")
			_, err := w.stores.Users.Update(t.Context(), owner.ID, func(u *account.User) error {
				u.Block = &account.ContentBlock{Workspaces: []string{home}} // recorded, and not yet applied to the links
				return nil
			})
			stack.Must(t, err)
			contains(t, refused(t, moveTo(t, owner, branded, to), fault.Forbidden, ""), "blocked this workspace")
		})
	})
}
