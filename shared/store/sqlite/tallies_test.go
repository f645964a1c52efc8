package sqlite

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/pressly/goose/v3"

	"waypost/shared/poll"
	"waypost/shared/store"
)

func TestALargeTallyOfVersion2IsMeasuredAndArchivedAgain(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	old, err := sql.Open("sqlite", filepath.Join(dir, "live.db"))
	noError(t, err)
	steps, err := goose.NewProvider(goose.DialectSQLite3, old, os.DirFS("migrations/live"))
	noError(t, err)
	_, err = steps.UpTo(ctx, 2)
	noError(t, err)
	_, err = old.ExecContext(ctx, `
		INSERT INTO tallies VALUES ('small', 0, '', 0, 0, 0, 1, 10000, 10000, 10000), ('large', 0, '', 0, 0, 0, 1, 10001, 10001, 10001);
		INSERT INTO tally_counts VALUES ('large', '0', 10001), ('large', '1', 0)`)
	noError(t, err, old.Close())

	f, archived, counters := openFolder(t, dir), "", 0
	noError(t, f.databases[1].reader.QueryRowContext(ctx, `SELECT counters FROM tallies WHERE poll = 'large'`).Scan(&counters),
		f.Stores.Tallies.Archive(ctx, func(tally poll.Tally) error {
			archived += fmt.Sprint(tally.Poll, tally.Counts)
			return nil
		}))
	if archived != "largemap[0:10001]" || counters != 1 {
		t.Errorf("archived %s, which has %d counters", archived, counters)
	}
}

func TestADamagedTallyFailsOnlyItsOwnVotes(t *testing.T) {
	ctx, f := t.Context(), openFolder(t, t.TempDir())
	var batches []store.Batch
	for _, id := range []string{"before", "damaged", "after"} {
		batches = append(batches, store.Batch{Gate: poll.Gate{Poll: id}, Votes: []*store.Vote{{Marks: "0"}}})
		noError(t, f.Stores.Tallies.Resume(ctx, poll.Gate{Poll: id}, poll.Tally{Ballots: store.ArchivedVoters}))
	}
	_, err := f.databases[1].exec(ctx, `INSERT INTO tally_log VALUES ('damaged', 1, 0, '')`) // the entry that its vote will write
	noError(t, err)
	f.Stores.Tallies.Cast(ctx, batches)
	for i, want := range []int64{1, 0, 1} {
		got, err := f.Stores.Tallies.Read(ctx, batches[i].Gate.Poll, poll.Stamp{Version: -1})
		if noError(t, err); got.Version != want || got.Counts["0"] != want || (batches[i].Err == nil) != (want == 1) {
			t.Errorf("got %+v, %v; want %d votes", got, batches[i].Err, want)
		}
	}
}
