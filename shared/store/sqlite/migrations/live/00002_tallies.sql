-- +goose Up

CREATE TABLE tallies (
    poll         TEXT PRIMARY KEY,
    revision     INTEGER NOT NULL,
    shape        TEXT NOT NULL,
    deadline     INTEGER NOT NULL,
    allow_change INTEGER NOT NULL,
    held_until   INTEGER NOT NULL,
    epoch        INTEGER NOT NULL,
    version      INTEGER NOT NULL,
    ballots      INTEGER NOT NULL,
    archived     INTEGER NOT NULL -- the version that was last copied to the catalog
) STRICT, WITHOUT ROWID;
CREATE INDEX tallies_to_archive ON tallies (poll) WHERE version != archived;

CREATE TABLE tally_counts (
    poll  TEXT NOT NULL REFERENCES tallies ON DELETE CASCADE,
    mark  TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (poll, mark)
) STRICT, WITHOUT ROWID;

CREATE TABLE tally_voters (
    poll  TEXT NOT NULL REFERENCES tallies ON DELETE CASCADE,
    voter TEXT NOT NULL,
    marks TEXT NOT NULL,
    PRIMARY KEY (poll, voter)
) STRICT, WITHOUT ROWID;

CREATE TABLE vote_keys (
    poll       TEXT NOT NULL REFERENCES tallies ON DELETE CASCADE,
    key        TEXT NOT NULL,
    options    INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    PRIMARY KEY (poll, key)
) STRICT;
CREATE INDEX vote_keys_by_expiry ON vote_keys (expires_at);
