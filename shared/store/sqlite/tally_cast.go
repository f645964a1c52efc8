package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/store"
)

// castStatements each handle all the polls of a Cast, which they get as JSON in their first parameter.
// They are prepared once, because compiling one costs more than running it.
type castStatements struct {
	readTallies, readVoters, readKeys, readCounts       *sql.Stmt
	setTallies, addCounts, setVoters, addKeys, addToLog *sql.Stmt
}

func prepareCast(ctx context.Context, writer *sql.DB) (s *castStatements, err error) {
	prepare := func(statement string) (prepared *sql.Stmt) {
		if err == nil {
			prepared, err = writer.PrepareContext(ctx, statement)
		}
		return prepared
	}
	// A byPoll as rows: p.key is the poll, and e.key and e.value are one of its entries.
	const entries = ` FROM json_each(?1) AS p CROSS JOIN json_each(p.value) AS e `
	s = &castStatements{
		readTallies: prepare(`SELECT p.key, revision, shape, deadline, allow_change, held_until, version, ballots, counters
			FROM json_each(?1) AS p CROSS JOIN tallies ON poll = p.value`),
		readVoters: prepare(`SELECT poll, voter, marks` + entries + `CROSS JOIN tally_voters ON poll = p.key AND voter = e.key`),
		readKeys:   prepare(`SELECT poll, k.key, options` + entries + `CROSS JOIN vote_keys AS k ON poll = p.key AND k.key = e.key`),
		readCounts: prepare(`SELECT poll, mark, count` + entries + `CROSS JOIN tally_counts ON poll = p.key AND mark = e.key`),
		setTallies: prepare(`UPDATE tallies SET version = p.value ->> 0, ballots = p.value ->> 1 FROM json_each(?1) AS p WHERE poll = p.key`),
		addCounts: prepare(`INSERT INTO tally_counts (poll, mark, count) SELECT p.key, e.key, e.value` + entries + `WHERE e.value != 0
			ON CONFLICT DO UPDATE SET count = count + excluded.count`),
		setVoters: prepare(`REPLACE INTO tally_voters (poll, voter, marks) SELECT p.key, e.key, e.value` + entries),
		addKeys:   prepare(`INSERT INTO vote_keys (poll, key, options, expires_at) SELECT p.key, e.key, e.value, ?2` + entries),
		addToLog:  prepare(`INSERT INTO tally_log (poll, version, before, voters) VALUES (?, ?, ?, ?)`),
	}
	return s, failure(err)
}

// byPoll holds a map for each poll.
type byPoll[K ~string, V any] map[string]map[K]V

// of returns the poll's map, which it creates if need be.
func (m byPoll[K, V]) of(pollID string) map[K]V {
	if m[pollID] == nil {
		m[pollID] = map[K]V{}
	}
	return m[pollID]
}

// Cast counts all the batches in one transaction, so one sync of the disk serves them all.
func (s tallies) Cast(ctx context.Context, batches []store.Batch) {
	s.casts.Add(1)
	var castErr error
	err := s.db.write(ctx, func(tx *sql.Tx) error {
		// The transaction ends with ctx. The driver would start a goroutine to watch it for each statement.
		castErr = failure(newCasting(tx, s.statements).run(context.WithoutCancel(ctx), batches))
		return castErr
	})
	// If the disk is not at fault, one damaged tally may be. Nothing was committed, so each poll can try alone.
	alone := castErr != nil && !fault.Is(castErr, fault.Unavailable) && len(batches) > 1
	for i := 0; err != nil && i < len(batches); i++ {
		if batches[i].Err = err; alone {
			s.Cast(ctx, batches[i:i+1])
		}
	}
}

// casting is the transaction of one Cast: what it has read, and what it will write.
type casting struct {
	tx         *sql.Tx
	statements *castStatements
	now        time.Time

	ballotOf, newBallots byPoll[string, poll.Marks]
	lengthOf, newKeys    byPoll[string, int] // the number of options that each idempotency key counted
	sums                 byPoll[poll.Mark, int64]
	countOf              byPoll[string, int64] // the stored counters that votes with text depend on
	totals               map[string][2]int64   // each changed tally's version and ballots
}

