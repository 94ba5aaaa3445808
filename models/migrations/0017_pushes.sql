CREATE TABLE pushes (
    id          {{id}},
    source_id   BIGINT NOT NULL REFERENCES sources (id),
    pushed_at   {{time}} NOT NULL,
    pushed_by   TEXT NOT NULL,
    table_count BIGINT NOT NULL,
    body        {{bytes}} NOT NULL
);
CREATE UNIQUE INDEX pushes_by_source ON pushes (source_id);
