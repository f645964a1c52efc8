package api_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"waypost/e2e/stack"
	"waypost/shared/click"
	"waypost/shared/fault"
	"waypost/shared/link"
)

// shop is a workspace with a domain of its own.
type shop struct {
	*world
	person
	admin  person
	domain string
}

func TestSelectingAndManagingLinks(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		admin := w.admin(t)
		for _, c := range []struct {
			name string
			test func(*testing.T, shop)
		}{
			{"lists and exports are sorted and filtered", listsAreSortedAndFiltered},
			{"tags are counted, renamed, merged and removed", tagsAreManaged},
			{"a link is reused only if it has all that is asked for", linksAreReused},
			{"statistics and single clicks select by tag, domain and ids", clicksAreSelected},
			{"new links get the workspace's defaults", defaultsApply},
		} {
			t.Run(c.name, func(t *testing.T) {
				s := shop{world: w, person: w.signUp(t, ""), admin: admin}
				s.domain = s.ID + ".example"
				create(t, admin.Client, "/api/v1/domains", fmt.Sprintf(`{"host":%q,"workspace":%q}`, s.domain, s.Workspace))
				c.test(t, s)
			})
		}
	})
}

// link makes a link to example.com with more fields, in which DOMAIN is the workspace's.
func (s shop) link(t *testing.T, fields string) thing {
	t.Helper()
	s.pass(time.Millisecond)
	return shorten(t, s.Client, s.body(fields))
}

func (s shop) body(fields string) string {
	return strings.Replace(`{"url":"example.com",`+strings.ReplaceAll(fields, "DOMAIN", s.domain)+`}`, ",}", "}", 1)
}

// keys returns the keys of a whole list, read two at a time.
func (s shop) keys(t *testing.T, query string) string {
	t.Helper()
	var all list
	for {
		page := read[list](t, s.Client, "/api/v1/links?limit=2&cursor="+all.NextCursor+"&"+query)
		if all.Items, all.NextCursor = append(all.Items, page.Items...), page.NextCursor; page.NextCursor == "" {
			return keysOf(all)
		}
	}
}

func listsAreSortedAndFiltered(t *testing.T, s shop) {
	editor := s.member(t, s.person, s.Workspace, "editor")
	shorten(t, apiKey(t, editor, s.Workspace, "write"), aliased("e"))
	b, d := s.link(t, `"alias":"b","tags":["x"],"domain":"DOMAIN"`), s.link(t, `"alias":"d","tags":["x"],"disabled":true`)
	a := s.link(t, `"alias":"a","max_visits":1`)
	s.link(t, `"alias":"c","max_visits":1,"domain":"DOMAIN"`)
	stack.Must(t, s.stores.Visits.Resume(t.Context(), link.Visits{Link: a.ID, Spent: 1}))
	addClicks(t, s.world, b, "DE", "DE")
	addClicks(t, s.world, d, "DE", "DE", "DE")
	addClicks(t, s.world, a, "DE")
	for query, want := range map[string]string{
		"": "c a d b e", "sort=created": "c a d b e", "sort=key": "a b c d e", "sort=clicks": "d b a c e", "sort=key&tag=x": "b d",
		"status=active": "c b e", "status=used_up": "a", "status=disabled&q=example": "d", "status=blocked": "", "sort=clicks&status=active": "b c e",
		"domain=" + strings.ToUpper(s.domain): "c b", "domain=go.example.net": "a d e", "domain=" + s.domain + "&tag=x": "b", "domain=other.example": "", "domain=%25": "",
		"created_by=" + editor.ID: "e", "created_by=" + s.ID + "&sort=key": "a b c d",
	} {
		equal(t, "the list of "+query, s.keys(t, query), want)
		var exported list
		for _, row := range strings.Split(strings.TrimSpace(s.Get(t, "/api/v1/exports/links?"+query).Expect(t, 200).Body), "\n")[1:] {
			exported.Items = append(exported.Items, thing{Key: row[:1]})
		}
		equal(t, "the export of "+query, keysOf(exported), want)
	}
	byKey, byAge := read[list](t, s.Client, "/api/v1/links?sort=key&limit=1").NextCursor, read[list](t, s.Client, "/api/v1/links?limit=1").NextCursor
	for query, field := range map[string]string{
		"sort=title": "sort", "status=dead": "status", "sort=clicks&cursor=" + byKey: "cursor", "cursor=" + byKey: "cursor", "sort=key&cursor=" + byAge: "cursor",
	} {
		refused(t, s.Get(t, "/api/v1/links?"+query), fault.InvalidRequest, field)
	}
}

