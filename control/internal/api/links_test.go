package api_test

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"waypost/control/internal/config"
	"waypost/e2e/stack"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

func TestDestinationsKeepTheirBytes(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		for _, c := range [][2]string{
			{"https://example.com/a%20b?q=c+d"},
			{"https://example.com/?next=https%3A%2F%2Fexample.org%2F%3Fa%3D1"},
			{"https://example.com/Page?abc#top"},
			{"https://go.example.net:8443/another-service"},
			{"https://go.example.net/app/links"},
			{"https://bücher.example/straße", "https://xn--bcher-kva.example/stra%C3%9Fe"},
			{" example.com/a ", "https://example.com/a"},
		} {
			typed, want := c[0], cmp.Or(c[1], c[0])
			made := shorten(t, w.stranger, fmt.Sprintf(`{"url":%q}`, typed))
			equal(t, "the stored form of "+typed, read[thing](t, w.stranger.As(made.ManageToken), made.api()).URL, want)
			if !regexp.MustCompile(`^https://go.example.net/[[:alnum:]][\w-]{4}[[:alnum:]]$`).MatchString(made.ShortURL) {
				t.Errorf("the short URL is %q", made.ShortURL)
			}
		}
	})
}

func TestBadInputIsNamedAndStoresNothing(t *testing.T) {
	const ok = `{"url":"https://example.com/",`
	cases := []struct {
		body        string
		code        fault.Code
		field, says string
	}{
		{`{"url":"javascript:alert(1)"}`, fault.InvalidURL, "url", "javascript:"},
		{`{"url":"https://example.com/a\nb"}`, fault.InvalidURL, "url", "line breaks"},
		{`{"url":"https://go.example.net/abc","alias":"abc"}`, fault.InvalidURL, "url", "loop"},
		{`{"url":"http://GO.example.net.:80/api/../abc","alias":"abc"}`, fault.InvalidURL, "url", "loop"},
		{ok + `"rules":[{"countries":["DE"],"url":"go.example.net/abc"}],"alias":"abc"}`, fault.InvalidURL, "rules[0].url", "loop"},
		{aliased("a?b=1"), fault.InvalidRequest, "alias", "'?'"},
		{aliased("api"), fault.InvalidRequest, "alias", `"api"`},
		{aliased(strings.Repeat("é", 17)), fault.InvalidRequest, "alias", "16"},
		{``, fault.InvalidRequest, "", "JSON"},
		{`{}`, fault.InvalidRequest, "url", "URL"},
		{`[]`, fault.InvalidRequest, "", "object"},
		{`{"url":`, fault.InvalidRequest, "", "JSON"},
		{`{"url":"example.com"} x`, fault.InvalidRequest, "", "JSON"},
		{"{\"url\":\"example.com/\xff\"}", fault.InvalidRequest, "", "UTF-8"},
		{`{"url":7}`, fault.InvalidRequest, "url", "string"},
		{ok + `"tags":"a"}`, fault.InvalidRequest, "tags", "array"},
		{ok + `"password":["hunter2"]}`, fault.InvalidRequest, "password", "string"},
		{ok + `"expires":"30d"}`, fault.InvalidRequest, "expires", "no field"},
		{ok + `"expires_at":"tomorrow"}`, fault.InvalidRequest, "expires_at", "RFC 3339"},
		{ok + `"expires_at":"2001-01-01T00:00:00Z"}`, fault.InvalidRequest, "expires_at", "future"},
		{ok + `"expires_at":"0001-01-01T00:00:00Z"}`, fault.InvalidRequest, "expires_at", "future"},
		{ok + `"expires_at":"9999-12-31T23:59:59-12:00"}`, fault.InvalidRequest, "expires_at", "year"},
		{ok + `"expires_in":"3w"}`, fault.InvalidRequest, "expires_in", "lifetime"},
		{ok + `"expires_in":"3d","expires_at":null}`, fault.InvalidRequest, "expires_in", "not both"},
		{ok + `"max_visits":0}`, fault.InvalidRequest, "max_visits", "1 or more"},
		{ok + `"max_visits":1.5}`, fault.InvalidRequest, "max_visits", "integer"},
		{ok + `"max_visits":1e30}`, fault.InvalidRequest, "max_visits", "max_visits"},
		{ok + `"rules":[{"countries":["DE"]}]}`, fault.InvalidRequest, "rules[0].url", "required"},
		{ok + `"domain":"other.example"}`, fault.InvalidRequest, "domain", "domains"},
		{ok + `"blocked":true}`, fault.Forbidden, "blocked", "administrator"},
		{ok + `"title":"` + strings.Repeat("x", 64<<10) + `"}`, fault.TooLarge, "", "64 KiB"},
		{`url=https://example.com/?a=1&b=2`, fault.InvalidRequest, "b", "URL-encoded"},
		{`url=https://example.com/%zz`, fault.InvalidRequest, "", "URL-encoded"},
	}
	bothSetups(t, func(t *testing.T, w *world) {
		owner := w.signUp(t, "")
		for _, c := range cases {
			t.Run(fmt.Sprintf("%.70s", strings.TrimPrefix(c.body, ok)), func(t *testing.T) {
				r := owner.Post(t, "/createURL", c.body)
				contains(t, refused(t, r, c.code, c.field), c.says)
				equal(t, "an echo of the password", strings.Contains(r.Body, "hunter2"), false)
			})
		}
		stack.Must(t, w.stores.Keys.Each(t.Context(), func(h store.Holder) error { return fmt.Errorf("stored: %+v", h.Link) }))
	})
}

