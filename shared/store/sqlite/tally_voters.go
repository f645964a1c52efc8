package sqlite

import (
	"context"
	"database/sql"

	"waypost/shared/poll"
	"waypost/shared/store"
)

// voterPage is how many voters one query reads. No entry of the log holds more.
const voterPage = 2 * store.MaxVotes

func (s tallies) EachVoter(ctx context.Context, pollID string, visit func(poll.VoterList) error) error {
	var list []byte
	for last := ""; ; {
		list = list[:0]
		if err := eachRow(ctx, s.db.reader, func(rows *sql.Rows) error {
			var marks poll.Marks
			err := rows.Scan(&last, &marks)
			list = poll.AppendVoter(list, last, marks)
			return err
		}, `SELECT voter, marks FROM tally_voters WHERE poll = ? AND voter > ? ORDER BY voter LIMIT ?`, pollID, last, voterPage); err != nil || len(list) == 0 {
			return err
		}
		if err := visit(poll.VoterList(list)); err != nil {
			return err
		}
	}
}

type logEntry struct {
	before, version int64
	voters          poll.VoterList
}

func scanLogEntry(rows *sql.Rows) (e logEntry, err error) {
	err = rows.Scan(&e.before, &e.version, &e.voters)
	return e, err
}

func (s tallies) EachChange(ctx context.Context, pollID string, since, until poll.Stamp, visit func(poll.VoterList) error) error {
	if since.Epoch != until.Epoch {
		return store.ErrStale
	}
	for at := since.Version; at < until.Version; {
		entries, err := allRows(ctx, s.db.reader, scanLogEntry, `SELECT before, version, voters FROM tally_log
			WHERE poll = ? AND version > ? AND version <= ? ORDER BY version`, pollID, at, min(at+voterPage, until.Version))
		if err != nil {
			return err
		}
		if len(entries) == 0 || entries[0].before != at {
			return store.ErrStale
		}
		for _, e := range entries {
			if err := visit(e.voters); err != nil {
				return err
			}
			at = e.version
		}
	}
	now, err := s.Summary(ctx, pollID)
	if err == nil && now.Epoch != until.Epoch {
		return store.ErrStale
	}
	return err
}
