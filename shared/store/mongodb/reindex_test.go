package mongodb

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"waypost/deploy/local/enginetest"
	"waypost/shared/link"
	"waypost/shared/store"
)

func TestOldLinksAreIndexedAgainAlsoAfterAnInterruption(t *testing.T) {
	const size = reindexPage + 2
	ctx, c := t.Context(), openClient(t)
	catalog, collection, links := c.Catalog(), c.db.Collection(keysCollection), make([]link.Link, size)
	for i := range links {
		links[i] = link.Link{ID: fmt.Sprintf("id%04d", i), Name: link.Name{Key: fmt.Sprint("Spring", i)}, Workspace: "w", Title: "Über alles", CreatedAt: time.UnixMilli(int64(i + 1))}
	}
	_, err := catalog.Links.Create(ctx, links)
	enginetest.Check(t, errors.Join(err, c.indexKeys(ctx), c.raiseFormat(ctx, is("version", 1))))
	_, err = collection.UpdateMany(ctx, doc(), doc(is("$unset", ascending("fold", "sketch0", "sketch1")), is("$set", doc(is("terms", []string{"über"}), is("words", " über")))))
	enginetest.Check(t, err)

	last := links[size-1]
	found := func() (n int) {
		holders, err := catalog.Keys.Find(ctx, []link.Name{links[2].Name, last.Folded(), links[0].Folded()})
		enginetest.Check(t, err)
		for _, h := range holders {
			if h.Link != nil {
				n++
			}
		}
		return n
	}
	examined(t, c, func() error { // which fails on a scan
		if n := found(); n != 1 {
			t.Errorf("before the migration an edge finds %d names, want only the exact one", n)
		}
		return nil
	})

	// A link that cannot be read stops the work on the second page.
	setTitle := func(id string, title any) {
		_, err := collection.UpdateOne(ctx, doc(is("id", id)), doc(is("$set", doc(is("body.title", title)))))
		enginetest.Check(t, err)
	}
	setTitle(last.ID, 1)
	if err := c.Migrate(ctx); err == nil {
		t.Fatal("the migration passed over a link")
	}
	if stored, err := c.format(ctx); err != nil || stored != (format{Version: 1, ReindexedTo: links[reindexPage-1].ID}) {
		t.Errorf("the format is %+v, %v", stored, err)
	}
	setTitle(last.ID, last.Title)
	setTitle(links[1].ID, 1) // and would stop a second run that began anew
	enginetest.Check(t, c.foldKeys(ctx))
	setTitle(links[1].ID, last.Title)
	enginetest.Check(t, c.Migrate(ctx))

	listed, err := catalog.Links.List(ctx, store.LinkQuery{Workspace: "w", Words: link.Words("uber alles"), Page: store.Page{Limit: 2 * size}})
	if n := found(); err != nil || len(listed) != size || n != 3 {
		t.Errorf("a search finds %d of %d links, and an edge %d of 3 names: %v", len(listed), size, n, err)
	}
}
