-- +goose Up

CREATE TABLE click_days (
    day       INTEGER NOT NULL,
    workspace TEXT NOT NULL,
    missing   INTEGER NOT NULL, -- clicks that the day's rollup lacks; for a day without one, an estimate
    revision  INTEGER NOT NULL DEFAULT 0, -- raised by an erasure or a new rollup, so that one built before that is not stored
    PRIMARY KEY (day, workspace)
) STRICT, WITHOUT ROWID;

-- Counting the clicks would read them all. A thousand makes each day due.
INSERT INTO click_days (day, workspace, missing)
    SELECT day, workspace, max(count(*), 1000) FROM click_groups WHERE workspace != '' GROUP BY day, workspace;

CREATE TABLE rollups (
    day        INTEGER NOT NULL,
    workspace  TEXT NOT NULL,
    format     INTEGER NOT NULL,
    last_group INTEGER NOT NULL, -- it has the day's click_groups up to this id
    clicks     INTEGER NOT NULL,
    first      INTEGER NOT NULL,
    last       INTEGER NOT NULL,
    open       INTEGER NOT NULL,
    too_large  INTEGER NOT NULL,
    totals     BLOB,
    quarters   BLOB,
    visitors   BLOB,
    UNIQUE (day, workspace)
) STRICT;
