package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"math"
	"sync/atomic"
	"time"

	"waypost/shared/poll"
	"waypost/shared/store"
)

// archivePause separates the polls that Archive copies while votes arrive. Without it, archiving 1,000 busy
// polls takes half the processor from votes, which are already safe on the same disk.
const archivePause = 10 * time.Millisecond

// tallies implements store.Tallies. It keeps a tally until Delete, whatever its gate's DropAt.
type tallies struct {
	db         *database
	statements *castStatements
	// casts counts the calls of Cast.
	casts *atomic.Int64
}

func (s tallies) Hold(ctx context.Context, gate poll.Gate) (empty bool, err error) {
	err = s.db.write(ctx, func(tx *sql.Tx) error {
		return tx.QueryRowContext(ctx, `UPDATE tallies SET held_until = iif(ballots = 0 AND revision <= ?, ?, held_until)
			WHERE poll = ? RETURNING ballots = 0`, gate.Revision, time.Now().Add(store.MarkerLife).UnixMilli(), gate.Poll).Scan(&empty)
	})
	return empty, err
}

func (s tallies) Clock(ctx context.Context, pollID string) (clock store.Clock, err error) {
	// The writer is asked, so that a batch that was decided before this time is committed by the answer.
	err = s.db.write(ctx, func(tx *sql.Tx) error {
		clock.Now = time.UnixMilli(time.Now().UnixMilli()).UTC()
		return tx.QueryRowContext(ctx, `SELECT ifnull((SELECT revision FROM tallies WHERE poll = ?), -1)`, pollID).Scan(&clock.Revision)
	})
	return clock, err
}

func (s tallies) Read(ctx context.Context, pollID string, known poll.Stamp) (poll.Tally, error) {
	return s.load(ctx, pollID, known, -1)
}

func (s tallies) Summary(ctx context.Context, pollID string) (poll.Tally, error) {
	t := poll.Tally{Poll: pollID}
	err := s.db.reader.QueryRowContext(ctx, summaryQuery, pollID).Scan(&t.Epoch, &t.Version, &t.Ballots)
	return t, failure(err)
}

const summaryQuery = `SELECT epoch, version, ballots FROM tallies WHERE poll = ?`

func (s tallies) Export(ctx context.Context, pollID string) (poll.Tally, error) {
	return s.load(ctx, pollID, poll.Stamp{Version: -1}, math.MaxInt64)
}

// load includes the voters if there are no more ballots than mostBallots.
func (s tallies) load(ctx context.Context, pollID string, known poll.Stamp, mostBallots int64) (poll.Tally, error) {
	t := poll.Tally{Poll: pollID}
	tx, err := s.db.reader.BeginTx(ctx, nil)
	if err != nil {
		return t, failure(err)
	}
	defer func() { _ = tx.Rollback() }() // it only reads
	err = tx.QueryRowContext(ctx, summaryQuery, pollID).Scan(&t.Epoch, &t.Version, &t.Ballots)
	if err == nil && t.Stamp != known {
		t.Counts, err = pairs[poll.Mark, int64](ctx, tx, `SELECT mark, count FROM tally_counts WHERE poll = ?`, pollID)
	}
	if err == nil && t.Ballots <= mostBallots {
		t.Voters, err = pairs[string, poll.Marks](ctx, tx, `SELECT voter, marks FROM tally_voters WHERE poll = ?`, pollID)
	}
	return t, failure(err)
}

func (s tallies) Ballot(ctx context.Context, pollID, voter string) (marks poll.Marks, err error) {
	err = s.db.reader.QueryRowContext(ctx, `SELECT ifnull((SELECT marks FROM tally_voters WHERE poll = ?1 AND voter = ?2), '')
		FROM tallies WHERE poll = ?1`, pollID, voter).Scan(&marks)
	return marks, failure(err)
}

func (s tallies) Resume(ctx context.Context, g poll.Gate, from poll.Tally) error {
	return s.ResumeParts(ctx, g, store.OnePart(from))
}

// ResumeParts is one transaction, however large the tally: one with votes is resumed only by a restore, or if live.db was lost.
func (s tallies) ResumeParts(ctx context.Context, g poll.Gate, from store.TallyParts) error {
	return s.db.write(ctx, func(tx *sql.Tx) error {
		added, err := changedRows(tx.ExecContext(ctx, `INSERT INTO tallies
			(poll, revision, shape, deadline, allow_change, held_until, epoch, version, ballots, archived)
			VALUES (?1, ?2, ?3, ?4, ?5, 0, ?6, ?7, ?8, ?7) ON CONFLICT DO NOTHING`,
			g.Poll, g.Revision, g.Shape, g.Deadline, g.AllowChange, from.Epoch, from.Version, from.Ballots))
		if err != nil || added == 0 {
			return err
		}
		for i := range from.Len {
			part, err := from.Get(ctx, i)
			if err == nil {
				counts, voters := byPoll[poll.Mark, int64]{}, byPoll[string, poll.Marks]{}
				maps.Copy(counts.of(g.Poll), part.Counts)
				maps.Copy(voters.of(g.Poll), part.Voters)
				err = s.statements.addToTallies(ctx, tx, counts, voters)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (s tallies) Archive(ctx context.Context, save func(poll.Tally) error) error {
	changed, err := pairs[string, int64](ctx, s.db.reader, `SELECT poll, version FROM tallies WHERE version != archived`)
	if err != nil {
		return err
	}
	var unsaved error
	casts := s.casts.Load()
	for pollID := range changed {
		if s.casts.Load() != casts {
			select {
			case <-ctx.Done():
				return failure(ctx.Err())
			case <-time.After(archivePause):
			}
			casts = s.casts.Load()
		}
		// One poll that cannot be saved must not hold up the rest.
		if err := s.archiveOne(ctx, pollID, save); err != nil && !errors.Is(err, store.ErrNotFound) {
			unsaved = err
		}
	}
	return unsaved
}

func (s tallies) archiveOne(ctx context.Context, pollID string, save func(poll.Tally) error) error {
	t, err := s.load(ctx, pollID, poll.Stamp{}, store.ArchivedVoters)
	if err != nil {
		return err
	}
	if err := save(t); err != nil {
		return err
	}
	return s.db.write(ctx, func(tx *sql.Tx) error {
		same, err := changedRows(tx.ExecContext(ctx, `UPDATE tallies SET archived = ? WHERE poll = ? AND epoch = ?`, t.Version, pollID, t.Epoch))
		if err == nil && same > 0 {
			_, err = tx.ExecContext(ctx, `DELETE FROM tally_log WHERE poll = ? AND version <= ?`, pollID, t.Version)
		}
		return err
	})
}

func (s tallies) Delete(ctx context.Context, pollID string) error {
	_, err := s.db.exec(ctx, `DELETE FROM tallies WHERE poll = ?`, pollID)
	return err
}

// pairs returns the rows of a query of two columns as a map.
func pairs[K comparable, V any](ctx context.Context, from querier, query string, args ...any) (map[K]V, error) {
	found := map[K]V{}
	return found, eachRow(ctx, from, func(rows *sql.Rows) error {
		var key K
		var value V
		err := rows.Scan(&key, &value)
		found[key] = value
		return err
	}, query, args...)
}