func tagsAreManaged(t *testing.T, s shop) {
	type tag struct {
		Name  string
		Links int
	}
	tags := func() string { return fmt.Sprint(read[struct{ Items []tag }](t, s.Client, "/api/v1/tags").Items) }
	const odd = "50% a/b?"
	path := "/api/v1/tags/" + url.PathEscape(odd)
	both := s.link(t, `"tags":["`+odd+`","keep","sale"]`)
	one := s.link(t, `"tags":["`+odd+`","$keep"]`)
	s.Do(t, "DELETE", s.link(t, `"tags":["deleted"]`).api(), "").Expect(t, 204)
	theirs := shorten(t, s.admin.Client, s.body(`"tags":["`+odd+`"]`))
	equal(t, "the tags", tags(), "[{$keep 1} {50% a/b? 2} {keep 1} {sale 1}]")
	cursor := read[list](t, s.Client, "/api/v1/tags?limit=1").NextCursor
	contains(t, s.Get(t, "/api/v1/tags?limit=1&cursor="+cursor).Body, odd)

	refused(t, s.Do(t, "PATCH", path, `{"name":" "}`), fault.InvalidRequest, "name")
	refused(t, s.Do(t, "PATCH", path, `{"name":"`+strings.Repeat("x", 65)+`"}`), fault.InvalidRequest, "name")
	etag := s.Get(t, one.api()).Header.Get("ETag")
	equal(t, "the merged tag", stack.Decode[tag](t, s.Do(t, "PATCH", path, `{"name":" sale "}`).Expect(t, 200)), tag{"sale", 2})
	equal(t, "the tags of both links", fmt.Sprint(read[thing](t, s.Client, both.api()).Tags, read[thing](t, s.Client, one.api()).Tags), "[keep sale] [sale $keep]")
	refused(t, s.With("If-Match", etag).Do(t, "PATCH", one.api(), `{"tags":[]}`), fault.ChangedMeanwhile, "")
	refused(t, s.Do(t, "DELETE", path, ""), fault.NotFound, "")
	s.Do(t, "DELETE", "/api/v1/tags/sale", "").Expect(t, 204)
	equal(t, "the tags left", tags(), "[{$keep 1} {keep 1}]")
	equal(t, "another workspace's tag", read[thing](t, s.admin.Client, theirs.api()).Tags[0], odd)

	log, who := auditLines(t, s.Client, "/api/v1/audit?"), "user "+s.Email
	expectLines(t, log[len(log)-2:], who+` tag.renamed name:"50% a/b?">"sale"`, who+` tag.deleted name:"sale">`)
}

func linksAreReused(t *testing.T, s shop) {
	s.link(t, `"title":"Spring","tags":["a","b"],"expires_in":"30d","forward_query":true,"alias":"first"`)
	s.link(t, `"domain":"DOMAIN","alias":"custom"`)
	s.link(t, `"disabled":true`)
	s.link(t, `"password":"secret"`)
	s.link(t, `"starts_at":"2150-01-01T00:00:00Z","expires_at":null,"alias":"later"`)
	stack.Must(t, s.stores.Visits.Resume(t.Context(), link.Visits{Link: s.link(t, `"max_visits":1`).ID, Spent: 1}))
	shorten(t, s.admin.Client, s.body(""))
	for fields, want := range map[string]string{
		``: "first", `"title":"Spring","tags":["b","a"],"expires_in":"720h","forward_query":true,"alias":"first","rules":[]`: "first", `"domain":"DOMAIN"`: "custom",
		`"starts_at":"2150-01-01T01:00:00+01:00","expires_at":null`: "later",
		`"title":"Summer"`: "", `"tags":["a"]`: "", `"expires_in":"1d"`: "", `"expires_at":null`: "", `"forward_query":false`: "",
		`"alias":"second"`: "", `"password":"secret"`: "", `"max_visits":1`: "", `"disabled":true`: "",
	} {
		r := s.Post(t, "/api/v1/links", s.body(`"reuse":true,`+fields))
		if got := stack.Decode[thing](t, r); want != "" {
			equal(t, "the answer to "+fields, fmt.Sprint(r.Status, " ", got.Key), "200 "+want)
		} else if equal(t, "the status of "+fields, r.Status, 201); r.Status == 201 {
			s.Do(t, "DELETE", got.api(), "").Expect(t, 204)
		}
	}
	first := stack.Decode[thing](t, s.Post(t, "/createURL", "url=example.com&reuse=true").Expect(t, 200))
	shorten(t, s.stranger, s.body(`"reuse":true`))
	equal(t, "a bulk request", bulk(t, s.person, "POST", "bulk", s.body(`"reuse":true`), `{"url":"example.org","alias":"org"}`, `{"url":"example.org","reuse":true}`).String(),
		"200first 201org 200org")
	refused(t, s.Do(t, "PATCH", first.api(), `{"reuse":true}`), fault.InvalidRequest, "reuse")
	patch(t, s.Client, first.api(), `{"url":"example.net"}`)
	s.Post(t, "/createURL", "url=example.net&reuse=true").Expect(t, 200)
	s.link(t, `"reuse":true`)
}

