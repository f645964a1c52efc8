-- +goose Up

CREATE INDEX sessions_by_user ON sessions (body ->> 'user');