func newCasting(tx *sql.Tx, statements *castStatements) *casting {
	return &casting{
		tx: tx, statements: statements, now: time.Now(),
		ballotOf: byPoll[string, poll.Marks]{}, newBallots: byPoll[string, poll.Marks]{},
		lengthOf: byPoll[string, int]{}, newKeys: byPoll[string, int]{},
		sums: byPoll[poll.Mark, int64]{}, countOf: byPoll[string, int64]{}, totals: map[string][2]int64{},
	}
}

// tallyRow is a row of the table tallies.
type tallyRow struct {
	found                                 bool
	gate                                  poll.Gate
	heldUntil, version, ballots, counters int64
}

func (c *casting) run(ctx context.Context, batches []store.Batch) error {
	rows, err := c.read(ctx, batches)
	for i := 0; err == nil && i < len(batches); i++ {
		if batches[i].Err = store.ErrNotFound; rows[i].found {
			batches[i].Err, err = nil, c.castBatch(ctx, &batches[i], rows[i])
		}
	}
	if err == nil {
		err = execJSON(ctx, c.tx, c.statements.setTallies, c.totals)
	}
	if err == nil {
		err = c.statements.addToTallies(ctx, c.tx, c.sums, c.newBallots)
	}
	if err == nil {
		err = execJSON(ctx, c.tx, c.statements.addKeys, c.newKeys, c.now.Add(store.KeyLife).UnixMilli())
	}
	return err
}

// read returns each batch's tally, and looks up the earlier ballots and idempotency keys of its votes.
func (c *casting) read(ctx context.Context, batches []store.Batch) ([]tallyRow, error) {
	ids, found := make([]string, len(batches)), make([]tallyRow, len(batches))
	voters, keys := byPoll[string, bool]{}, byPoll[string, bool]{}
	for i, b := range batches {
		ids[i] = b.Gate.Poll
		for _, v := range b.Votes {
			if v.Voter != "" && !v.Unseen {
				voters.of(ids[i])[v.Voter] = true
			}
			if v.Key != "" {
				keys.of(ids[i])[v.Key] = true
			}
		}
	}
	i, r := 0, tallyRow{found: true}
	columns := []any{&i, &r.gate.Revision, &r.gate.Shape, &r.gate.Deadline, &r.gate.AllowChange, &r.heldUntil, &r.version, &r.ballots, &r.counters}
	err := queryJSON(ctx, c.tx, c.statements.readTallies, ids, columns, func() { found[i] = r })
	if err == nil {
		err = lookUp(ctx, c.tx, c.statements.readVoters, voters, c.ballotOf)
	}
	if err == nil {
		err = lookUp(ctx, c.tx, c.statements.readKeys, keys, c.lengthOf)
	}
	if err == nil {
		err = lookUp(ctx, c.tx, c.statements.readCounts, c.textCounters(batches), c.countOf)
	}
	return found, err
}

