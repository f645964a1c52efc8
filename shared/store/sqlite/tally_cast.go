package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"waypost/shared/poll"
	"waypost/shared/store"
)

// Cast counts all the batches in one transaction, so one sync of the disk serves them all.
func (s tallies) Cast(ctx context.Context, batches []store.Batch) {
	err := s.db.write(ctx, func(tx *sql.Tx) error {
		for i := range batches {
			b := &batches[i]
			if b.Err = failure(castBatch(ctx, tx, b)); b.Err != nil && !errors.Is(b.Err, store.ErrNotFound) {
				return b.Err
			}
		}
		return nil
	})
	for i := 0; err != nil && i < len(batches); i++ {
		batches[i].Err = err
	}
}

// count is the state that decides one batch, and what the batch changes.
type count struct {
	shut        store.Outcome // why no vote is admitted, or 0
	allowChange bool
	version     int64
	ballots     int64
	ballotOf    map[string]poll.Marks
	lengthOf    map[string]int // by key

	counted, added int
	sums           map[poll.Mark]int64
	newBallots     map[string]poll.Marks
	newKeys        map[string]int
}

func castBatch(ctx context.Context, tx *sql.Tx, b *store.Batch) error {
	now, pollID := time.Now(), b.Gate.Poll
	c, err := openCount(ctx, tx, b.Gate, now.UnixMilli())
	if err != nil {
		return err
	}
	voters, keys := map[string]bool{}, map[string]bool{}
	for _, v := range b.Votes {
		if v.Voter != "" && !v.Unseen {
			voters[v.Voter] = true
		}
		if v.Key != "" {
			keys[v.Key] = true
		}
	}
	if c.ballotOf, err = lookUp[poll.Marks](ctx, tx, `SELECT voter, marks FROM tally_voters
		WHERE poll = ?2 AND voter IN (SELECT key FROM json_each(?1))`, voters, pollID); err != nil {
		return err
	}
	if c.lengthOf, err = lookUp[int](ctx, tx, `SELECT key, options FROM vote_keys
		WHERE poll = ?2 AND key IN (SELECT wanted.key FROM json_each(?1) AS wanted)`, keys, pollID); err != nil {
		return err
	}
	for _, v := range b.Votes {
		if v.Outcome = c.decide(v); v.Outcome == store.Counted || v.Outcome == store.Replaced {
			c.add(v)
		}
	}
	if c.counted == 0 {
		return nil
	}
	if _, err := tx.ExecContext(ctx, `UPDATE tallies SET version = version + ?, ballots = ballots + ? WHERE poll = ?`, c.counted, c.added, pollID); err != nil {
		return err
	}
	if err := addToTally(ctx, tx, pollID, c.sums, c.newBallots); err != nil {
		return err
	}
	if err := c.log(ctx, tx, pollID); err != nil {
		return err
	}
	return writeEach(ctx, tx, `INSERT INTO vote_keys (poll, key, options, expires_at) SELECT ?2, key, value, ?3 FROM json_each(?1)`,
		c.newKeys, pollID, now.Add(store.KeyLife).UnixMilli())
}

// openCount adopts the gate if it is newer than the stored one, and tests whichever holds then.
func openCount(ctx context.Context, tx *sql.Tx, offered poll.Gate, now int64) (*count, error) {
	var g poll.Gate
	var heldUntil, counters int64
	c := &count{sums: map[poll.Mark]int64{}, newBallots: map[string]poll.Marks{}, newKeys: map[string]int{}}
	err := tx.QueryRowContext(ctx, `SELECT revision, shape, deadline, allow_change, held_until, version, ballots, counters FROM tallies WHERE poll = ?`,
		offered.Poll).Scan(&g.Revision, &g.Shape, &g.Deadline, &g.AllowChange, &heldUntil, &c.version, &c.ballots, &counters)
	if err == nil && offered.Revision > g.Revision {
		g, heldUntil = offered, 0
		_, err = tx.ExecContext(ctx, `UPDATE tallies SET revision = ?, shape = ?, deadline = ?, allow_change = ?, held_until = 0 WHERE poll = ?`,
			g.Revision, g.Shape, g.Deadline, g.AllowChange, g.Poll)
	}
	c.allowChange = g.AllowChange
	switch {
	case g.Deadline != 0 && now >= g.Deadline:
		c.shut = store.Closed
	case g.Shape != offered.Shape || now < heldUntil:
		c.shut = store.Changing
	case counters >= poll.MaxCounters:
		c.shut = store.Full
	}
	return c, err
}

func (c *count) decide(v *store.Vote) store.Outcome {
	v.FirstLen = c.lengthOf[v.Key]
	switch {
	case v.FirstLen > 0:
		return store.Repeated
	case c.shut != 0:
		return c.shut
	case v.Barred:
		return store.Barred
	case c.ballotOf[v.Voter] == "":
		return store.Counted
	case c.allowChange:
		return store.Replaced
	}
	return store.Refused
}

func (c *count) add(v *store.Vote) {
	if c.counted++; v.Outcome == store.Counted {
		c.added++
	}
	for mark := range c.ballotOf[v.Voter].All() {
		c.sums[mark]--
	}
	for mark := range v.Marks.All() {
		c.sums[mark]++
	}
	if v.Voter != "" {
		c.ballotOf[v.Voter], c.newBallots[v.Voter] = v.Marks, v.Marks
	}
	if v.Key != "" {
		c.lengthOf[v.Key], c.newKeys[v.Key] = v.Marks.Len(), v.Marks.Len()
	}
}

// log keeps the batch's ballots for EachChange, if the tally is large.
func (c *count) log(ctx context.Context, tx *sql.Tx, pollID string) error {
	if c.ballots+int64(c.added) <= store.ArchivedVoters {
		return nil
	}
	var list []byte
	for voter, marks := range c.newBallots {
		list = poll.AppendVoter(list, voter, marks)
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO tally_log (poll, version, before, voters) VALUES (?, ?, ?, ?)`,
		pollID, c.version+int64(c.counted), c.version, string(list))
	return err
}

func addToTally(ctx context.Context, tx *sql.Tx, pollID string, sums map[poll.Mark]int64, ballots map[string]poll.Marks) error {
	if err := writeEach(ctx, tx, `INSERT INTO tally_counts (poll, mark, count) SELECT ?2, key, value FROM json_each(?1) WHERE value != 0
		ON CONFLICT DO UPDATE SET count = count + excluded.count`, sums, pollID); err != nil {
		return err
	}
	return writeEach(ctx, tx, `REPLACE INTO tally_voters (poll, voter, marks) SELECT ?2, key, value FROM json_each(?1)`, ballots, pollID)
}

// writeEach runs a statement once for many rows, which it gets as a JSON object in its first parameter.
func writeEach[K ~string, V any](ctx context.Context, tx *sql.Tx, statement string, rows map[K]V, args ...any) error {
	if len(rows) == 0 {
		return nil
	}
	object, err := json.Marshal(rows)
	if err == nil {
		_, err = tx.ExecContext(ctx, statement, append([]any{string(object)}, args...)...)
	}
	return err
}

// lookUp runs a query for many names, which it gets as the keys of a JSON object.
func lookUp[V any](ctx context.Context, tx *sql.Tx, query string, names map[string]bool, pollID string) (map[string]V, error) {
	if len(names) == 0 {
		return map[string]V{}, nil
	}
	object, err := json.Marshal(names)
	if err != nil {
		return nil, err
	}
	return pairs[string, V](ctx, tx, query, string(object), pollID)
}
