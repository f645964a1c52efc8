package api_test

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"waypost/control/internal/config"
	"waypost/e2e/receiver"
	"waypost/e2e/stack"
	"waypost/shared/click"
	"waypost/shared/fault"
	"waypost/shared/secret"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

func toLoopback(s *config.Settings) {
	s.WebhookNetworks = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}
}

type webhook struct {
	Status, Secret string
	GivenUp        int `json:"given_up"`
}

type deliveries struct {
	Items []struct {
		ID, Type, Error string
		Attempt, Status int
		Delivered       bool
	}
}

// deliver moves the clock, and runs the jobs of webhooks once.
func (w *world) deliver(t *testing.T, after time.Duration) {
	t.Helper()
	w.pass(after)
	for _, name := range []string{"announce_poll_deadline", "collect_webhook_clicks", "find_webhook_messages", "send_webhook"} {
		w.runJob(t, name)
	}
}

// addClicks stores n clicks as an edge would.
func (w *world) addClicks(t *testing.T, workspace, link string, at time.Time, n int) {
	t.Helper()
	one := click.Click{UnixMilli: at.UnixMilli(), Workspace: workspace, Link: link, Visitor: 987654321987, Country: "DE"}
	stack.Must(t, w.stores.Analytics.Add(t.Context(), click.Batch{ID: secret.NewID(), Clicks: slices.Repeat([]click.Click{one}, n)}))
}

func stored[T any](t *testing.T, table store.Table[T], where store.Where) int {
	t.Helper()
	all, err := table.All(t.Context(), where)
	stack.Must(t, err)
	return len(all)
}

// TestWebhooks takes the stories in turn on one installation, since each moves its clock.
func TestWebhooks(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		for name, story := range map[string]func(*testing.T, *world, person){
			"every change to a link raises its event":                 linksRaiseEvents,
			"a poll closes once, by hand or by its deadline":          pollsRaiseEvents,
			"each click arrives once, however late it is shipped":     clicksArriveOnce,
			"a receiver refuses, hangs and comes back":                receiverComesBack,
			"a receiver that stays dead is stopped and leaves little": receiverStaysDead,
			"owners manage them, and no secret is kept in the open":   ownersManageWebhooks,
		} {
			t.Run(name, func(t *testing.T) {
				owner := w.signUp(t, "")
				story(t, w, owner)
				stack.Must(t, w.app.Workspaces.StartErasure(t.Context(), owner.Workspace))
				all := store.Where{}
				equal(t, "what is left of an erased workspace's webhooks", stored(t, w.stores.Webhooks, all)+stored(t, w.stores.WebhookStates, all)+stored(t, w.stores.WebhookMessages, all), 0)
			})
		}
	}, toLoopback)
}

func linksRaiseEvents(t *testing.T, w *world, owner person) {
	all, some := receiver.Subscribe(t, owner.Client, "link.created", "link.updated", "link.deleted"), receiver.Subscribe(t, owner.Client, "link.deleted")
	l := shorten(t, owner.Client, `{"url":"https://example.com/?a=1&b=2","password":"sesame"}`)
	patch(t, owner.Client, l.api(), `{"title":"Edited","alias":"renamed"}`)
	owner.Post(t, "/api/v1/links/bulk", `{"items":[{"url":"example.com"},{"url":"example.org"},{"url":"example.org","alias":"renamed"}]}`).Expect(t, 200)
	owner.Do(t, "PATCH", "/api/v1/links/bulk", `{"items":[{"id":"`+l.ID+`","title":"Again"}]}`).Expect(t, 200)
	owner.Do(t, "DELETE", l.api(), "").Expect(t, 204)
	loose := shorten(t, w.stranger, aliased(""))
	owner.Post(t, loose.api()+"/claim", `{"manage_token":"`+loose.ManageToken+`"}`).Expect(t, 200)
	team := create(t, owner.Client, "/api/v1/workspaces", `{"name":"Team"}`)
	owner.Post(t, loose.api()+"/move", `{"workspace":"`+team.ID+`"}`).Expect(t, 200)
	patch(t, owner.Client, loose.api(), `{"title":"Elsewhere"}`)
	owner.Post(t, loose.api()+"/move", `{"workspace":"`+owner.Workspace+`"}`).Expect(t, 200)
	owner.Post(t, "/api/v1/imports", `[{"url":"https://example.com/imported"}]`).Expect(t, 200)

	w.deliver(t, 0)
	stack.Must(t, errors.Join(all.Has(map[string]int{"link.created": 5, "link.updated": 2, "link.deleted": 2}), some.Has(map[string]int{"link.deleted": 2})))
	deleted := some.Taken()[slices.IndexFunc(some.Taken(), func(e receiver.Event) bool { return e.Data.ID == l.ID })].Body
	contains(t, deleted, `"short_url":"https://go.example.net/renamed","url":"https://example.com/?a=1&b=2","title":"Again"`)
	equal(t, "whether a password's hash is sent", strings.Contains(deleted, "password_hash"), false)
}

