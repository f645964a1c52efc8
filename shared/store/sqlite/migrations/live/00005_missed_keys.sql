-- +goose Up

CREATE TABLE missed_keys (
    list       TEXT NOT NULL,
    key        TEXT NOT NULL,
    visits     INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    UNIQUE (list, key)
) STRICT;
CREATE INDEX missed_keys_by_expiry ON missed_keys (expires_at);
