-- +goose Up

-- The ballots of each batch of a large tally, until they are archived.
CREATE TABLE tally_log (
    poll    TEXT NOT NULL REFERENCES tallies ON DELETE CASCADE,
    version INTEGER NOT NULL, -- after the batch
    before  INTEGER NOT NULL,
    voters  TEXT NOT NULL,
    PRIMARY KEY (poll, version)
) STRICT;

-- The number of a tally's rows in tally_counts. None of those is zero.
ALTER TABLE tallies ADD COLUMN counters INTEGER NOT NULL DEFAULT 0;
DELETE FROM tally_counts WHERE count = 0;
UPDATE tallies SET counters = (SELECT count(*) FROM tally_counts WHERE tally_counts.poll = tallies.poll);

-- +goose StatementBegin
CREATE TRIGGER counter_added AFTER INSERT ON tally_counts BEGIN
    UPDATE tallies SET counters = counters + 1 WHERE poll = new.poll;
END;
CREATE TRIGGER counter_emptied AFTER UPDATE ON tally_counts WHEN new.count = 0 BEGIN
    DELETE FROM tally_counts WHERE poll = new.poll AND mark = new.mark;
    UPDATE tallies SET counters = counters - 1 WHERE poll = new.poll;
END;
-- +goose StatementEnd

-- These were archived without their voters.
UPDATE tallies SET archived = -1 WHERE ballots > 10000;
