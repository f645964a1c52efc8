-- +goose Up

CREATE TABLE conversions (
    workspace   TEXT NOT NULL, -- the one that has the link now
    clicked_at  INTEGER NOT NULL, -- Unix milliseconds
    click_id    TEXT NOT NULL,
    event       TEXT NOT NULL,
    link        TEXT NOT NULL,
    value       REAL NOT NULL,
    reported_at INTEGER NOT NULL,
    click       BLOB NOT NULL -- packed as in click_groups
) STRICT;
CREATE UNIQUE INDEX conversions_once ON conversions (click_id, event);
CREATE INDEX conversions_by_workspace ON conversions (workspace, clicked_at);
CREATE INDEX conversions_by_link ON conversions (link, clicked_at);
CREATE INDEX conversions_by_age ON conversions (clicked_at);

-- Rollups gain a part, so every day is summed again. SQLite reads through a blob to reach the next, hence their order.
UPDATE click_days AS d SET missing = missing + r.clicks FROM rollups r WHERE r.day = d.day AND r.workspace = d.workspace;
DROP TABLE rollups;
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
    columns    BLOB,
    visitors   BLOB,
    quarters   BLOB,
    UNIQUE (day, workspace)
) STRICT;