func TestALinkCanBeSentAsJSONOrAsAForm(t *testing.T) {
	const multipart = "--b\r\nContent-Disposition: form-data; name=url\r\n\r\nexample.com/a;b\r\n--b\r\nContent-Disposition: form-data; name=tags\r\n\r\nx,y\r\n--b--\r\n"
	bothSetups(t, func(t *testing.T, w *world) {
		for _, c := range [][2]string{
			{"application/x-www-form-urlencoded", `{"url":"example.com/a;b","tags":["x","y"],"alias":null}`},
			{"", `{"url":"example.com/a;b","tags":["x","y"]}`},
			{"application/x-www-form-urlencoded", "url=example.com/a;b&tags=x&tags=y&alias=&expires_in=90m"},
			{"multipart/form-data; boundary=b", multipart},
		} {
			made := create(t, w.stranger.With("Content-Type", c[0]), "/createURL", c[1])
			equal(t, c[1], fmt.Sprint(made.URL, made.Tags), "https://example.com/a;b[x y]")
		}
	})
}

func TestOneOfManyGetsAnAlias(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		owner := w.signUp(t, "")
		for _, state := range []string{"new", "deleted"} {
			counts := atOnce(t, 50, owner.Client, "/createURL", func(int) string { return aliased("sale") })
			equal(t, "the answers for a "+state+" alias", fmt.Sprint(counts), "map[201:1 409:49]")
			owner.Do(t, "DELETE", "/sale", "").Expect(t, 204)
		}
	})
}

func TestKeysAreHeldForTheirWorkspace(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		owner, other := w.signUp(t, ""), w.signUp(t, "")
		taken := func(c stack.Client, alias string) {
			t.Helper()
			refused(t, c.Post(t, "/createURL", aliased(alias)), fault.AliasTaken, "alias")
		}
		sale := shorten(t, owner.Client, aliased("sale"))
		addClicks(t, w, sale, "DE")
		taken(other.Client, "SALE")
		taken(w.stranger, "Sale")
		shorten(t, owner.Client, aliased("SALE"))

		equal(t, "the clicks after a rename", patch(t, owner.Client, sale.api(), `{"alias":"offer"}`).Clicks, 1)
		taken(other.Client, "sale")
		equal(t, "the key after renaming back", patch(t, owner.Client, sale.api(), `{"alias":"sale"}`).Key, "sale")
		refused(t, owner.Do(t, "PATCH", sale.api(), `{"alias":"SALE"}`), fault.AliasTaken, "alias")

		owner.Do(t, "DELETE", "/sale", "").Expect(t, 204)
		refused(t, owner.Get(t, sale.api()), fault.NotFound, "")
		refused(t, owner.Do(t, "DELETE", "/sale", ""), fault.NotFound, "")
		taken(other.Client, "sale")
		again := shorten(t, owner.Client, `{"url":"example.com/new","alias":"sale","expires_in":"1d"}`)
		equal(t, "the clicks of a reused key", read[thing](t, owner.Client, again.api()).Clicks, 0)

		loose := shorten(t, w.stranger, aliased("loose"))
		taken(w.stranger, "LOOSE")
		patch(t, w.stranger.As(loose.ManageToken), loose.api(), `{"alias":"Loose"}`)
		patch(t, w.stranger.As(loose.ManageToken), loose.api(), `{"alias":"loose"}`)
		w.stranger.As(loose.ManageToken).Do(t, "DELETE", "/loose", "").Expect(t, 204)
		shorten(t, other.Client, aliased("loose"))

		w.pass(89 * day)
		w.runJob(t, "release_keys")
		equal(t, "the status", read[thing](t, owner.Client, again.api()).Status, "expired")
		taken(owner.Client, "sale")
		taken(other.Client, "offer")
		w.pass(3 * day)
		w.runJob(t, "release_keys")
		shorten(t, other.Client, aliased("sale"))
		shorten(t, other.Client, aliased("offer"))
	})
}

