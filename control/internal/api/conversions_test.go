package api_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"waypost/control/internal/config"
	"waypost/e2e/receiver"
	"waypost/e2e/stack"
	"waypost/shared/click"
	"waypost/shared/clickid"
	"waypost/shared/fault"
	"waypost/shared/secret"
	"waypost/shared/splittest"
	"waypost/shared/store"
)

const (
	conversionsPath = "/api/v1/conversions"
	splitLink       = `{"url":"https://example.com/","track_conversions":true,"variants":[{"url":"https://example.com/a"},{"url":"https://example.com/b"}]}`
)

// clickOn returns a person's click on a link, a minute ago.
func (w *world) clickOn(l thing) click.Click {
	return click.Click{UnixMilli: w.app.Now().Add(-time.Minute).UnixMilli(), Workspace: l.Workspace, Link: l.ID, Visitor: 987654321987, Country: "DE", Referrer: "example.org"}
}

func (w *world) idOf(c click.Click) string { return clickid.New(w.app.Secret).Issue(&c) }

func conversion(id, event string, value float64) string {
	return fmt.Sprintf(`{"click_id":%q,"event":%q,"value":%v}`, id, event, value)
}

// TestConversions takes the stories in turn on one installation, since some move its clock.
func TestConversions(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		owner := w.signUp(t, "")
		for name, story := range map[string]func(*testing.T, *world, person){
			"a click has each event once":                conversionsCountOnce,
			"a bad report is refused and counts nothing": conversionsAreChecked,
			"the webhook hears of each once":             conversionsRaiseEvents,
			"a split test is judged and ended":           splitTestIsJudged,
		} {
			t.Run(name, func(t *testing.T) { story(t, w, owner) })
		}
	}, toLoopback, func(s *config.Settings) { s.Secret, s.ClickRetention = "the installation's secret", 90*day })
}

func conversionsCountOnce(t *testing.T, w *world, owner person) {
	l := shorten(t, owner.Client, splitLink)
	id := w.idOf(w.clickOn(l))
	w.addClicks(t, l.Workspace, l.ID, w.app.Now().Add(-time.Minute), 1)
	statuses := atOnce(t, 8, owner.Client, conversionsPath, func(int) string { return conversion(id, "purchase", 49.9) })
	equal(t, "the answers to reports at once", fmt.Sprint(statuses), "map[200:7 201:1]")
	contains(t, owner.Post(t, conversionsPath, conversion(id, " purchase ", 5)).Expect(t, 200).Body, `"event":"purchase","value":49.9,"link":"`+l.ID+`"`)
	owner.Post(t, conversionsPath, fmt.Sprintf(`{"click_id":%q,"event":"signup"}`, id)).Expect(t, 201)
	owner.Post(t, conversionsPath, conversion(w.idOf(w.clickOn(l)), "purchase", 0.1)).Expect(t, 201)

	team := create(t, owner.Client, "/api/v1/workspaces", `{"name":"Team"}`)
	oldKey := apiKey(t, owner, owner.Workspace, "write")
	owner.Post(t, l.api()+"/move", `{"workspace":"`+team.ID+`"}`).Expect(t, 200)
	refused(t, oldKey.Post(t, conversionsPath, conversion(id, "renewal", 1)), fault.NotFound, "click_id")
	apiKey(t, owner, team.ID, "write").Post(t, conversionsPath, conversion(id, "purchase", 1)).Expect(t, 200)
	want := click.Outcome{Conversions: 3, Converted: 2, Value: 50}
	equal(t, "the link's outcome", read[click.Outcome](t, owner.Client, l.api()+"/stats"), want)
	equal(t, "the outcome of its country", read[click.Outcome](t, owner.Client, "/api/v1/stats?country=DE&workspace="+team.ID), want)
}

func conversionsAreChecked(t *testing.T, w *world, owner person) {
	l, deleted := shorten(t, owner.Client, splitLink), shorten(t, owner.Client, splitLink)
	c, old := w.clickOn(l), w.clickOn(l)
	old.UnixMilli -= (91 * day).Milliseconds()
	id := w.idOf(c)
	for body, field := range map[string]string{
		conversion("", "signup", 0): "click_id", conversion(id[:len(id)-4], "signup", 0): "click_id", conversion(id+"\n", "signup", 0): "click_id",
		conversion(clickid.New("another server").Issue(&c), "signup", 0): "click_id", conversion(w.idOf(old), "signup", 0): "click_id",
		conversion(id, " ", 0): "event", conversion(id, strings.Repeat("e", 65), 0): "event", `{"click_id":"` + id + `"}`: "event",
		conversion(id, "signup", -1): "value", conversion(id, "signup", 2e9): "value", `{"click_id":"` + id + `","event":"x","value":"9"}`: "value",
	} {
		refused(t, owner.Post(t, conversionsPath, body), fault.InvalidRequest, field)
	}
	owner.Do(t, "DELETE", deleted.api(), "").Expect(t, 204)
	refused(t, owner.Post(t, conversionsPath, conversion(w.idOf(w.clickOn(deleted)), "signup", 0)), fault.NotFound, "click_id")
	refused(t, w.signUp(t, "").Post(t, conversionsPath, conversion(id, "signup", 0)), fault.NotFound, "click_id")
	equal(t, "the link's outcome", read[click.Outcome](t, owner.Client, l.api()+"/stats"), click.Outcome{})
}

