package sqlite

import (
	"context"
	"database/sql"

	"waypost/shared/poll"
	"waypost/shared/store"
)

// textCounters lists the counters that decide the votes on polls with text. The voters' earlier ballots must have been read.
func (c *casting) textCounters(batches []store.Batch) byPoll[string, bool] {
	wanted := byPoll[string, bool]{}
	for _, b := range batches {
		if b.Gate.MaxTexts == 0 {
			continue
		}
		marks := wanted.of(b.Gate.Poll)
		marks[string(poll.TextsMark)], marks[string(poll.TextBytesMark)] = true, true
		for _, v := range b.Votes {
			for _, ballot := range []poll.Marks{v.Marks, c.ballotOf[b.Gate.Poll][v.Voter], poll.Marks(v.Needs)} {
				for mark := range ballot.All() {
					marks[string(mark)] = true
				}
			}
		}
	}
	return wanted
}

// count returns one of the textCounters, with the votes so far.
func (c *casting) count(pollID string, mark poll.Mark) int64 {
	return c.countOf[pollID][string(mark)] + c.sums[pollID][mark]
}

// put counts a ballot in place of an earlier one, which may be empty, if the tally has room for its texts.
func (c *casting) put(g *poll.Gate, marks, earlier poll.Marks) bool {
	c.add(g, marks, 1)
	c.add(g, earlier, -1)
	if g.MaxTexts == 0 || (c.count(g.Poll, poll.TextsMark) <= g.MaxTexts && c.count(g.Poll, poll.TextBytesMark) <= poll.MaxTextBytes) {
		return true
	}
	c.add(g, earlier, 1)
	c.add(g, marks, -1)
	return false
}

// add adds 1 or -1 to each counter of a ballot, and measures the texts that appear or vanish.
func (c *casting) add(g *poll.Gate, marks poll.Marks, amount int64) {
	sums := c.sums.of(g.Poll)
	for mark := range marks.All() {
		if sums[mark] += amount; g.MaxTexts != 0 && mark.IsText() && c.count(g.Poll, mark) == max(amount, 0) {
			sums[poll.TextsMark] += amount
			sums[poll.TextBytesMark] += amount * int64(len(mark))
		}
	}
}

func (s tallies) SetCounters(ctx context.Context, pollID string, counters map[poll.Mark]int64) error {
	return s.db.write(ctx, func(tx *sql.Tx) error {
		var version, ballots int64
		if err := tx.QueryRowContext(ctx, `UPDATE tallies SET version = version + 1 WHERE poll = ? RETURNING version, ballots`, pollID).Scan(&version, &ballots); err != nil {
			return err
		}
		wanted, stored, sums := byPoll[string, bool]{}, byPoll[string, int64]{}, map[poll.Mark]int64{}
		for mark := range counters {
			wanted.of(pollID)[string(mark)] = true
		}
		if err := lookUp(ctx, tx, s.statements.readCounts, wanted, stored); err != nil {
			return err
		}
		for mark, value := range counters {
			if sums[mark] = value - stored[pollID][string(mark)]; mark.IsText() && sums[mark] != 0 {
				sums[poll.TextsMark]--
				sums[poll.TextBytesMark] -= int64(len(mark))
			}
		}
		if err := s.statements.addToTallies(ctx, tx, byPoll[poll.Mark, int64]{pollID: sums}, nil); err != nil || ballots <= store.ArchivedVoters {
			return err
		}
		// A large tally logs the step without ballots, so that its log has no gap.
		_, err := tx.StmtContext(ctx, s.statements.addToLog).ExecContext(ctx, pollID, version, version-1, "")
		return err
	})
}
