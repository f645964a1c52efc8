package sqlite

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"testing"
	"time"

	"github.com/pressly/goose/v3"

	"waypost/shared/link"
	"waypost/shared/store"
)

// firstCatalog writes a catalog of version 1 with the given number of links, and returns a connection to it.
func firstCatalog(t *testing.T, dir string, size int) *sql.DB {
	ctx := t.Context()
	db, err := openPool(filepath.Join(dir, CatalogFile), 1, "immediate", "journal_mode(WAL)")
	noError(t, err)
	t.Cleanup(func() { noError(t, db.Close()) })
	files, err := fs.Sub(migrations, "migrations/catalog")
	noError(t, err)
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	noError(t, err)
	_, err = provider.UpTo(ctx, 1)
	noError(t, err)
	tx, err := db.BeginTx(ctx, nil)
	noError(t, err)
	for i := range int64(size) {
		l := link.Link{ID: fmt.Sprint("id", i), Name: link.Name{Key: fmt.Sprint("Spring", i)}, Workspace: "w", Title: "Über", CreatedAt: time.UnixMilli(i).UTC()}
		body, err := json.Marshal(l)
		noError(t, err)
		_, err = tx.ExecContext(ctx, `INSERT INTO keys VALUES (?1, 'link', ?2, ?3, '', 'w', 0, ?4, NULL, ?5);
			INSERT INTO search (rowid, terms) VALUES (?1, '@77 über')`, firstPlace(l.CreatedAt), l.ID, l.Key, i, string(body))
		noError(t, err)
	}
	noError(t, tx.Commit())
	return db
}

func TestOldLinksAreIndexedAgainAlsoAfterAnInterruption(t *testing.T) {
	const size = reindexPage + 2
	ctx, dir := t.Context(), t.TempDir()
	db := firstCatalog(t, dir, size)
	last := fmt.Sprint("Spring", size-1)

	// A link that cannot be read stops the work on the second page.
	_, err := db.ExecContext(ctx, `UPDATE keys SET body = '!' || body WHERE key = ?`, last)
	noError(t, err)
	if _, err := Open(ctx, dir); err == nil {
		t.Fatal("a folder opened with half its index")
	}
	var done int
	noError(t, db.QueryRowContext(ctx, `SELECT count(fold) FROM keys`).Scan(&done))
	if done != reindexPage {
		t.Errorf("%d links are kept as done, want %d", done, reindexPage)
	}
	_, err = db.ExecContext(ctx, `UPDATE keys SET body = substr(body, 2) WHERE key = ?`, last)
	noError(t, err)

	stores := openFolder(t, dir).Stores
	for word, want := range map[string]int{"uber": size, "über": 0} {
		found, err := stores.Links.List(ctx, store.LinkQuery{Workspace: "w", Words: []string{word}, Page: store.Page{Limit: 2 * size}})
		if err != nil || len(found) != want {
			t.Errorf("the term %q has %d links, want %d: %v", word, len(found), want, err)
		}
	}
	holders, err := stores.Keys.Find(ctx, []link.Name{{Key: "spring0"}, link.Name{Key: last}.Folded()})
	if err != nil || holders[0].Link == nil || holders[1].Link == nil {
		t.Errorf("got %+v, %v", holders, err)
	}
}