func conversionsRaiseEvents(t *testing.T, w *world, owner person) {
	r, l := receiver.Subscribe(t, owner.Client, "conversion.created", "link.clicked"), shorten(t, owner.Client, splitLink)
	defer owner.Do(t, "DELETE", r.API, "")
	announce := func(after time.Duration, want int) {
		t.Helper()
		w.pass(after)
		w.runJob(t, "announce_conversion")
		w.runJob(t, "find_webhook_messages")
		w.runJob(t, "send_webhook")
		if requests, _ := r.Seen(); requests != want {
			t.Fatalf("%d deliveries, want %d", requests, want)
		}
	}
	c := w.clickOn(l)
	c.QR = true
	id := w.idOf(c)
	owner.Post(t, conversionsPath, conversion(id, "purchase", 49.9)).Expect(t, 201)
	announce(2*time.Second, 1)
	owner.Post(t, conversionsPath, conversion(id, "purchase", 1)).Expect(t, 200)
	announce(2*time.Second, 1)
	body := r.Taken()[0].Body
	contains(t, body, fmt.Sprintf(`"data":{"workspace":%q,"click_id":%q,"link":%q,"event":"purchase","value":49.9,`, owner.Workspace, id, l.ID))
	contains(t, body, `"trigger":"qr"`)
	equal(t, "whether the visitor is sent", strings.Contains(body, "visitor") || strings.Contains(body, "987654321987"), false)

	// Control dies after it has stored the job: once before the conversion is stored, and once while a slow store takes it.
	lost := click.Conversion{ClickID: id, Event: "lost", UnixMilli: w.app.Now().UnixMilli(), Click: c}
	slow := lost
	slow.Event = "slow"
	stack.Must(t, errors.Join(w.app.Webhooks.ExpectConversion(t.Context(), lost), w.app.Webhooks.ExpectConversion(t.Context(), slow)))
	announce(10*time.Second, 1)
	_, _, err := w.stores.Analytics.AddConversion(t.Context(), slow)
	stack.Must(t, err)
	announce(3*time.Minute, 2)
	equal(t, "the jobs that are left", stored(t, w.stores.Jobs, store.JobsOfKind("announce_conversion")), 0)
}

func splitTestIsJudged(t *testing.T, w *world, owner person) {
	l := shorten(t, owner.Client, splitLink)
	path := l.api() + "/split-test"
	equal(t, "the verdict without clicks", read[splittest.Result](t, owner.Client, path).Verdict, splittest.TooEarly)
	var batch click.Batch
	var part click.Part
	for i := range 300 {
		c := w.clickOn(l)
		c.Variant, c.Bot = uint8(1+i%2), i >= 240
		batch.ID, batch.Clicks = secret.NewID(), append(batch.Clicks, c)
		for _, event := range []string{"signup", "purchase"} {
			if c.Bot || i < 6 || c.Variant == 2 && i < 60 {
				part.Conversions = append(part.Conversions, click.Conversion{ClickID: fmt.Sprint(l.ID, i), Event: event, UnixMilli: c.UnixMilli, Click: c}.Normalized())
			}
		}
	}
	stack.Must(t, errors.Join(w.stores.Analytics.Add(t.Context(), batch), w.stores.Analytics.Restore(t.Context(), part)))
	answer := owner.Get(t, path).Expect(t, 200)
	want := splittest.Judge([]splittest.Arm{{URL: "https://example.com/a", Clicks: 120, Converted: 3}, {URL: "https://example.com/b", Clicks: 120, Converted: 30}})
	equal(t, "the test", fmt.Sprint(stack.Decode[splittest.Result](t, answer)), fmt.Sprint(want))
	equal(t, "its winner", want.Winner, 2)
	equal(t, "the verdict elsewhere", read[splittest.Result](t, owner.Client, path+"?country=FR").Verdict, splittest.TooEarly)
	refused(t, owner.Get(t, path+"?contry=FR"), fault.InvalidRequest, "contry")

	patch(t, owner.Client, l.api(), `{"title":"Edited meanwhile"}`)
	refused(t, owner.With("If-Match", answer.Header.Get("ETag")).Post(t, path+"/keep", `{"variant":2}`), fault.ChangedMeanwhile, "")
	for _, body := range []string{`{"variant":0}`, `{"variant":3}`, `{}`} {
		refused(t, owner.Post(t, path+"/keep", body), fault.InvalidRequest, "variant")
	}
	kept := owner.Post(t, path+"/keep", `{"variant":2}`).Expect(t, 200).Body
	contains(t, kept, `"url":"https://example.com/b"`)
	contains(t, kept, `"track_conversions":true`)
	refused(t, owner.Post(t, path+"/keep", `{"variant":2}`), fault.Conflict, "")
	contains(t, owner.Get(t, l.api()+"/history").Body, `"variants"`)
}
