-- +goose Up

-- The search index gains each link's destination and domain. Opening the folder fills it again.
DELETE FROM reindexing;
INSERT INTO reindexing SELECT place FROM keys ORDER BY place LIMIT 1;
INSERT INTO search (search) VALUES ('delete-all');