// castBatch adopts the batch's gate if it is newer than the stored one, and decides its votes.
func (c *casting) castBatch(ctx context.Context, b *store.Batch, t tallyRow) error {
	g, before := b.Gate, t.version
	if g.Revision > t.gate.Revision {
		t.gate, t.heldUntil = g, 0
		if _, err := c.tx.ExecContext(ctx, `UPDATE tallies SET revision = ?, shape = ?, deadline = ?, allow_change = ?, held_until = 0 WHERE poll = ?`,
			g.Revision, g.Shape, g.Deadline, g.AllowChange, g.Poll); err != nil {
			return err
		}
	}
	rejection := t.rejection(g.Shape, c.now.UnixMilli())
	for _, v := range b.Votes {
		earlier := c.ballotOf[g.Poll][v.Voter]
		switch v.FirstLen = c.lengthOf[g.Poll][v.Key]; {
		case v.FirstLen > 0:
			v.Outcome = store.Repeated
		case rejection != 0:
			v.Outcome = rejection
		case v.Barred:
			v.Outcome = store.Barred
		case v.Needs != "" && c.count(g.Poll, v.Needs) == 0:
			v.Outcome = store.Missing
		case earlier != "" && !t.gate.AllowChange:
			v.Outcome = store.Refused
		case g.MaxTexts != 0 && c.count(g.Poll, v.Marks.Asker()) >= poll.MaxEntriesEach:
			v.Outcome = store.TooMany
		case g.Quiz && earlier == "" && t.ballots >= poll.MaxPlayers, !c.put(&g, v.Marks, earlier):
			v.Outcome = store.NoRoom
		case earlier == "":
			v.Outcome, t.version, t.ballots = store.Counted, t.version+1, t.ballots+1
			c.remember(&g, v)
		default:
			v.Outcome, t.version = store.Replaced, t.version+1
			c.remember(&g, v)
		}
	}
	if t.version == before {
		return nil
	}
	if c.totals[g.Poll] = [2]int64{t.version, t.ballots}; t.ballots <= store.ArchivedVoters {
		return nil
	}
	// A large tally logs the batch's ballots for EachChange.
	var list []byte
	for voter, marks := range c.newBallots[g.Poll] {
		list = poll.AppendVoter(list, voter, marks)
	}
	_, err := c.tx.StmtContext(ctx, c.statements.addToLog).ExecContext(ctx, g.Poll, t.version, before, string(list))
	return err
}

// rejection returns why the tally takes no votes of this shape, or 0.
func (t tallyRow) rejection(shape string, now int64) store.Outcome {
	switch {
	case t.gate.Deadline != 0 && now >= t.gate.Deadline:
		return store.Closed
	case t.gate.Shape != shape || now < t.heldUntil:
		return store.Changing
	case t.counters >= poll.MaxCounters:
		return store.Full
	}
	return 0
}

// remember keeps the ballot and the idempotency key of a vote that counts.
func (c *casting) remember(g *poll.Gate, v *store.Vote) {
	pollID, marks := g.Poll, v.Marks
	if g.Quiz {
		marks = marks.At(c.now.UnixMilli())
	}
	if v.Voter != "" {
		c.ballotOf.of(pollID)[v.Voter], c.newBallots.of(pollID)[v.Voter] = marks, marks
	}
	if v.Key != "" {
		c.lengthOf.of(pollID)[v.Key], c.newKeys.of(pollID)[v.Key] = v.Marks.Len(), v.Marks.Len()
	}
}

func (s *castStatements) addToTallies(ctx context.Context, tx *sql.Tx, sums byPoll[poll.Mark, int64], ballots byPoll[string, poll.Marks]) error {
	if err := execJSON(ctx, tx, s.addCounts, sums); err != nil {
		return err
	}
	return execJSON(ctx, tx, s.setVoters, ballots)
}

// execJSON runs a statement once for all the polls in rows, unless there are none.
func execJSON[V any](ctx context.Context, tx *sql.Tx, statement *sql.Stmt, rows map[string]V, args ...any) error {
	if len(rows) == 0 {
		return nil
	}
	object, err := json.Marshal(rows)
	if err == nil {
		_, err = tx.StmtContext(ctx, statement).ExecContext(ctx, append([]any{string(object)}, args...)...)
	}
	return err
}

// lookUp adds the stored values of names to found.
func lookUp[V any](ctx context.Context, tx *sql.Tx, query *sql.Stmt, names byPoll[string, bool], found byPoll[string, V]) error {
	if len(names) == 0 {
		return nil
	}
	var pollID, name string
	var value V
	return queryJSON(ctx, tx, query, names, []any{&pollID, &name, &value}, func() { found.of(pollID)[name] = value })
}

// queryJSON runs a query with wanted as its JSON parameter. It scans each row into columns and calls visit.
func queryJSON(ctx context.Context, tx *sql.Tx, query *sql.Stmt, wanted any, columns []any, visit func()) error {
	text, err := json.Marshal(wanted)
	if err != nil {
		return err
	}
	rows, err := tx.StmtContext(ctx, query).QueryContext(ctx, string(text))
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}
