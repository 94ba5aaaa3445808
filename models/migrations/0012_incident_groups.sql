-- The incidents that one scan opened, or revised, in the same way. size counts all that ever joined.
CREATE TABLE incident_groups (
    id         {{id}},
    dataset_id BIGINT NOT NULL,
    scan_id    BIGINT NOT NULL,
    parent_id  BIGINT NOT NULL,
    rule_id    BIGINT NOT NULL,
    kind       TEXT NOT NULL,
    level      TEXT NOT NULL,
    digest     TEXT NOT NULL,
    size       BIGINT NOT NULL,
    formed_at  {{time}} NOT NULL
);
CREATE INDEX incident_groups_by_scan ON incident_groups (scan_id, digest);
CREATE INDEX incident_groups_by_parent ON incident_groups (parent_id) WHERE parent_id <> 0;

-- A table that a group's migration missed. It counts for as long as it keeps this snapshot.
CREATE TABLE stragglers (
    group_id    BIGINT NOT NULL REFERENCES incident_groups (id) ON DELETE CASCADE,
    table_id    BIGINT NOT NULL,
    snapshot_id BIGINT NOT NULL,
    PRIMARY KEY (group_id, table_id)
){{clustered}};

-- Which unresolved alert of a paging channel stands for a group.
CREATE TABLE paged_groups (
    group_id   BIGINT NOT NULL REFERENCES incident_groups (id) ON DELETE CASCADE,
    channel_id BIGINT NOT NULL REFERENCES channels (id) ON DELETE CASCADE,
    alert_key  TEXT NOT NULL,
    PRIMARY KEY (group_id, channel_id)
){{clustered}};
CREATE INDEX paged_groups_by_key ON paged_groups (channel_id, alert_key);

-- Earlier incidents stay in no group, as each may have an alert of its own to resolve.
ALTER TABLE incidents ADD COLUMN group_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE incidents ADD COLUMN announced_group_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE incidents ADD COLUMN breaking BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE incidents SET breaking = TRUE WHERE detail LIKE '%"breaking":true%';

CREATE INDEX incidents_by_group ON incidents (group_id, closed_at, acknowledged_at);
DROP INDEX incidents_open_in_order;
CREATE INDEX incidents_open_in_order ON incidents
    ((CASE level WHEN 'fail' THEN 0 WHEN 'error' THEN 1 ELSE 2 END), breaking DESC, revised_at DESC, id DESC, group_id) WHERE closed_at IS NULL;
DROP INDEX incidents_closed_in_order;
CREATE INDEX incidents_closed_in_order ON incidents (closed_at, id, group_id) WHERE closed_at IS NOT NULL;