func clicksAreSelected(t *testing.T, s shop) {
	a, b, c := s.link(t, `"tags":["x"]`), s.link(t, `"tags":["x"]`), s.link(t, `"alias":"last"`)
	theirs := shorten(t, s.admin.Client, s.body(`"tags":["x"]`))
	addClicks(t, s.world, theirs, "DE")
	addClicks(t, s.world, a, "DE", "FR", "DE")
	addClicks(t, s.world, b, "DE", "FR")
	addClicks(t, s.world, c, "IT")
	patch(t, s.Client, b.api(), `{"domain":"`+s.domain+`"}`)
	for query, want := range map[string][2]int64{
		"": {6, 3}, "tag=x": {5, 3}, "tag=x&country=FR": {2, 1}, "tag=none": {}, "domain=" + s.domain: {2, 2}, "domain=go.example.net": {4, 3}, "domain=go.example.net&tag=x": {3, 3},
		"link=" + b.ID + "," + c.ID + "," + theirs.ID: {3, 2}, "link=" + b.ID + "," + c.ID + "&tag=x": {2, 2}, "link=" + c.ID + "&tag=x": {},
	} {
		got := read[click.Stats](t, s.Client, "/api/v1/stats?"+query)
		equal(t, "the clicks and visitors of "+query, [2]int64{got.Clicks, got.Visitors}, want)
		equal(t, "the single clicks of "+query, int64(len(read[list](t, s.Client, "/api/v1/clicks?"+query).Items)), want[0])
	}
	rows := strings.Split(s.Get(t, "/api/v1/clicks?format=csv&country=IT").Expect(t, 200).Body, "\n")
	equal(t, "the header", rows[0], "at,link,short_url,bot,browser,system,device,country,city,referrer,language,rule,variant,trigger")
	_, row, _ := strings.Cut(rows[1], ",")
	equal(t, "a row", row, c.ID+",https://go.example.net/last,false,Firefox,Linux,desktop,IT,'=1+1,unknown,de,0,0,link")
	if body := s.Get(t, "/api/v1/clicks").Body; strings.Contains(body, "visitor") {
		t.Errorf("the clicks name their visitors: %s", body)
	}
	for query, field := range map[string]string{"link=a,,b": "link", "link=" + strings.Repeat("a,", 20) + "a": "link", "tag=a&tag=b": "tag", "format=csv&from=x": "from", "tags=x": "tags"} {
		refused(t, s.Get(t, "/api/v1/clicks?"+query), fault.InvalidRequest, field)
	}
}

func defaultsApply(t *testing.T, s shop) {
	path := "/api/v1/workspaces/" + s.Workspace
	expect := func(fields, domain string, days int) {
		t.Helper()
		l, got := s.link(t, fields), 0
		if l.ExpiresAt != nil {
			got = int(l.ExpiresAt.Sub(l.CreatedAt) / day)
		}
		equal(t, "the domain and days with "+fields, fmt.Sprint(l.Domain, " ", got), fmt.Sprint(domain, " ", days))
	}
	for body, field := range map[string]string{
		`{"default_domain":"other.example"}`: "default_domain", `{"default_lifetime":"soon"}`: "default_lifetime", `{"default_lifetime":"0d"}`: "default_lifetime", `{"name":""}`: "name",
	} {
		refused(t, s.Do(t, "PATCH", path, body), fault.InvalidRequest, field)
	}
	patch(t, s.Client, path, `{"default_domain":"`+s.domain+`","default_lifetime":"30D"}`)
	contains(t, strings.Join(auditLines(t, s.Client, "/api/v1/audit?"), "\n"), `default_lifetime:>"30d"`)
	contains(t, s.Do(t, "PATCH", path, `{"name":"Shop"}`).Body, `"default_lifetime":"30d"`)
	expect(``, s.domain, 30)
	expect(`"domain":null,"expires_at":null`, "", 0)
	expect(`"domain":"go.example.net","expires_in":"400d"`, "", 400)
	patch(t, s.Client, path, `{"default_lifetime":"never"}`)
	expect(``, s.domain, 0)
	patch(t, s.Client, path, `{"default_lifetime":null}`)
	s.admin.Do(t, "DELETE", "/api/v1/domains/"+s.domain, "").Expect(t, 204)
	expect(``, "", 365)
}