func pollsRaiseEvents(t *testing.T, w *world, owner person) {
	in := func(d time.Duration) string { return `"closes_at":"` + w.app.Now().Add(d).Format(time.RFC3339) + `"` }
	poll := func(closes time.Duration) string {
		return "/api/v1/polls/" + create(t, owner.Client, "/api/v1/polls", `{"title":"Lunch?","options":["a","b"],`+in(closes)+`}`).ID
	}
	older := poll(time.Hour)
	r := receiver.Subscribe(t, owner.Client, "poll.created", "poll.closed")
	byHand, postponed, reopened := poll(time.Hour), poll(time.Hour), poll(time.Hour)
	for _, path := range []string{byHand + "/close", byHand + "/close", reopened + "/close", reopened + "/reopen"} {
		owner.Post(t, path, "").Expect(t, 200)
	}
	patch(t, owner.Client, postponed, `{`+in(3*day)+`}`)
	for _, step := range []struct {
		after  time.Duration
		closed int
	}{{0, 2}, {time.Hour, 4}, {2 * day, 4}, {day, 5}} {
		w.deliver(t, step.after)
		stack.Must(t, r.Has(map[string]int{"poll.created": 3, "poll.closed": step.closed}))
	}
	owner.Post(t, older+"/close", "").Expect(t, 200)
	w.deliver(t, 0)
	stack.Must(t, r.Has(map[string]int{"poll.created": 3, "poll.closed": 5}))
	equal(t, "the deadlines that wait", stored(t, w.stores.Jobs, store.JobsOfKind("announce_poll_deadline")), 0)
}

func clicksArriveOnce(t *testing.T, w *world, owner person) {
	w.addClicks(t, owner.Workspace, "before", time.Now().Add(-time.Second), 1)
	r := receiver.Subscribe(t, owner.Client, "link.clicked")
	early := time.Now()
	w.addClicks(t, owner.Workspace, "a", early.Add(time.Hour), 600)
	w.addClicks(t, "another workspace", "b", early, 1)
	for _, after := range []time.Duration{0, time.Hour, time.Hour} {
		w.deliver(t, after)
		stack.Must(t, r.Has(map[string]int{"link.clicked": 600}))
	}
	first := r.Taken()[0].Body
	contains(t, first, `"country":"DE"`)
	if len(r.Taken()) != 3 || strings.Contains(first, "987654321987") || strings.Contains(first, "visitor") {
		t.Errorf("%d messages, the first of which is %.400s", len(r.Taken()), first)
	}

	r.Answer(503)
	w.addClicks(t, owner.Workspace, "late", early, 2)
	w.deliver(t, 0)
	w.addClicks(t, owner.Workspace, "later", early, 3)
	w.deliver(t, time.Minute)
	equal(t, "the messages made for a receiver that is behind", stored(t, w.stores.WebhookMessages, store.Where{}), 1)
	r.Answer(200)
	w.deliver(t, time.Minute)
	w.deliver(t, 0)
	stack.Must(t, r.Has(map[string]int{"link.clicked": 605}))
}

func receiverComesBack(t *testing.T, w *world, owner person) {
	flaky, steady := receiver.Subscribe(t, owner.Client, "link.created"), receiver.Subscribe(t, owner.Client, "link.created")
	flaky.Answer(500)
	shorten(t, owner.Client, aliased(""))
	w.deliver(t, time.Hour) // as after an outage of control
	equal(t, "the status", read[webhook](t, owner.Client, flaky.API).Status, "failing")

	flaky.Answer(receiver.Hang)
	w.pass(5 * time.Second)
	w.runJob(t, "find_webhook_messages")
	var sending sync.WaitGroup
	defer sending.Wait()
	sending.Go(func() { _ = w.app.Jobs.RunOnce(t.Context(), "send_webhook") })
	stack.Eventually(t, func() error {
		if requests, _ := flaky.Seen(); requests < 2 {
			return errors.New("there was no retry")
		}
		return nil
	})
	shorten(t, owner.Client, aliased(""))
	stack.Eventually(t, func() error {
		w.runJob(t, "find_webhook_messages")
		return steady.Has(map[string]int{"link.created": 2})
	})
	equal(t, "the attempts that have ended meanwhile", len(read[deliveries](t, owner.Client, flaky.API+"/deliveries").Items), 1)

	flaky.Answer(200)
	sending.Wait()
	w.deliver(t, 10*time.Second)
	stack.Must(t, flaky.Has(map[string]int{"link.created": 2}))
	log := read[deliveries](t, owner.Client, flaky.API+"/deliveries").Items
	if len(log) != 4 || !log[0].Delivered || log[2].ID != log[3].ID || log[2].Attempt != 2 || log[3].Status != 500 {
		t.Fatalf("the attempts are %+v", log)
	}
	contains(t, log[2].Error, "closed the connection")
	equal(t, "the webhook", read[webhook](t, owner.Client, flaky.API), webhook{Status: "active"})
}

