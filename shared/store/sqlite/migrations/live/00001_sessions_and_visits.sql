-- +goose Up

CREATE TABLE sessions (
    hash       TEXT PRIMARY KEY,
    body       TEXT NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT;
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

CREATE TABLE visits (
    link     TEXT PRIMARY KEY,
    spent    INTEGER NOT NULL,
    archived INTEGER NOT NULL -- the count that was last copied to the catalog
) STRICT, WITHOUT ROWID;
CREATE INDEX visits_to_archive ON visits (link) WHERE spent != archived;

CREATE TABLE visit_attempts (
    link       TEXT NOT NULL,
    attempt    TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    PRIMARY KEY (link, attempt)
) STRICT;
CREATE INDEX visit_attempts_by_expiry ON visit_attempts (expires_at);
