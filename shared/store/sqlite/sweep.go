package sqlite

import (
	"context"
	"time"
)

// sweepBatch keeps a sweep from holding the writer for long.
const sweepBatch = 2000

// keepSweeping deletes the expired rows of live.db until ctx ends.
func keepSweeping(ctx context.Context, live *database) {
	ticker := time.NewTicker(sweepEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-ticker.C:
			// Reads ignore expired rows, so a sweep that fails only leaves more for the next.
			_ = sweep(ctx, live, now)
		}
	}
}

// sweep deletes expired rows. Each table must have a rowid and an indexed expires_at, in Unix milliseconds.
func sweep(ctx context.Context, live *database, now time.Time) error {
	for _, table := range []string{"sessions", "visit_attempts", "vote_keys", "missed_keys"} {
		statement := "DELETE FROM " + table + " WHERE rowid IN (SELECT rowid FROM " + table + " WHERE expires_at <= ? LIMIT ?)"
		for deleted := int64(sweepBatch); deleted == sweepBatch; {
			var err error
			if deleted, err = live.exec(ctx, statement, now.UnixMilli(), sweepBatch); err != nil {
				return err
			}
		}
	}
	return nil
}
