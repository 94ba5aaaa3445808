-- Removes Schemawatch's DDL log from this database. Run it as a superuser.
DROP EVENT TRIGGER IF EXISTS schemawatch_ddl_end;
DROP EVENT TRIGGER IF EXISTS schemawatch_ddl_drop;
DROP TABLE IF EXISTS schemawatch_ddl.log;
DROP SEQUENCE IF EXISTS schemawatch_ddl.last_id, schemawatch_ddl.last_miss;
DROP FUNCTION IF EXISTS schemawatch_ddl.record(), schemawatch_ddl.altered(), schemawatch_ddl.dropped(),
  schemawatch_ddl.written(oid, oid[]), schemawatch_ddl.statement_of(text, text);
DROP SCHEMA IF EXISTS schemawatch_ddl;
