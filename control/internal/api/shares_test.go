package api_test

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/shares"
	"waypost/e2e/stack"
	"waypost/shared/click"
	"waypost/shared/fault"
	"waypost/shared/store"
)

func (w *world) openShare(t *testing.T, made thing) (shares.Share, error) {
	t.Helper()
	return w.app.Shares.Open(t.Context(), access.Actor{}, strings.TrimPrefix(made.URL, "https://go.example.net/_/shared/"))
}

func (w *world) expectShare(t *testing.T, what string, made thing, want fault.Code) {
	t.Helper()
	if _, err := w.openShare(t, made); want == "" && err != nil || want != "" && !fault.Is(err, want) {
		t.Errorf("%s opens with the error %v, want %q", what, err, want)
	}
}

func TestNoParameterReachesBeyondAShare(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		owner := w.signUp(t, "")
		one := shorten(t, owner.Client, `{"url":"example.com/?utm_source=mail","tags":["spring","secret"]}`)
		two := shorten(t, owner.Client, `{"url":"example.com","tags":["spring"]}`)
		hidden := shorten(t, owner.Client, `{"url":"example.com/?utm_source=mail","tags":["secret"]}`)
		batch := click.Batch{ID: "shares"}
		for id, clicks := range map[string]int{one.ID: 1, two.ID: 2, hidden.ID: 4} {
			for range clicks {
				c := click.Click{UnixMilli: time.Now().Add(-time.Hour).UnixMilli(), Workspace: owner.Workspace, Link: id}
				for _, d := range click.VisitorDimensions() {
					*d.Field()(&c) = click.Unknown
				}
				batch.Clicks = append(batch.Clicks, c)
			}
		}
		stack.Must(t, w.stores.Analytics.Add(t.Context(), batch))
		ofTag, err := w.openShare(t, create(t, owner.Client, "/api/v1/shares", `{"tag":"spring"}`))
		stack.Must(t, err)
		ofLink, err := w.openShare(t, create(t, owner.Client, "/api/v1/shares", `{"link":"`+two.ID+`"}`))
		stack.Must(t, err)

		for query, want := range map[string][2]int64{
			"": {3, 2}, "tag=secret": {3, 2}, "tag=&tag=secret": {3, 2}, "utm_source=mail": {3, 2}, "domain=other.example": {3, 2},
			"group=tag": {3, 2}, "group=link&group=tag": {3, 2}, "group=utm_source&compare=previous": {3, 2}, "country=DE": {0, 0},
			"link=" + one.ID: {1, 2}, "link=" + hidden.ID: {0, 2}, "group=link&link=" + one.ID + "," + hidden.ID: {1, 2},
		} {
			values, _ := url.ParseQuery(query)
			for i, share := range []shares.Share{ofTag, ofLink} {
				got, err := w.app.Shares.Stats(t.Context(), share, values)
				stack.Must(t, err)
				if got.Clicks != want[i] || got.ShortURLs[hidden.ID] != "" {
					t.Errorf("%q on share %d counts %d clicks, want %d, and names %v", query, i, got.Clicks, want[i], got.ShortURLs)
				}
				for _, group := range got.Groups {
					if group.Name != one.ID && group.Name != two.ID {
						t.Errorf("%q on share %d tells of %q", query, i, group.Name)
					}
				}
			}
		}
	})
}

