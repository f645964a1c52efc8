package sqlite

import (
	"fmt"
	"testing"
	"time"

	driver "modernc.org/sqlite"

	"waypost/shared/link"
	"waypost/shared/store"
)

// pagesRead returns how many pages the one reading connection has looked at since the last call.
func pagesRead(t *testing.T, db *database) (pages int) {
	conn, err := db.reader.Conn(t.Context())
	noError(t, err)
	defer conn.Close()
	for _, counter := range []driver.DBStatusOp{driver.DBStatusCacheHit, driver.DBStatusCacheMiss} {
		noError(t, conn.Raw(func(raw any) error {
			n, _, err := raw.(driver.DBStatus).Status(counter, true)
			pages += n
			return err
		}))
	}
	return pages
}

func TestAPageOfLinksCostsAboutTheSameInAWorkspaceTenTimesAsLarge(t *testing.T) {
	deep := store.Page{After: store.Position{CreatedAt: time.UnixMilli(500_000), ID: "id500"}}
	queries := []store.LinkQuery{{}, {Page: deep}, {Key: "k7x"}, {Tag: "old"}, {Words: []string{"example"}, Page: deep}}
	for _, text := range []string{"k2999x", "nothing", "example", "exam", "e", "ol", "k", "example k2999x", "example old"} {
		queries = append(queries, store.LinkQuery{Words: link.Words(text)})
	}
	costs := func(size int) (pages []int) {
		f, links := openFolder(t, t.TempDir()), make([]link.Link, size)
		for i := range links {
			links[i] = link.Link{
				ID: fmt.Sprint("id", i), Name: link.Name{Key: fmt.Sprint("k", i, "x")}, Workspace: "w", URL: "https://example.com",
				Tags: []string{[]string{"old", "new"}[2*i/size]}, CreatedAt: time.UnixMilli(int64(i) * 1000),
			}
		}
		_, err := f.Stores.Links.Create(t.Context(), links)
		noError(t, err)
		// The index is a few segments for each power of four, in a number that rises and falls. One makes the sizes comparable.
		_, err = f.databases[0].exec(t.Context(), `INSERT INTO search (search) VALUES ('optimize')`)
		noError(t, err)
		f.databases[0].reader.SetMaxOpenConns(1)
		for _, q := range queries {
			q.Workspace, q.Limit = "w", 5
			_, err := f.Stores.Links.List(t.Context(), q)
			noError(t, err)
			pages = append(pages, pagesRead(t, f.databases[0]))
		}
		return pages
	}
	small, large := costs(3000), costs(30_000)
	for i, q := range queries {
		if small[i] == 0 || large[i] > 3*small[i] {
			t.Errorf("%+v: %d pages, then %d", q, small[i], large[i])
		}
	}
}
