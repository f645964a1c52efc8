package storetest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"waypost/shared/link"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// wantList compares the first pages of a query with what a look at each of the links finds.
func wantList(t *testing.T, c store.Catalog, q store.LinkQuery, all []link.Link) {
	t.Helper()
	matches := slices.DeleteFunc(slices.Clone(all), func(l link.Link) bool { return !selects(q, l) })
	slices.SortFunc(matches, func(a, b link.Link) int { return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(b.ID, a.ID)) })
	for range 4 {
		want := matches[:min(len(matches), q.Limit)]
		got := result(c.Links.List(t.Context(), q)).ok(t)
		if !slices.Equal(keysOf(got), keysOf(want)) {
			t.Fatalf("%+v:\n got %v\nwant %v", q, keysOf(got), keysOf(want))
		}
		if len(want) == 0 {
			return
		}
		last := want[len(want)-1]
		matches, q.After = matches[len(want):], store.Position{CreatedAt: last.CreatedAt, ID: last.ID}
	}
}

func selects(q store.LinkQuery, l link.Link) bool {
	for _, word := range q.Words {
		if !slices.ContainsFunc(l.Terms(), func(term string) bool { return strings.HasPrefix(term, word) }) {
			return false
		}
	}
	return l.Workspace == q.Workspace && (q.Key == "" || q.Key == l.Key) && (q.Tag == "" || slices.Contains(l.Tags, q.Tag)) &&
		(q.Domain == "" || q.Domain == l.Domain) && (q.URL == "" || q.URL == l.URL)
}

func keysOf(links []link.Link) (names []string) {
	for _, l := range links {
		names = append(names, l.String())
	}
	return names
}

func pagesFollow(t *testing.T, c store.Catalog) {
	workspace := secret.NewID()
	links := []link.Link{sampleLink(secret.NewID())}
	for _, year := range []int{2020, 1969, 2020, 2031, 2020, 2020, 1999} {
		l := sampleLink(workspace)
		l.CreatedAt = time.Date(year, 5, 5, 0, 0, 0, 0, time.UTC)
		links = append(links, l)
	}
	addLinks(t, c, links...)
	for _, words := range [][]string{nil, {"example"}} {
		q := store.LinkQuery{Workspace: workspace, Words: words, Page: store.Page{Limit: 2}}
		wantList(t, c, q, links)
	}

	// The next page does not depend on the last link of this one still being there.
	q := store.LinkQuery{Workspace: workspace, Words: []string{"example"}, Page: store.Page{Limit: 7}}
	whole := result(c.Links.List(t.Context(), q)).ok(t)
	must(t, c.Links.Remove(t.Context(), whole[2]))
	q.After = store.Position{CreatedAt: whole[2].CreatedAt, ID: whole[2].ID}
	result(c.Links.List(t.Context(), q)).is(t, whole[3:])
}

