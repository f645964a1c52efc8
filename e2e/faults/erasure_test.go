package faults

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"waypost/deploy/local"
	"waypost/deploy/local/enginetest"
	"waypost/e2e/stack"
	"waypost/shared/click"
	"waypost/shared/setting"
	"waypost/shared/store"
	"waypost/shared/store/sqlite"
	"waypost/shared/store/storetest"
)

// doomed is a workspace that has something of every kind.
type doomed struct {
	ID      string
	clicked stack.Link
	poll    string
}

func (w doomed) path() string { return "/api/v1/workspaces/" + w.ID }

func fillWorkspace(t *testing.T, s *stack.Stack, owner stack.Client) doomed {
	t.Helper()
	w := stack.Decode[doomed](t, owner.Post(t, "/api/v1/workspaces", `{"name": "Doomed"}`))
	post := func(path, body string) stack.Response {
		return owner.Post(t, path+"?workspace="+w.ID, body).Expect(t, http.StatusCreated)
	}
	w.clicked = stack.Decode[stack.Link](t, post("/api/v1/links", `{"url": "https://example.com/"}`))
	w.poll = stack.Decode[struct{ ID string }](t, post("/api/v1/polls", `{"title": "Lunch?", "options": ["a", "b"]}`)).ID
	post("/api/v1/keys", `{"name": "script", "scopes": ["read"]}`)
	owner.Post(t, "/api/v1/links/bulk?workspace="+w.ID, `{"items": [`+strings.Repeat(`{"url": "example.com"},`, 199)+`{"url": "example.com"}]}`).Expect(t, http.StatusOK)
	stack.Must(t, s.Client().Get(t, w.clicked.Path()).Leads(w.clicked.URL))
	owner.AwaitClicks(t, w.clicked, 1)
	return w
}

func (w doomed) erased(t *testing.T, stores store.Stores) error {
	ctx, in := t.Context(), store.Where{By: store.ByWorkspace, Value: w.ID}
	links, linksErr := stores.Links.List(ctx, store.LinkQuery{Workspace: w.ID, Page: store.Page{Limit: 1}})
	members, membersErr := stores.Members.All(ctx, in)
	keys, keysErr := stores.APIKeys.All(ctx, in)
	totals, totalsErr := stores.Analytics.Totals(ctx, []string{w.clicked.ID})
	stats, statsErr := stores.Analytics.Stats(ctx, click.Query{
		Workspace: w.ID, From: time.Now().Add(-time.Hour), To: time.Now().Add(time.Hour), Interval: click.Day, Zone: time.UTC,
	})
	if err := errors.Join(linksErr, membersErr, keysErr, totalsErr, statsErr); err != nil {
		return err
	}
	_, pollErr := stores.Polls.Get(ctx, w.poll)
	_, workspaceErr := stores.Workspaces.Get(ctx, w.ID)
	if len(links)+len(members)+len(keys) > 0 || totals[0]+stats.Clicks > 0 || !errors.Is(pollErr, store.ErrNotFound) || !errors.Is(workspaceErr, store.ErrNotFound) {
		return fmt.Errorf("left: %d links, %d members, %d keys, %d and %d clicks; the poll: %w; the workspace: %w",
			len(links), len(members), len(keys), totals[0], stats.Clicks, pollErr, workspaceErr)
	}
	return nil
}

func TestAnErasureOutlastsAKillAndAnOutageOfAnalytics(t *testing.T) {
	for _, setup := range []stack.Setup{stack.Standalone, stack.Cluster} {
		t.Run(string(setup), func(t *testing.T) {
			options := stack.Options{Setup: setup}
			var analytics *local.Engine
			if setup == stack.Cluster {
				analytics = enginetest.Start(t, local.StartClickHouse)
				options.ClickHouseURL = analytics.URL
			}
			s := stack.Start(t, options)
			owner, stores := s.SignUp(t, "owner@example.com"), storesOf(t, s)
			workspaces := []doomed{fillWorkspace(t, s, owner), fillWorkspace(t, s, owner), fillWorkspace(t, s, owner)}
			if analytics != nil {
				stack.Must(t, analytics.Kill())
			}
			owner.Do(t, http.MethodDelete, workspaces[0].path(), "").Expect(t, http.StatusNoContent)

			// One erasure has a head start, and the other has only just begun.
			var requests sync.WaitGroup
			for _, w := range workspaces[1:] {
				requests.Go(func() { _, _ = owner.Try(t.Context(), http.MethodDelete, w.path(), "") })
				stack.Eventually(t, func() error {
					if keys, err := stores.APIKeys.All(t.Context(), store.Where{By: store.ByWorkspace, Value: w.ID}); err != nil || len(keys) > 0 {
						return errors.Join(err, errors.New("the erasure has not begun"))
					}
					return nil
				})
			}
			stack.Must(t, s.Control.Kill())
			requests.Wait()
			if analytics != nil {
				stack.Must(t, analytics.Start(t.Context()))
			}
			stack.Must(t, s.Control.Start(t.Context()))
			for _, w := range workspaces {
				stack.Eventually(t, func() error { return w.erased(t, stores) })
			}
		})
	}
}

func storesOf(t *testing.T, s *stack.Stack) store.Stores {
	t.Helper()
	if s.Setup == stack.Cluster {
		return storetest.Cluster(t, setting.Engines{MongoURL: s.MongoURL, RedisURL: s.RedisURL, ClickHouseURL: s.ClickHouseURL})
	}
	folder, err := sqlite.Open(t.Context(), s.Control.DataDir)
	stack.Must(t, err)
	t.Cleanup(func() { stack.Must(t, folder.Close()) })
	return folder.Stores
}
