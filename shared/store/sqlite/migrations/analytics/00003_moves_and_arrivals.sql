-- +goose Up

-- When the row's batch was stored, in Unix nanoseconds; 0 if that is not known.
ALTER TABLE click_groups ADD COLUMN arrival INTEGER NOT NULL DEFAULT 0;
CREATE INDEX click_groups_by_arrival ON click_groups (workspace, arrival) WHERE arrival != 0;

-- The link's clicks that are stored under former count towards owner. A claim is a move from ''.
CREATE TABLE moves (
    link   TEXT NOT NULL,
    former TEXT NOT NULL,
    owner  TEXT NOT NULL,
    PRIMARY KEY (link, former)
) STRICT, WITHOUT ROWID;
CREATE INDEX moves_by_former ON moves (former);
CREATE INDEX moves_by_owner ON moves (owner);

REPLACE INTO moves (link, former, owner) SELECT link, '', workspace FROM claims;
DROP TABLE claims;
