-- +goose Up

-- Only imported links carry clicks. Looking for the field's name spares the others being parsed.
CREATE INDEX keys_by_carried ON keys (workspace, body ->> 'carried_clicks', id) WHERE kind = 'link' AND instr(body, '"carried_clicks":');
