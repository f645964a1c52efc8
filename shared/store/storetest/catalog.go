package storetest

import (
	"crypto/rand"
	"errors"
	"testing"
	"time"

	"waypost/shared/link"
	"waypost/shared/link/linktest"
	"waypost/shared/poll"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// Catalog holds a catalog to its contract. The catalog need not be empty.
func Catalog(t *testing.T, c store.Catalog) {
	checkAll(t, c, []behaviour[store.Catalog]{
		{"a link comes back with every field", linkComesBack},
		{"a name is its exact key on one domain", namesAreExact},
		{"a visit finds the only key that fits in another case", visitsIgnoreCase},
		{"many keys that differ only in case hide no other", crowdsHideNothing},
		{"the keys beneath a key are found in any case", keysBeneathAreFound},
		{"a batch stores all links whose names are free", batchSkipsTaken},
		{"one of many who want a name gets it", oneGetsTheName},
		{"links and polls share one set of names", pollsShareNames},
		{"a link is replaced only as it was read", replaceIsGuarded},
		{"a rename frees the old name and respects the new", renameMovesTheName},
		{"a deleted link only holds its name", deletedHoldsName},
		{"a poll is read, replaced, listed and removed", pollLives},
		{"a room is read, replaced, listed and removed", roomLives},
		{"an alias holds its name, and is found in another case", aliasHoldsItsName},
		{"only what is due is released, and once", releaseIsDue},
		{"every holder is visited once", eachVisitsAll},
		{"pages follow each other newest first", pagesFollow},
		{"a search finds what a look at every link finds", searchMatchesScan},
		{"carried clicks are listed from the highest down", carriedClicksAreRanked},
		{"a search follows edits", searchFollowsEdits},
		{"records keep their ids and unique keys apart", recordsAreUnique},
		{"records are found by each key, in pages", recordsAreFound},
		{"no update of a record is lost", updatesAddUp},
		{"one of many deletes a record", oneDeletes},
		{"only records whose time has passed expire", recordsExpire},
	})
}

func sampleLink(workspace string) link.Link {
	return link.Link{
		ID: secret.NewID(), Name: link.Name{Key: rand.Text()[:12]}, Workspace: workspace,
		URL: "https://example.com/", CreatedAt: link.Stored(time.Now()),
	}
}

func samplePoll(workspace string) poll.Poll {
	return poll.Poll{ID: rand.Text()[:7], Workspace: workspace, Title: "Lunch?", Options: []string{"Soup", "$pie 🥧"}, CreatedAt: link.Stored(time.Now())}
}

func addLinks(t *testing.T, c store.Catalog, links ...link.Link) {
	t.Helper()
	result(c.Links.Create(t.Context(), links)).is(t, make([]bool, len(links)))
}

func wantHolder(t *testing.T, c store.Catalog, name link.Name, want store.Holder) {
	t.Helper()
	result(c.Keys.Resolve(t.Context(), []link.Name{name})).is(t, []store.Holder{want})
}

func linkComesBack(t *testing.T, c store.Catalog) {
	l := linktest.Full()
	l.ID, l.Workspace, l.Key, l.DeletedAt = secret.NewID(), secret.NewID(), rand.Text()[:12]+"/ü.$x", time.Time{}
	l.Title, l.Tags, l.CarriedClicks = `"Ünï" <b> \ $set 🎉`, []string{"a b", "$gt"}, 1<<53+1
	l.PasswordHash, l.FallbackURL = "$argon2id$", "https://example.org/?a=1&b"
	addLinks(t, c, l)
	result(c.Links.Get(t.Context(), l.ID)).is(t, l)
	wantHolder(t, c, l.Name, store.Holder{Link: &l})
	wantError(t, result(c.Links.Get(t.Context(), secret.NewID())).err, store.ErrNotFound)
}

func namesAreExact(t *testing.T, c store.Catalog) {
	lower, upper, elsewhere := sampleLink(""), sampleLink(""), sampleLink("")
	stem := lower.Key
	lower.Key, upper.Key, elsewhere.Name = stem+"a", stem+"A", link.Name{Domain: "go.example", Key: stem + "a"}
	addLinks(t, c, lower, upper, elsewhere)
	names := []link.Name{upper.Name, {Key: stem}, elsewhere.Name, {Domain: "go.example", Key: upper.Key}, lower.Name, upper.Name,
		{Key: lower.Key + "\x00"}, {Key: "\xff"}}
	result(c.Keys.Resolve(t.Context(), names)).is(t, []store.Holder{{Link: &upper}, {}, {Link: &elsewhere}, {}, {Link: &lower}, {Link: &upper}, {}, {}})
	result(c.Keys.Resolve(t.Context(), nil)).is(t, nil)
}

func batchSkipsTaken(t *testing.T, c store.Catalog) {
	first, rival, fresh, twin, last := sampleLink(""), sampleLink(""), sampleLink(""), sampleLink(""), sampleLink("")
	rival.Name, twin.Name, twin.CreatedAt = first.Name, fresh.Name, fresh.CreatedAt.Add(-time.Hour)
	addLinks(t, c, first)
	result(c.Links.Create(t.Context(), []link.Link{rival, fresh, twin, last})).is(t, []bool{true, false, true, false})
	for _, l := range []link.Link{first, fresh, last} {
		wantHolder(t, c, l.Name, store.Holder{Link: &l})
	}
	addLinks(t, c)
}

func oneGetsTheName(t *testing.T, c store.Catalog) {
	name := sampleLink("").Name
	wantSame(t, winners(t, 20, store.ErrExists, func(int) error {
		l := sampleLink("")
		l.Name = name
		taken, err := c.Links.Create(t.Context(), []link.Link{l})
		if err == nil && taken[0] {
			return store.ErrExists
		}
		return err
	}), 1)
}

func pollsShareNames(t *testing.T, c store.Catalog) {
	p, l := samplePoll(""), sampleLink("")
	must(t, c.Polls.Create(t.Context(), p))
	addLinks(t, c, l)
	wantHolder(t, c, p.Name(), store.Holder{Poll: &p})
	wantError(t, result(c.Links.Get(t.Context(), p.ID)).err, store.ErrNotFound)
	wantError(t, result(c.Polls.Get(t.Context(), l.Key)).err, store.ErrNotFound)

	p.ID, l.Key = l.Key, p.ID
	wantError(t, c.Polls.Create(t.Context(), p), store.ErrExists)
	result(c.Links.Create(t.Context(), []link.Link{l})).is(t, []bool{true})
}

func replaceIsGuarded(t *testing.T, c store.Catalog) {
	was := sampleLink("")
	was.Title = "to be cleared"
	addLinks(t, c, was)
	next := was
	next.Title, next.Revision = "", 1
	wantSame(t, winners(t, 8, store.ErrStale, func(int) error { return c.Links.Replace(t.Context(), was, next) }), 1)
	result(c.Links.Get(t.Context(), was.ID)).is(t, next)

	stranger := next
	stranger.ID = secret.NewID()
	wantError(t, c.Links.Remove(t.Context(), was), store.ErrStale)
	wantError(t, c.Links.Remove(t.Context(), stranger), store.ErrStale)
	must(t, c.Links.Remove(t.Context(), next))
	wantHolder(t, c, was.Name, store.Holder{})
}

func renameMovesTheName(t *testing.T, c store.Catalog) {
	// The keys lie far apart, so that on two shards the rename crosses from one to the other.
	was, other := sampleLink(""), sampleLink("")
	was.Key, other.Key = "0"+was.Key, "z"+other.Key
	addLinks(t, c, was, other)
	next := was
	next.Name, next.Revision = other.Name, 1
	wantError(t, c.Links.Replace(t.Context(), was, next), store.ErrExists)
	wantHolder(t, c, was.Name, store.Holder{Link: &was})

	next.Key += "2"
	must(t, c.Links.Replace(t.Context(), was, next))
	wantHolder(t, c, was.Name, store.Holder{})
	wantHolder(t, c, next.Name, store.Holder{Link: &next})
}

func deletedHoldsName(t *testing.T, c store.Catalog) {
	was := sampleLink(secret.NewID())
	addLinks(t, c, was)
	deleted := was
	deleted.DeletedAt, deleted.Revision = was.CreatedAt, 1
	must(t, c.Links.Replace(t.Context(), was, deleted))
	wantHolder(t, c, was.Name, store.Holder{Link: &deleted})
	wantError(t, result(c.Links.Get(t.Context(), was.ID)).err, store.ErrNotFound)
	for _, q := range []store.LinkQuery{{}, {Key: was.Key}, {Words: []string{"example"}}} {
		q.Workspace, q.Limit = was.Workspace, 5
		result(c.Links.List(t.Context(), q)).is(t, nil)
	}

	successor := sampleLink(was.Workspace)
	successor.Name = was.Name
	must(t, c.Links.Replace(t.Context(), deleted, successor))
	result(c.Links.Get(t.Context(), successor.ID)).is(t, successor)
}

func pollLives(t *testing.T, c store.Catalog) {
	ctx, workspace := t.Context(), secret.NewID()
	older, was := samplePoll(workspace), samplePoll(workspace)
	older.CreatedAt = was.CreatedAt.Add(-time.Second)
	must(t, errors.Join(c.Polls.Create(ctx, was), c.Polls.Create(ctx, older)))
	addLinks(t, c, sampleLink(workspace))

	next := was
	next.Title, next.AllowChange, next.Revision = "Dinner?", true, 1
	must(t, c.Polls.Replace(ctx, was, next))
	wantError(t, c.Polls.Replace(ctx, was, next), store.ErrStale)
	result(c.Polls.Get(ctx, was.ID)).is(t, next)
	result(c.Polls.List(ctx, workspace, store.Page{Limit: 5})).is(t, []poll.Poll{next, older})
	result(c.Polls.List(ctx, workspace, store.Page{After: store.Position{CreatedAt: next.CreatedAt, ID: next.ID}, Limit: 5})).is(t, []poll.Poll{older})

	wantError(t, c.Polls.Remove(ctx, was), store.ErrStale)
	must(t, c.Polls.Remove(ctx, next))
	wantError(t, result(c.Polls.Get(ctx, was.ID)).err, store.ErrNotFound)
}

func releaseIsDue(t *testing.T, c store.Catalog) {
	ended := time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)
	expired, deleted, later, lasting, over := sampleLink(""), sampleLink(""), sampleLink(""), sampleLink(""), samplePoll("")
	expired.ExpiresAt, deleted.DeletedAt, later.ExpiresAt, over.ExpiresAt = ended, ended, ended.Add(time.Millisecond), ended
	addLinks(t, c, expired, deleted, later, lasting)
	must(t, c.Polls.Create(t.Context(), over))

	for _, want := range []int{2, 1, 0} {
		wantSame(t, len(result(c.Keys.Releasable(t.Context(), ended.Add(link.KeptFor), 2)).ok(t)), want)
		wantSame(t, len(result(c.Keys.Release(t.Context(), ended.Add(link.KeptFor), 2)).ok(t)), want)
	}
	result(c.Keys.Resolve(t.Context(), []link.Name{expired.Name, deleted.Name, over.Name(), lasting.Name})).
		is(t, []store.Holder{{}, {}, {}, {Link: &lasting}})
	result(c.Keys.Release(t.Context(), later.ReleaseAt(), 2)).is(t, []store.Holder{{Link: &later}})
}

func eachVisitsAll(t *testing.T, c store.Catalog) {
	workspace := secret.NewID()
	p := samplePoll(workspace)
	must(t, c.Polls.Create(t.Context(), p))
	want := map[string]int{p.ID: 1}
	links := make([]link.Link, 1100)
	for i := range links {
		links[i] = sampleLink(workspace)
		want[links[i].ID] = 1
	}
	links[0].DeletedAt = links[0].CreatedAt
	addLinks(t, c, links...)

	got := map[string]int{}
	must(t, c.Keys.Each(t.Context(), func(h store.Holder) error {
		if h.Poll != nil && h.Poll.Workspace == workspace {
			got[h.Poll.ID]++
		} else if h.Link != nil && h.Link.Workspace == workspace {
			got[h.Link.ID]++
		}
		return nil
	}))
	wantSame(t, got, want)
	enough := errors.New("enough")
	wantError(t, c.Keys.Each(t.Context(), func(store.Holder) error { return enough }), enough)
}
