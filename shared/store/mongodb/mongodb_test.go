package mongodb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/errgroup"

	"waypost/deploy/local/enginetest"
	"waypost/shared/account"
	"waypost/shared/link"
	"waypost/shared/store"
)

func openClient(t *testing.T) *Client {
	t.Helper()
	c, err := Open(enginetest.MongoURL(t))
	enginetest.Check(t, err)
	t.Cleanup(func() { enginetest.Check(t, c.Close()) })
	return c
}

func TestABadURLIsExplainedWithoutItsPassword(t *testing.T) {
	for _, url := range []string{
		"postgres://u:hunter2@127.0.0.1", "mongodb://u:hunter2%zz@127.0.0.1", "mongodb://u:hunter2/x@127.0.0.1", "mongodb://u:a@b:hunter2@127.0.0.1",
		"mongodb://u:hunter2@127.0.0.1:port", "mongodb://u:hunter2@127.0.0.1/?tls=maybe",
	} {
		if _, err := Open(url); err == nil || strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "%zz") {
			t.Errorf("%s: got %v", url, err)
		}
	}
}

func TestManyMigrateAtOnceAndNoneTouchesALaterFormat(t *testing.T) {
	ctx, c := t.Context(), openClient(t)
	enginetest.Check(t, c.CheckVersion(ctx))
	var controls errgroup.Group
	for range 4 {
		controls.Go(func() error { return c.Migrate(ctx) })
	}
	enginetest.Check(t, controls.Wait())

	_, err := c.db.Collection(formatCollection).UpdateByID(ctx, "catalog", doc(is("$inc", doc(is("version", 1)))))
	enginetest.Check(t, err)
	for _, look := range []func(context.Context) error{c.Migrate, c.CheckVersion} {
		if err := look(ctx); !errors.As(err, new(*store.NewerError)) {
			t.Errorf("got %v", err)
		}
	}
}

// examined returns how many index entries or documents MongoDB looks at for what do asks of it, and how many documents.
func examined(t *testing.T, c *Client, do func() error) (total, fetched int) {
	t.Helper()
	ctx, profile := t.Context(), c.db.Collection("system.profile")
	enginetest.Check(t, errors.Join(c.db.RunCommand(ctx, doc(is("profile", 2))).Err(), do(), c.db.RunCommand(ctx, doc(is("profile", 0))).Err()))
	type operation struct {
		Keys      int    `bson:"keysExamined"`
		Documents int    `bson:"docsExamined"`
		Plan      string `bson:"planSummary"`
	}
	operations, err := findAll[operation](ctx, profile, doc(is("planSummary", doc(is("$exists", true)))), options.Find())
	enginetest.Check(t, errors.Join(err, profile.Drop(ctx)))
	if len(operations) == 0 {
		t.Error("no query was profiled")
	}
	for _, o := range operations {
		fetched += o.Documents
		if total += max(o.Keys, o.Documents); o.Plan == "COLLSCAN" {
			t.Error("a query scanned a collection")
		}
	}
	return total, fetched
}

func TestNoQueryLooksAtMuchOfALargeWorkspace(t *testing.T) {
	const size, most = 20_000, 8 * firstBudget
	ctx, c := t.Context(), openClient(t)
	catalog, links := c.Catalog(), make([]link.Link, size)
	for i := range links {
		links[i] = link.Link{
			ID: fmt.Sprint("id", i), Name: link.Name{Key: fmt.Sprint("k", i)}, Workspace: "w", URL: "https://example.com",
			Title: []string{"old", "newsletters"}[2*i/size], Tags: []string{fmt.Sprint("half", 2*i/size)}, CreatedAt: time.UnixMilli(int64(i + 1)),
		}
	}
	var both []string // newest first
	for i := size/2 - 1; i > 0; i -= 20 {
		links[i].Title += " newsletterx" // which has the same sketch
		if i%1000 == 19 {
			links[i].Title += " newsletters"
			both = append(both, links[i].ID)
		}
	}
	enginetest.Check(t, errors.Join(c.Migrate(ctx), catalog.Tickets.Insert(ctx, account.Ticket{ID: "t"})))
	_, err := catalog.Links.Create(ctx, links)
	enginetest.Check(t, err)

	deep := store.Page{After: store.Position{CreatedAt: links[size/4].CreatedAt, ID: links[size/4].ID}}
	for name, q := range map[string]store.LinkQuery{
		"the first page":                     {},
		"a deep page":                        {Page: deep},
		"a key":                              {Key: "k7"},
		"an old tag":                         {Tag: "half0"},
		"a rare word":                        {Words: []string{"k777"}},
		"an unknown word":                    {Words: []string{"nothing"}},
		"a word of every link":               {Words: []string{"example"}},
		"a deep page of that":                {Words: []string{"example"}, Page: deep},
		"the start of an old word":           {Words: []string{"ol"}},
		"the start of every key":             {Words: []string{"k"}},
		"a common word with a rare one":      {Words: []string{"example", "k777"}},
		"a common word with a start of many": {Words: []string{"example", "k19"}},
		"a common word with an old tag":      {Words: []string{"example"}, Tag: "half0"},
		"a common word with an old word":     {Words: []string{"example", "old"}},
	} {
		q.Workspace, q.Limit = "w", 50
		n, _ := examined(t, c, func() error {
			_, err := catalog.Links.List(ctx, q)
			return err
		})
		if n > most {
			t.Errorf("%s: looked at %d of %d links", name, n, size)
		}
	}

	for _, q := range []store.LinkQuery{{Words: []string{"old", "newsletters"}}, {Words: []string{"newsletters"}, Tag: "half0"}} {
		q.Workspace, q.Limit = "w", len(both)-1
		var got []string
		_, fetched := examined(t, c, func() error {
			for {
				page, err := catalog.Links.List(ctx, q)
				for _, l := range page {
					got, q.After = append(got, l.ID), store.Position{CreatedAt: l.CreatedAt, ID: l.ID}
				}
				if err != nil || len(page) < q.Limit {
					return err
				}
			}
		})
		if !slices.Equal(got, both) || fetched > size/2 {
			t.Errorf("%v, which seldom meet: fetched %d links and found %v, want %v", q.Words, fetched, got, both)
		}
	}

	if n, _ := examined(t, c, func() error {
		_, err1 := catalog.Keys.Resolve(ctx, []link.Name{{Key: "k1"}, {Key: "k2"}, {Domain: "go.example", Key: "k1"}})
		_, err2 := catalog.Keys.Release(ctx, time.Now(), 100)
		_, err3 := catalog.Links.Get(ctx, "id5")
		_, err4 := catalog.Polls.List(ctx, "w", store.Page{Limit: 50})
		_, err5 := catalog.Tickets.All(ctx, store.Where{})
		_, err6 := catalog.Keys.Find(ctx, []link.Name{{Key: "k1"}, {Key: "unknown"}})
		return errors.Join(err1, err2, err3, err4, err5, err6, catalog.Records.Expire(ctx, "tickets", time.Now()), catalog.Links.Remove(ctx, links[3]))
	}); n > 20 {
		t.Errorf("the lookups looked at %d entries", n)
	}
}