// searchMatchesScan has enough links that rare, common and old words each take their own way through a store.
func searchMatchesScan(t *testing.T, c store.Catalog) {
	workspace, random := secret.NewID(), rand.New(rand.NewPCG(1, 2))
	words := []string{"sale", "sales", "salt", "spring", "Straße", "東京タワー", "café"}
	links := make([]link.Link, 1400)
	for i := range links {
		l := sampleLink(workspace)
		l.CreatedAt = time.UnixMilli(1_700_000_000_000 + int64(i/3)).UTC()
		l.Title = words[random.IntN(len(words))] + " " + words[random.IntN(len(words))]
		l.URL = fmt.Sprintf("https://example.com/item%d", i)
		l.Tags = []string{[]string{"Q1 news", "q1", "#"}[random.IntN(3)]}
		if i < 700 {
			l.Title += fmt.Sprintf(" archive legacy%d", i)
		}
		if i%400 == 0 {
			l.Title += " archipelago"
		}
		links[i] = l
	}
	links[1].Domain, links[1].Key = "go.example", links[0].Key
	links[2].Workspace = secret.NewID()
	addLinks(t, c, links...)

	queries := []store.LinkQuery{{Tag: "Q1 news"}, {Tag: "q1"}, {Tag: "Q1"}, {Key: links[0].Key}, {Key: links[2].Key},
		{Key: links[0].Key, Words: []string{"item1"}}, {Key: links[0].Key, Tag: "none"},
		{Domain: "go.example"}, {Domain: "go.example", Words: []string{"item"}}, {Domain: "go.example", Tag: "q1"},
		{URL: links[13].URL}, {URL: links[13].URL, Domain: "go.example"}, {URL: links[1].URL, Key: links[1].Key}}
	for _, text := range []string{
		"example", "e", "s", "sal", "sale", "sales", "ale", "STRASSE", "straß", "東", "東京タ", "café", "cafe", "item", "item13", "item777",
		"archi", "archive", "archipelago", "legacy", "legacy6", "salt spring", "example archive", "legacy item1 sa", "archive item13", "or not", links[9].Key,
	} {
		queries = append(queries, store.LinkQuery{Words: link.Words(text)}, store.LinkQuery{Words: link.Words(text), Tag: "#"})
	}
	for _, q := range queries {
		q.Workspace, q.Limit = workspace, 7
		wantList(t, c, q, links)
	}
	wantCounts(t, c, workspace, links)
	some := result(c.Links.GetMany(t.Context(), []string{links[5].ID, "none", links[2].ID, links[5].ID})).ok(t)
	if got := keysOf(some); len(got) != 2 || !slices.Contains(got, links[2].String()) || !slices.Contains(got, links[5].String()) {
		t.Errorf("two links by their ids are %v", got)
	}
}

// wantCounts compares counts, skipped pages and tags with the whole lists.
func wantCounts(t *testing.T, c store.Catalog, workspace string, all []link.Link) {
	t.Helper()
	var tags []store.TagCount
	for _, q := range []store.LinkQuery{{}, {Domain: "go.example"}, {Tag: "#"}, {Tag: "Q1 news"}, {Tag: "none"}, {Tag: "q1"}} {
		q.Workspace, q.Limit = workspace, len(all)
		whole := result(c.Links.List(t.Context(), q)).ok(t)
		result(c.Links.Count(t.Context(), q)).is(t, int64(len(whole)))
		if q.Tag != "" || q.Domain != "" || q.URL != "" {
			var ids []string
			for _, l := range whole {
				ids = append(ids, l.ID)
			}
			wantSame(t, slices.Sorted(slices.Values(result(c.Links.IDs(t.Context(), q)).ok(t))), slices.Sorted(slices.Values(ids)))
		}
		if q.Tag != "" && len(whole) > 0 {
			tags = append(tags, store.TagCount{Name: q.Tag, Links: int64(len(whole))})
		}
		q.Limit = 3
		result(c.Links.Count(t.Context(), q)).is(t, int64(min(len(whole), 3)))
		for _, q.Skip = range []int{1, 400, len(all)} {
			rest := whole[min(q.Skip, len(whole)):]
			got, want := keysOf(result(c.Links.List(t.Context(), q)).ok(t)), keysOf(rest[:min(len(rest), 3)])
			if !slices.Equal(got, want) {
				t.Errorf("%+v:\n got %v\nwant %v", q, got, want)
			}
		}
	}
	result(c.Links.Tags(t.Context(), workspace, "", 2)).is(t, tags[:2])
	result(c.Links.Tags(t.Context(), workspace, tags[1].Name, 2)).is(t, tags[2:])
}

func searchFollowsEdits(t *testing.T, c store.Catalog) {
	was := sampleLink("")
	was.Title, was.Tags = "before", []string{"old"}
	addLinks(t, c, was)
	next := was
	next.Workspace, next.Title, next.Tags, next.Revision = secret.NewID(), "afterwards", []string{"new"}, 1
	must(t, c.Links.Replace(t.Context(), was, next))
	for _, q := range []store.LinkQuery{{Words: []string{"before"}}, {Words: []string{"after"}}, {Tag: "old"}, {Tag: "new"}} {
		for _, workspace := range []string{was.Workspace, next.Workspace} {
			q.Workspace, q.Limit = workspace, 5
			wantList(t, c, q, []link.Link{next})
		}
	}
}
