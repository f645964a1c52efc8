-- +goose Up

-- The folded name of a link that is also found in another letter case.
ALTER TABLE keys ADD COLUMN fold TEXT;
CREATE INDEX keys_by_fold ON keys (fold) WHERE fold IS NOT NULL;

-- While this table has a row, the links from that place on have no fold and no search terms. Opening the folder adds them.
CREATE TABLE reindexing (next_place INTEGER NOT NULL) STRICT;
INSERT INTO reindexing SELECT place FROM keys ORDER BY place LIMIT 1;
INSERT INTO search (search) VALUES ('delete-all');
