-- Changes that someone announced as intended.
CREATE TABLE plans (
    id           {{id}},
    source_id    BIGINT NOT NULL REFERENCES sources (id),
    note         TEXT NOT NULL,
    link         TEXT NOT NULL,
    created_by   TEXT NOT NULL,
    created_at   {{time}} NOT NULL,
    expires_at   {{time}} NOT NULL,
    cancelled_by TEXT NOT NULL,
    cancelled_at {{time}},
    table_count  BIGINT NOT NULL,
    change_count BIGINT NOT NULL,
    waiting      BIGINT NOT NULL
);
CREATE INDEX plans_by_source ON plans (source_id, expires_at);

-- A table goes by its name, as it may not exist yet.
CREATE TABLE planned_tables (
    plan_id    BIGINT NOT NULL REFERENCES plans (id) ON DELETE CASCADE,
    name       TEXT NOT NULL,
    changes    TEXT NOT NULL,
    proposed   {{bytes}},
    watched    BOOLEAN NOT NULL,
    breaking   BOOLEAN NOT NULL,
    waiting    BIGINT NOT NULL,
    settled_at {{time}},
    PRIMARY KEY (plan_id, name)
);
