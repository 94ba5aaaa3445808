CREATE TABLE lineage_projects (
    id          {{id}},
    source_id   BIGINT NOT NULL REFERENCES sources (id),
    name        TEXT NOT NULL,
    summary     TEXT NOT NULL,
    uploaded_at {{time}} NOT NULL,
    uploaded_by TEXT NOT NULL,
    nodes       {{bytes}} NOT NULL
);
CREATE UNIQUE INDEX lineage_projects_by_name ON lineage_projects (source_id, name);
