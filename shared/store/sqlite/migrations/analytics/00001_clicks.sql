-- +goose Up

CREATE TABLE click_groups (
    id        INTEGER PRIMARY KEY,
    day       INTEGER NOT NULL, -- UTC days since 1970
    workspace TEXT NOT NULL,
    shard     INTEGER NOT NULL, -- a hash of the link's id
    clicks    BLOB NOT NULL
) STRICT;
CREATE INDEX click_groups_by_day ON click_groups (day, workspace, shard);

CREATE TABLE totals (
    link      TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    clicks    INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE claims (
    workspace TEXT NOT NULL,
    link      TEXT NOT NULL,
    PRIMARY KEY (workspace, link)
) STRICT, WITHOUT ROWID;

CREATE TABLE batches (
    number INTEGER PRIMARY KEY,
    id     TEXT NOT NULL UNIQUE
) STRICT;
