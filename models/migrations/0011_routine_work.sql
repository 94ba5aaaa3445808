ALTER TABLE datasets ADD COLUMN shards TEXT NOT NULL DEFAULT '[]';
-- In nanoseconds.
ALTER TABLE datasets ADD COLUMN grace BIGINT NOT NULL DEFAULT 0;
ALTER TABLE datasets ADD COLUMN grace_ends_at {{time}};

ALTER TABLE rule_states ADD COLUMN missing_since {{time}};
ALTER TABLE rule_states ADD COLUMN pending_since {{time}};
ALTER TABLE rule_states ADD COLUMN shape BIGINT NOT NULL DEFAULT 0;
ALTER TABLE rule_states ADD COLUMN shape_since {{time}};

ALTER TABLE table_versions ADD COLUMN renamed_from_id BIGINT NOT NULL DEFAULT 0;
