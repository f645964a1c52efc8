package api_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"waypost/e2e/stack"
	"waypost/shared/fault"
)

func keysOf(l list) string {
	var keys []string
	for _, item := range l.Items {
		keys = append(keys, item.Key)
	}
	return strings.Join(keys, " ")
}

func TestListsSearchAndFilter(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		owner := w.signUp(t, "")
		shorten(t, w.signUp(t, "").Client, `{"url":"example.com","alias":"theirs","title":"Spring"}`)
		for _, body := range []string{
			`{"url":"example.com/shoes","alias":"a","title":"Spring sale","tags":["shop"]}`,
			`{"url":"example.com/hats","alias":"b","title":"Autumn sale","tags":["shop","late"]}`,
			`{"url":"example.org/blog","alias":"c"}`,
		} {
			shorten(t, owner.Client, body)
			w.pass(day)
		}
		for query, want := range map[string]string{
			"": "c b a", "limit=3": "c b a", "q=SAL": "b a", "q=spring+sale": "a", "q=hats": "b", "q=nothing": "", "tag=late": "b", "tag=shop&q=shoes": "a", "key=c": "c",
			"q=%3F%21": "", "q=https://": "c b a",
		} {
			found := read[list](t, owner.Client, "/api/v1/links?"+query)
			equal(t, "?"+query, keysOf(found)+found.NextCursor, want)
		}
		for query, field := range map[string]string{
			"limit=0": "limit", "limit=1001": "limit", "limit=many": "limit", "cursor=!": "cursor", "cursor=YWJj": "cursor", "tag=%ff": "tag", "q=%zz": "",
			"tags=shop": "tags",
		} {
			refused(t, owner.Get(t, "/api/v1/links?"+query), fault.InvalidRequest, field)
		}
	})
}

type outcomes struct {
	Items []struct {
		Status int
		Link   thing
		Error  fault.Error
	}
}

func (o outcomes) String() string {
	var parts []string
	for _, item := range o.Items {
		parts = append(parts, fmt.Sprint(item.Status, item.Link.Key, item.Error.Field))
	}
	return strings.Join(parts, " ")
}

func bulk(t *testing.T, p person, method, path string, items ...string) outcomes {
	t.Helper()
	return stack.Decode[outcomes](t, p.Do(t, method, "/api/v1/links/"+path, `{"items":[`+strings.Join(items, ",")+`]}`).Expect(t, 200))
}

func TestEachItemOfABulkRequestStandsAlone(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		owner := w.signUp(t, "")
		theirs := shorten(t, w.signUp(t, "").Client, aliased("theirs"))
		made := bulk(t, owner, "POST", "bulk", aliased("a"), `{"url":5}`, aliased("a"), `{"url":"ftp://x"}`, aliased("b"), `null`)
		equal(t, "the creations", made.String(), "201a 400url 409alias 400url 201b 400")
		a, b := made.Items[0].Link, made.Items[4].Link
		id := func(l thing, more string) string { return `{"id":"` + l.ID + `"` + more + `}` }

		equal(t, "the edits", bulk(t, owner, "PATCH", "bulk", id(theirs, `,"title":"x"`), id(a, `,"alias":"c"`), `{}`, id(b, `,"max_visits":0`)).String(), "404 200c 400id 400max_visits")
		equal(t, "the deletions", bulk(t, owner, "POST", "bulk-delete", id(theirs, ""), id(b, "")).String(), "404 204")
		equal(t, "what is left", keysOf(read[list](t, owner.Client, "/api/v1/links")), "c")

		refused(t, owner.Post(t, "/api/v1/links/bulk", `{"items":[`+strings.Repeat(`{"url":"example.com"},`, 1000)+`{}]}`), fault.TooLarge, "items")
		refused(t, owner.Post(t, "/api/v1/links/bulk", `[]`), fault.InvalidRequest, "items")
		equal(t, "what is left after refusals", keysOf(read[list](t, owner.Client, "/api/v1/links")), "c")
	})
}

func TestCursorsVisitEveryLinkOnce(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		owner := w.signUp(t, "")
		bulk(t, owner, "POST", "bulk", slices.Repeat([]string{`{"url":"example.com"}`}, 1000)...)
		seen, pages := map[string]bool{}, 0
		for cursor := ""; pages == 0 || cursor != ""; pages++ {
			page := read[list](t, owner.Client, "/api/v1/links?limit=250&cursor="+cursor)
			for _, item := range page.Items {
				seen[item.Key] = true
			}
			cursor = page.NextCursor
		}
		equal(t, "pages", pages, 4)
		equal(t, "different keys", len(seen), 1000)
	})
}
