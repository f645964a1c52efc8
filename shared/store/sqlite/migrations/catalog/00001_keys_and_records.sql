-- +goose Up

-- Links and polls, under one unique index of names. A place sorts as the creation time does.
CREATE TABLE keys (
    place      INTEGER PRIMARY KEY,
    kind       TEXT NOT NULL, -- link, deleted or poll
    id         TEXT NOT NULL,
    key        TEXT NOT NULL,
    domain     TEXT NOT NULL,
    workspace  TEXT NOT NULL,
    revision   INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    release_at INTEGER,
    body       TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX keys_by_name ON keys (key, domain);
CREATE INDEX keys_by_id ON keys (id);
CREATE INDEX keys_by_age ON keys (workspace, kind, created_at, id);
CREATE INDEX keys_by_release ON keys (release_at) WHERE release_at IS NOT NULL;

-- The search index of the links that are not deleted. Its rowid is the link's place.
CREATE VIRTUAL TABLE search USING fts5(
    terms, content='', contentless_delete=1, detail=none, prefix='1 2 3', tokenize="ascii tokenchars '@#'"
);
CREATE VIRTUAL TABLE search_terms USING fts5vocab(search, instance);

CREATE TABLE records (
    name       TEXT NOT NULL,
    id         TEXT NOT NULL,
    unique_key TEXT,
    workspace  TEXT,
    user       TEXT,
    expires_at INTEGER,
    revision   INTEGER NOT NULL,
    body       TEXT NOT NULL,
    PRIMARY KEY (name, id)
) STRICT;
CREATE UNIQUE INDEX records_by_unique ON records (name, unique_key) WHERE unique_key IS NOT NULL;
CREATE INDEX records_by_workspace ON records (name, workspace, id) WHERE workspace IS NOT NULL;
CREATE INDEX records_by_user ON records (name, user, id) WHERE user IS NOT NULL;
CREATE INDEX records_by_expiry ON records (name, expires_at) WHERE expires_at IS NOT NULL;
