-- While some facts of a table cannot be read, this is the last scan that read them all, or -1 if none is remembered.
ALTER TABLE tables ADD COLUMN last_whole_scan_id BIGINT NOT NULL DEFAULT 0;
