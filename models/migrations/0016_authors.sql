ALTER TABLE scans ADD COLUMN bookmark_log TEXT NOT NULL DEFAULT '';
ALTER TABLE scans ADD COLUMN bookmark_place TEXT NOT NULL DEFAULT '';

ALTER TABLE incidents ADD COLUMN assignee TEXT NOT NULL DEFAULT '';
CREATE INDEX incidents_by_assignee ON incidents (assignee) WHERE assignee <> '';

-- What people said about an incident, or about a whole group. The other id is NULL.
CREATE TABLE comments (
    id          {{id}},
    incident_id BIGINT REFERENCES incidents (id) ON DELETE CASCADE,
    group_id    BIGINT REFERENCES incident_groups (id) ON DELETE CASCADE,
    actor       TEXT NOT NULL,
    at          {{time}} NOT NULL,
    text        TEXT NOT NULL
);
CREATE INDEX comments_by_incident ON comments (incident_id);
CREATE INDEX comments_by_group ON comments (group_id);