func TestAPatchKeepsWhatIsAbsentAndClearsNull(t *testing.T) {
	const options = `"has_password":true,"starts_at":"2100-01-01T00:00:00Z","max_visits":3,"fallback_url":"https://example.com/over","forward_query":true,` +
		`"rules":[{"countries":["DE"],"url":"https://example.de"}],"variants":[{"url":"https://example.com/b","weight":1}],"disabled":true`
	bothSetups(t, func(t *testing.T, w *world) {
		owner := w.signUp(t, "")
		made := shorten(t, owner.Client, `{"url":"example.com","title":"A","tags":["x"],"expires_at":"2101-01-01T02:00:00+02:00",`+
			strings.Replace(options, `"has_password":true`, `"password":"hunter2"`, 1)+`}`)
		kept := owner.Do(t, "PATCH", made.api(), `{"title":"B"}`).Expect(t, 200).Body
		contains(t, kept, options)
		contains(t, kept, `"title":"B","tags":["x"]`)
		contains(t, kept, `"expires_at":"2101-01-01T00:00:00Z"`)

		patch(t, owner.Client, made.api(), `{"title":null,"tags":null,"expires_at":null,"starts_at":null,"max_visits":null,"password":null,`+
			`"fallback_url":null,"forward_query":null,"rules":null,"variants":null,"disabled":null}`)
		stored, err := w.stores.Links.Get(t.Context(), made.ID)
		stack.Must(t, err)
		if !stored.Plain() || stored.Title != "" || len(stored.Tags) > 0 || !stored.ExpiresAt.IsZero() || stored.URL != made.URL {
			t.Errorf("not cleared: %+v", stored)
		}
		refused(t, owner.Do(t, "PATCH", made.api(), `{"url":null}`), fault.InvalidRequest, "url")

		cached, err := w.stores.Cache.Get(t.Context(), []string{link.Name{Key: made.Key}.String()})
		stack.Must(t, err)
		equal(t, "the marker of an edited key", cached[0].Changing, true)
	})
}

func TestWithoutAnAccountALinkIsPlainAndEnds(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		made := shorten(t, w.stranger, aliased("mine"))
		equal(t, "the lifetime", made.ExpiresAt.Sub(made.CreatedAt), 365*day)
		holder := w.stranger.As(made.ManageToken)
		equal(t, "the manage token on a later read", read[thing](t, holder, made.api()).ManageToken, "")
		for field, value := range map[string]string{"expires_at": "null", "expires_in": `"366d"`, "max_visits": "1", "password": `"x"`, "disabled": "true"} {
			refused(t, w.stranger.Post(t, "/createURL", fmt.Sprintf(`{"url":"example.com",%q:%s}`, field, value)), fault.Forbidden, field)
			refused(t, holder.Do(t, "PATCH", made.api(), fmt.Sprintf(`{%q:%s}`, field, value)), fault.Forbidden, field)
		}
		w.pass(300 * day)
		refused(t, holder.Do(t, "PATCH", made.api(), `{"expires_in":"100d"}`), fault.Forbidden, "expires_in")
		w.pass(-300 * day)

		owner := w.signUp(t, "")
		addClicks(t, w, made, "DE", "FR")
		refused(t, owner.Post(t, made.api()+"/claim", `{"manage_token":"wpm_guess"}`), fault.NotFound, "")
		owner.Post(t, made.api()+"/claim", `{"manage_token":"`+made.ManageToken+`"}`).Expect(t, 200)
		refused(t, holder.Get(t, made.api()), fault.NotFound, "")
		equal(t, "the workspace's clicks after the claim", read[thing](t, owner.Client, "/api/v1/stats").Clicks, 2)
		equal(t, "the expiry", patch(t, owner.Client, made.api(), `{"expires_at":null}`).ExpiresAt, (*time.Time)(nil))
	})
}

func TestStrangersCreateOnlyWhatTheSettingAllows(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		for setting, want := range map[string][2]int{config.AnonymousPolls: {401, 201}, config.AnonymousNone: {401, 401}} {
			stranger := newWorld(t, w.stores, func(s *config.Settings) { s.Anonymous = setting }).stranger
			stranger.Post(t, "/createURL", `{"url":"example.com"}`).Expect(t, want[0])
			stranger.As("wpm_madeup").Post(t, "/createURL", `{"url":"example.com"}`).Expect(t, want[0])
			stranger.Post(t, "/api/v1/polls", newPoll).Expect(t, want[1])
		}
	})
}

func TestSpentVisitsOutlastTheLiveStore(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		owner := w.signUp(t, "")
		made := shorten(t, owner.Client, `{"url":"example.com","max_visits":2}`)
		stack.Must(t, w.stores.Visits.Resume(t.Context(), link.Visits{Link: made.ID}))
		for i, status := range []string{"active", "used_up"} {
			_, err := w.stores.Visits.Spend(t.Context(), made.ID, fmt.Sprint("visit", i), 2)
			stack.Must(t, err)
			w.runJob(t, "archive_visits")
			equal(t, "the status", read[thing](t, owner.Client, made.api()).Status, status)
		}
		stack.Must(t, w.stores.Visits.Delete(t.Context(), made.ID))
		contains(t, owner.Get(t, made.api()).Body, `"visits_spent":2`)
	})
}
