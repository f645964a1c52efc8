package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

func noError(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func openFolder(t *testing.T, dir string) *Folder {
	t.Helper()
	f, err := Open(t.Context(), dir)
	noError(t, err)
	t.Cleanup(func() { noError(t, f.Close()) })
	return f
}

func TestAFolderIsPrivateAndCanBeReadWhileItIsWritten(t *testing.T) {
	ctx, dir := t.Context(), filepath.Join(t.TempDir(), "my data?#%41")
	server := openFolder(t, dir)
	noError(t, server.Stores.Users.Insert(ctx, account.User{ID: "u"}))
	unfinished, err := server.databases[0].writer.BeginTx(ctx, nil)
	noError(t, err)
	_, err = openFolder(t, dir).Stores.Users.Get(ctx, "u")
	noError(t, err, unfinished.Rollback())

	files, err := os.ReadDir(dir)
	noError(t, err)
	for _, file := range files {
		if info, err := file.Info(); err != nil || info.Mode() != 0o600 {
			t.Errorf("%s: %v, %v", file.Name(), info, err)
		}
	}
}

func TestALaterSchemaIsRefusedByName(t *testing.T) {
	dir := t.TempDir()
	_, err := openFolder(t, dir).databases[1].exec(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)`)
	noError(t, err)
	_, err = Open(t.Context(), dir)
	if newer, ok := errors.AsType[*store.NewerError](err); !ok || newer.Found != 999 || !strings.Contains(newer.What, "live.db") {
		t.Errorf("got %v", err)
	}
}

func TestAFullDiskIsAwayAndStoresNothing(t *testing.T) {
	ctx, f := t.Context(), openFolder(t, t.TempDir())
	_, err := f.databases[0].exec(ctx, `PRAGMA max_page_count = 1`)
	noError(t, err)
	_, err = f.Stores.Links.Create(ctx, []link.Link{{ID: "a"}, {ID: "b", Name: link.Name{Key: "b"}, URL: strings.Repeat("x", 1<<20)}})
	if _, missing := f.Stores.Links.Get(ctx, "a"); !fault.Is(err, fault.Unavailable) || !errors.Is(missing, store.ErrNotFound) {
		t.Errorf("creating: %v; reading: %v", err, missing)
	}
}

func TestASweepRemovesOnlyExpiredSessions(t *testing.T) {
	ctx, f := t.Context(), openFolder(t, t.TempDir())
	live, left := f.databases[1], ""
	noError(t, f.Stores.Sessions.Put(ctx, "short", account.Session{}, time.Minute), f.Stores.Sessions.Put(ctx, "long", account.Session{}, time.Hour),
		sweep(ctx, live, time.Now().Add(10*time.Minute)), live.reader.QueryRowContext(ctx, `SELECT group_concat(hash) FROM sessions`).Scan(&left))
	if left != "long" {
		t.Errorf("left are %q", left)
	}
}

func TestAMarkerStandsForItsLifeAlsoWhenThereIsNoRoomForIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCache()
		for i := range mostMarkers + 10 {
			noError(t, c.MarkChanging(t.Context(), fmt.Sprint("/", i)))
		}
		for _, want := range []bool{true, false} {
			time.Sleep(store.MarkerLife - time.Millisecond)
			got, err := c.Get(t.Context(), []string{"/0", fmt.Sprint("/", mostMarkers)})
			if err != nil || got[0].Changing != want || got[1].Changing != want || c.markers.Len() > mostMarkers {
				t.Errorf("got %v, %v with %d markers, want %v", got, err, c.markers.Len(), want)
			}
		}
	})
}

func TestAWatcherThatFallsBehindIsTold(t *testing.T) {
	c := newCache()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	err := c.Watch(ctx, func(string) {}, func() {
		for range mostNotices + 1 {
			noError(t, c.Publish(ctx, "/a"))
		}
	})
	if !fault.Is(err, fault.Unavailable) {
		t.Errorf("got %v", err)
	}
}