func receiverStaysDead(t *testing.T, w *world, owner person) {
	r := receiver.Subscribe(t, owner.Client, "link.created")
	r.Answer(404)
	shorten(t, owner.Client, aliased(""))
	for _, step := range []struct {
		after   time.Duration
		givenUp int
	}{{0, 0}, {23 * time.Hour, 0}, {time.Hour, 1}} {
		w.deliver(t, step.after)
		equal(t, "the webhook", read[webhook](t, owner.Client, r.API), webhook{Status: "failing", GivenUp: step.givenUp})
	}
	owner.Post(t, "/api/v1/links/bulk", `{"items":[`+strings.Repeat(`{"url":"example.com"},`, 119)+`{"url":"example.com"}]}`).Expect(t, 200)
	for range 14 {
		w.deliver(t, time.Hour)
	}
	requests, _ := r.Seen()
	equal(t, "the requests, at one round after each pause", requests, 3+14*8)
	equal(t, "the attempts kept", len(read[deliveries](t, owner.Client, r.API+"/deliveries").Items), 100)

	w.deliver(t, 35*time.Hour)
	shorten(t, owner.Client, aliased(""))
	equal(t, "the webhook", read[webhook](t, owner.Client, r.API), webhook{Status: "stopped", GivenUp: 121})
	equal(t, "the messages and failed jobs", stored(t, w.stores.WebhookMessages, store.Where{})+stored(t, w.stores.Jobs, store.FailedJobs()), 0)

	r.Answer(200)
	equal(t, "the status", patch(t, owner.Client, r.API, `{"disabled":false}`).Status, "active")
	shorten(t, owner.Client, aliased(""))
	w.deliver(t, 0)
	stack.Must(t, r.Has(map[string]int{"link.created": 1}))
}

func ownersManageWebhooks(t *testing.T, w *world, owner person) {
	for body, field := range map[string]string{
		`{"events":["link.created"]}`:                                   "url",
		`{"url":"ftp://example.com/","events":["link.created"]}`:        "url",
		`{"url":"https://example.com:99999/","events":["poll.closed"]}`: "url",
		`{"url":"http://10.0.0.1/","events":["link.created"]}`:          "url",
		`{"url":"http://127.0.0.1/"}`:                                   "events",
		`{"url":"http://127.0.0.1/","events":["link.liked"]}`:           "events",
	} {
		refused(t, owner.Post(t, "/api/v1/webhooks", body), fault.InvalidRequest, field)
	}
	r := receiver.Subscribe(t, owner.Client, "link.created")
	contains(t, owner.Post(t, r.API+"/test", "").Expect(t, 200).Body, `"delivered":true`)
	stack.Must(t, r.Has(map[string]int{"webhook.test": 1}))
	r.Answer(401)
	contains(t, owner.Post(t, r.API+"/test", "").Expect(t, 200).Body, "answered 401 Unauthorized")
	patch(t, owner.Client, r.API, fmt.Sprintf(`{"url":%q}`, r.URL+"-2"))
	equal(t, "whether the list has a secret", strings.Contains(owner.Get(t, "/api/v1/webhooks").Expect(t, 200).Body, "secret"), false)

	shorten(t, owner.Client, aliased(""))
	owner.Do(t, "DELETE", r.API, "").Expect(t, 204)
	w.deliver(t, 0)
	equal(t, "what is left", stored(t, w.stores.WebhookStates, store.Where{})+stored(t, w.stores.WebhookMessages, store.Where{}), 0)
	log := owner.Get(t, "/api/v1/audit").Expect(t, 200).Body
	for _, action := range []string{"webhook.created", "webhook.updated", "webhook.deleted"} {
		contains(t, log, action)
	}
	equal(t, "whether the audit log has the URL's path or query", strings.Contains(log, "private-"), false)
}

// watchedAnalytics calls during while clicks are being taken, which is when a crash would leave the position half moved.
type watchedAnalytics struct {
	store.Analytics
	during func() error
}

func (a watchedAnalytics) Arrived(ctx context.Context, feed click.Feed, numbers []int64) ([]click.Click, error) {
	clicks, err := a.Analytics.Arrived(ctx, feed, numbers)
	return clicks, errors.Join(err, a.during())
}

func TestClicksThatWereBeingTakenAtACrashKeepTheirIDs(t *testing.T) {
	t.Parallel()
	stores := storetest.Standalone(t)
	var taking store.WebhookState
	stores.Analytics = watchedAnalytics{stores.Analytics, func() error {
		states, err := stores.WebhookStates.All(t.Context(), store.Where{})
		taking = states[0]
		return err
	}}
	w := newWorld(t, stores, toLoopback)
	owner := w.signUp(t, "")
	r := receiver.Subscribe(t, owner.Client, "link.clicked")
	w.addClicks(t, owner.Workspace, "a", time.Now(), 300)
	w.deliver(t, 0)

	_, err := stores.WebhookStates.Update(t.Context(), taking.Webhook, func(state *store.WebhookState) error { *state = taking; return nil })
	stack.Must(t, err)
	w.addClicks(t, owner.Workspace, "b", time.Now(), 1)
	w.deliver(t, time.Minute)
	w.deliver(t, 0)
	stack.Must(t, r.Has(map[string]int{"link.clicked": 301}))
	requests, ids := r.Seen()
	equal(t, "the requests and their ids", [2]int{requests, ids}, [2]int{5, 3})
}