func TestAShareEndsWithWhatItShows(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		owner := w.signUp(t, "")
		share := func(body string) thing { return create(t, owner.Client, "/api/v1/shares", body) }
		tagged := func(tag string) thing { return shorten(t, owner.Client, `{"url":"example.com","tags":["`+tag+`"]}`) }
		moved, deleted := tagged("a"), tagged("a")
		for _, tag := range []string{"kept", "renamed", "merged", "removed"} {
			tagged(tag)
		}
		for body, field := range map[string]string{
			`{}`: "tag", `{"tag":"none"}`: "tag", `{"tag":"a","link":"` + moved.ID + `"}`: "tag",
			`{"tag":"a","expires_at":"2001-01-01T00:00:00Z"}`: "expires_at", `{"tag":"a","name":"` + strings.Repeat("n", 101) + `"}`: "name",
		} {
			refused(t, owner.Post(t, "/api/v1/shares", body), fault.InvalidRequest, field)
		}
		ending := map[string]thing{
			"a moved link's": share(`{"link":"` + moved.ID + `"}`), "a deleted link's": share(`{"link":"` + deleted.ID + `"}`),
			"a merged tag's": share(`{"tag":"merged"}`), "a removed tag's": share(`{"tag":"removed"}`), "a revoked one": share(`{"tag":"kept"}`),
		}
		renamed, brief := share(`{"tag":"renamed"}`), share(`{"tag":"kept","expires_in":"10m"}`)
		for what, made := range ending {
			w.expectShare(t, what, made, "")
		}

		team := create(t, owner.Client, "/api/v1/workspaces", `{"name":"Team"}`)
		owner.Post(t, moved.api()+"/move", `{"workspace":"`+team.ID+`"}`).Expect(t, 200)
		owner.Do(t, "DELETE", deleted.api(), "").Expect(t, 204)
		patch(t, owner.Client, "/api/v1/tags/merged", `{"name":"kept"}`)
		patch(t, owner.Client, "/api/v1/tags/renamed", `{"name":"new"}`)
		owner.Do(t, "DELETE", "/api/v1/tags/removed", "").Expect(t, 204)
		owner.Do(t, "DELETE", "/api/v1/shares/"+ending["a revoked one"].ID, "").Expect(t, 204)
		for what, made := range ending {
			w.expectShare(t, what, made, fault.NotFound)
		}
		if followed, err := w.openShare(t, renamed); err != nil || followed.Tag != "new" {
			t.Errorf("the renamed tag's share has the tag %q (%v)", followed.Tag, err)
		}

		inTeam := share(`{"link":"` + moved.ID + `"}`)
		w.expectShare(t, "a share in the link's new workspace", inTeam, "")
		owner.Do(t, "DELETE", "/api/v1/workspaces/"+team.ID, "").Expect(t, 204)
		stack.Eventually(t, func() error {
			if _, err := w.stores.Shares.Get(t.Context(), inTeam.ID); !errors.Is(err, store.ErrNotFound) {
				return fmt.Errorf("a deleted workspace keeps its share: %w", err)
			}
			return nil
		})

		w.expectShare(t, "a share before its expiry", brief, "")
		w.pass(11 * time.Minute)
		w.expectShare(t, "an expired share", brief, fault.Gone)
		statuses := map[string]int{}
		for _, listed := range read[list](t, owner.Client, "/api/v1/shares").Items {
			statuses[listed.Status+listed.URL]++
		}
		equal(t, "the list", fmt.Sprint(statuses), "map[active:1 expired:1 link_gone:2]")
		w.pass(31 * day)
		w.runJob(t, "expire_shares")
		w.expectShare(t, "a share that expired long ago", brief, fault.NotFound)
		w.expectShare(t, "a share without an expiry", renamed, "")
	})
}

func TestABlockedAccountsSharesAreClosedUntilItIsUnblocked(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		admin, owner := w.admin(t), w.signUp(t, "")
		l := shorten(t, owner.Client, `{"url":"example.com","tags":["spring"]}`)
		ofTag := create(t, owner.Client, "/api/v1/shares", `{"tag":"spring"}`)
		ofLink := create(t, owner.Client, "/api/v1/shares", `{"link":"`+l.ID+`"}`)
		patch(t, admin.Client, owner.account(), `{"content_blocked":true}`)
		w.expectShare(t, "a blocked tag's share", ofTag, fault.NotFound)
		w.expectShare(t, "a blocked link's share", ofLink, fault.NotFound)
		patch(t, admin.Client, owner.account(), `{"content_blocked":false}`)
		w.expectShare(t, "an unblocked tag's share", ofTag, "")
		w.expectShare(t, "an unblocked link's share", ofLink, "")
	})
}
