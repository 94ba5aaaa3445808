-- Records who changes tables in this database, for Schemawatch. Run it as a superuser.
-- It can be run again. To undo it: schemawatch ddl-log --engine postgres --remove
BEGIN;
SET LOCAL search_path = pg_catalog, pg_temp;
SET LOCAL lock_timeout = '5s';
SET LOCAL client_min_messages = warning;

CREATE SCHEMA IF NOT EXISTS schemawatch_ddl;
DO $$
BEGIN
  IF NOT EXISTS (SELECT FROM pg_namespace n JOIN pg_roles r ON r.oid = n.nspowner
                 WHERE nspname = 'schemawatch_ddl' AND (rolsuper OR rolname = current_user)) THEN
    RAISE 'The schema schemawatch_ddl belongs to another role, which could forge the log. Drop it first.';
  END IF;
END $$;

DROP EVENT TRIGGER IF EXISTS schemawatch_ddl_end;
DROP EVENT TRIGGER IF EXISTS schemawatch_ddl_drop;

-- One row for each table that a statement touched. It keeps the newest {{rows}}: a new row takes the oldest's slot.
CREATE TABLE IF NOT EXISTS schemawatch_ddl.log (
  slot        integer PRIMARY KEY,
  id          bigint NOT NULL,
  at          timestamptz NOT NULL,
  txid        bigint NOT NULL,
  role        text NOT NULL,
  login       text NOT NULL,
  application text NOT NULL,
  command     text NOT NULL,
  statement   text,
  relid       oid NOT NULL,
  schema_name text,
  table_name  text,
  touched     text[] NOT NULL
);
CREATE SEQUENCE IF NOT EXISTS schemawatch_ddl.last_id;
-- The last transaction whose statement could not be recorded.
CREATE SEQUENCE IF NOT EXISTS schemawatch_ddl.last_miss;

-- Picks a command's own statement out of all that was sent, without comments or quoted texts. NULL if in doubt.
CREATE OR REPLACE FUNCTION schemawatch_ddl.statement_of(sent text, command text) RETURNS text
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp SET standard_conforming_strings = on AS $body$
DECLARE
  token text;
  piece text := '';
  picked text;
BEGIN
  IF octet_length(sent) > 20000 OR strpos(sent, chr(92)) > 0
     OR command IN ('CREATE TABLE AS', 'SELECT INTO', 'CREATE MATERIALIZED VIEW', 'CREATE RULE') THEN
    RETURN NULL;
  END IF;
  FOR token IN SELECT m[1] FROM regexp_matches(sent || chr(10) || ';',
      $re$--[^\n\r]*|/\*(?:[^*]|\*+[^*/])*\*+/|'(?:[^']|'')*'|"(?:[^"]|"")*"|[^-/'";]+|.$re$, 'g') m LOOP
    IF token = ';' THEN
      piece := btrim(piece);
      IF piece ~* ('^' || split_part(command, ' ', 1) || '\M') THEN
        IF picked IS NOT NULL THEN RETURN NULL; END IF;
        picked := piece;
      END IF;
      piece := '';
    ELSIF token IN ('''', '"') OR token LIKE '/*%/*%' THEN
      RETURN NULL;
    ELSIF token LIKE '--%' OR token LIKE '/*%' THEN
      piece := rtrim(piece) || ' ';
    ELSIF token LIKE '''%' THEN
      piece := piece || '''...''';
    ELSIF token LIKE '"%' THEN
      piece := piece || token;
    ELSIF strpos(token, '$') > 0 THEN
      RETURN NULL;
    ELSE
      token := regexp_replace(token, '\s+', ' ', 'g');
      piece := piece || CASE WHEN piece LIKE '% ' THEN ltrim(token) ELSE token END;
    END IF;
  END LOOP;
  IF picked ~* '\mVALUES ?\(' THEN RETURN NULL; END IF;
  RETURN CASE WHEN length(picked) > 1000 THEN left(picked, 997) || '...' ELSE picked END;
END $body$;

-- Lists the parts of a table whose catalog rows this transaction wrote, each as part:column:version.
CREATE OR REPLACE FUNCTION schemawatch_ddl.written(rel oid, indexes oid[]) RETURNS text[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $body$
BEGIN
  RETURN ARRAY(SELECT concat_ws(':', part, col, x::text || '.' || c::text) FROM (
    SELECT 'column', attnum::int, xmin, cmin, false FROM pg_attribute WHERE attrelid = rel AND attnum > 0 AND NOT attisdropped
    UNION ALL SELECT 'default', adnum, xmin, cmin, false FROM pg_attrdef WHERE adrelid = rel
    UNION ALL SELECT 'query', 0, xmin, cmin, false FROM pg_rewrite WHERE ev_class = rel AND rulename = '_RETURN'
    UNION ALL SELECT 'name', 0, xmin, cmin, false FROM pg_type WHERE oid = (SELECT reltype FROM pg_class WHERE oid = rel)
    UNION ALL SELECT 'unique', 0, xmin, cmin, indexrelid = ANY (indexes) FROM pg_index WHERE indrelid = rel AND indisunique
    UNION ALL SELECT CASE contype WHEN 'n' THEN 'column' WHEN 'p' THEN 'primary' WHEN 'u' THEN 'unique' WHEN 'f' THEN 'foreign' ELSE 'check' END,
      CASE contype WHEN 'n' THEN conkey[1] ELSE 0 END, xmin, cmin, false FROM pg_constraint WHERE conrelid = rel
  ) parts (part, col, x, c, named) WHERE named OR age(x) BETWEEN -10000000 AND 0);
END $body$;

-- Lists the tables that the running command dropped something of. A dropped index no longer tells its table.
CREATE OR REPLACE FUNCTION schemawatch_ddl.dropped() RETURNS TABLE (rel oid, nsp text, tbl text, parts text[])
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $body$
BEGIN
  RETURN QUERY SELECT t.id, t.schema, t.name, array_agg(DISTINCT t.part) FROM (
    SELECT d.objid AS id, d.address_names[1] AS schema, d.address_names[2] AS name,
      CASE d.objsubid WHEN 0 THEN 'gone:0' ELSE 'dropped:' || d.objsubid END AS part
    FROM pg_event_trigger_dropped_objects() d WHERE NOT d.is_temporary AND d.classid = 'pg_class'::regclass
      AND d.object_type ~ '^(table|view|materialized view|foreign table)( column)?$'
    UNION ALL SELECT 0, d.address_names[1], d.address_names[2], 'index:0'
    FROM pg_event_trigger_dropped_objects() d WHERE NOT d.is_temporary AND d.object_type = 'index' AND (d.original OR d.normal)
    UNION ALL SELECT d.objid, d.address_names[1], d.address_names[2], 'index:0'
    FROM pg_event_trigger_dropped_objects() d WHERE NOT d.is_temporary AND d.object_type = 'table column'
      AND EXISTS (SELECT FROM pg_event_trigger_dropped_objects() i WHERE i.object_type = 'index')
    UNION ALL SELECT to_regclass(format('%I.%I', d.address_names[1], d.address_names[2]))::oid, d.address_names[1], d.address_names[2],
      CASE d.object_type WHEN 'default value' THEN 'undefault:0' ELSE 'lost:0' END
    FROM pg_event_trigger_dropped_objects() d WHERE NOT d.is_temporary AND d.object_type IN ('table constraint', 'default value')
  ) t WHERE t.id IS NOT NULL AND t.schema !~ '^pg_' GROUP BY 1, 2, 3;
END $body$;

-- Lists the tables that the running command made or altered, with the partitions and children that followed.
CREATE OR REPLACE FUNCTION schemawatch_ddl.altered() RETURNS TABLE (rel oid, nsp text, tbl text, parts text[])
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $body$
DECLARE
  named oid[];
  queue oid[];
  watched boolean;
  n integer := 0;
BEGIN
  -- A comment, and a change to a column's enum or domain, leave the column's own row alone.
  IF EXISTS (SELECT FROM pg_event_trigger_ddl_commands() e WHERE e.command_tag IN ('COMMENT', 'ALTER TYPE', 'ALTER DOMAIN')) THEN
    RETURN QUERY SELECT c.oid, s.nspname::text, c.relname::text, array_agg(t.part) FROM (
      SELECT e.objid AS id, 'comment:' || e.objsubid AS part FROM pg_event_trigger_ddl_commands() e
      WHERE e.command_tag = 'COMMENT' AND e.classid = 'pg_class'::regclass AND e.objsubid > 0
      UNION ALL SELECT d.objid, 'type:' || d.objsubid FROM pg_event_trigger_ddl_commands() e
      JOIN pg_type y ON y.oid = coalesce((SELECT reltype FROM pg_class WHERE oid = e.objid AND e.classid = 'pg_class'::regclass), e.objid)
      JOIN pg_depend d ON d.refclassid = 'pg_type'::regclass AND d.refobjid IN (y.oid, y.typarray)
      WHERE e.command_tag IN ('ALTER TYPE', 'ALTER DOMAIN') AND d.classid = 'pg_class'::regclass AND d.objsubid > 0
    ) t JOIN pg_class c ON c.oid = t.id JOIN pg_namespace s ON s.oid = c.relnamespace WHERE c.relpersistence <> 't' GROUP BY 1, 2, 3;
  END IF;

  named := ARRAY(SELECT DISTINCT e.objid FROM pg_event_trigger_ddl_commands() e
    WHERE e.classid = 'pg_class'::regclass AND e.command_tag <> 'COMMENT' AND e.schema_name !~ '^pg_');
  queue := ARRAY(SELECT DISTINCT coalesce((SELECT indrelid FROM pg_index WHERE indexrelid = id), id) FROM unnest(named) id);
  WHILE n < cardinality(queue) LOOP
    n := n + 1;
    rel := queue[n];
    SELECT s.nspname, c.relname, c.relkind IN ('r', 'p', 'v', 'm', 'f') INTO nsp, tbl, watched
    FROM pg_class c JOIN pg_namespace s ON s.oid = c.relnamespace WHERE c.oid = rel;
    CONTINUE WHEN watched IS FALSE;
    parts := schemawatch_ddl.written(rel, named);
    CONTINUE WHEN parts = '{}';
    RETURN NEXT;
    IF EXISTS (SELECT FROM pg_inherits WHERE inhparent = rel) THEN
      queue := queue || ARRAY(SELECT inhrelid FROM pg_inherits WHERE inhparent = rel);
    END IF;
  END LOOP;
END $body$;

-- The trigger. Whatever goes wrong here, the statement goes on.
CREATE OR REPLACE FUNCTION schemawatch_ddl.record() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '50ms' SET enable_seqscan = off AS $body$
DECLARE
  callers text;
  own text;
  t record;
  entry bigint;
BEGIN
  IF tg_tag !~ '^(CREATE|ALTER|DROP|COMMENT|SELECT|IMPORT)' THEN RETURN; END IF;
  GET DIAGNOSTICS callers = PG_CONTEXT;
  FOR t IN SELECT * FROM schemawatch_ddl.dropped() WHERE tg_event = 'sql_drop'
      UNION ALL SELECT * FROM schemawatch_ddl.altered() WHERE tg_event = 'ddl_command_end' LOOP
    IF entry IS NULL THEN
      LOCK TABLE schemawatch_ddl.log IN ROW EXCLUSIVE MODE NOWAIT;
      -- Inside a function or a DO block, what was sent is not the statement.
      IF strpos(callers, chr(10)) = 0 THEN own := schemawatch_ddl.statement_of(current_query(), tg_tag); END IF;
    END IF;
    entry := nextval('schemawatch_ddl.last_id');
    INSERT INTO schemawatch_ddl.log VALUES (entry % {{rows}}, entry, clock_timestamp(), txid_current(),
      coalesce(nullif(current_setting('role'), 'none'), session_user), session_user, current_setting('application_name'),
      tg_tag, own, t.rel, t.nsp, t.tbl, t.parts)
    ON CONFLICT (slot) DO UPDATE
      SET (id, at, txid, role, login, application, command, statement, relid, schema_name, table_name, touched) =
      (excluded.id, excluded.at, excluded.txid, excluded.role, excluded.login, excluded.application, excluded.command,
       excluded.statement, excluded.relid, excluded.schema_name, excluded.table_name, excluded.touched);
  END LOOP;
EXCEPTION WHEN OTHERS THEN
  BEGIN
    PERFORM setval('schemawatch_ddl.last_miss', txid_current());
  EXCEPTION WHEN OTHERS THEN
    NULL;
  END;
END $body$;

-- Only the trigger writes, whatever default privileges or pg_write_all_data allow.
-- Nobody may call its functions either: on old releases of PostgreSQL, that crashes the server.
REVOKE ALL ON ALL FUNCTIONS IN SCHEMA schemawatch_ddl FROM PUBLIC;
ALTER TABLE schemawatch_ddl.log ENABLE ROW LEVEL SECURITY;
DROP POLICY IF EXISTS readers ON schemawatch_ddl.log;
CREATE POLICY readers ON schemawatch_ddl.log FOR SELECT USING (true);
DO $$
DECLARE
  g record;
BEGIN
  FOR g IN
    SELECT 'TABLE ' || c.oid::regclass AS object, a.* FROM pg_class c, aclexplode(relacl) a
    WHERE relnamespace = 'schemawatch_ddl'::regnamespace AND grantee <> relowner AND privilege_type <> 'SELECT'
    UNION ALL SELECT 'SCHEMA schemawatch_ddl', a.* FROM pg_namespace, aclexplode(nspacl) a
    WHERE nspname = 'schemawatch_ddl' AND grantee <> nspowner AND privilege_type <> 'USAGE'
    UNION ALL SELECT 'FUNCTION ' || p.oid::regprocedure, a.* FROM pg_proc p, aclexplode(proacl) a
    WHERE pronamespace = 'schemawatch_ddl'::regnamespace AND grantee <> proowner
  LOOP
    EXECUTE format('REVOKE %s ON %s FROM %s CASCADE', g.privilege_type, g.object,
      CASE g.grantee WHEN 0 THEN 'PUBLIC' ELSE g.grantee::regrole::text END);
  END LOOP;
  -- Compiling the trigger's queries would take longer than running them.
  IF current_setting('server_version_num')::int >= 110000 THEN
    ALTER FUNCTION schemawatch_ddl.record() SET jit = off;
  END IF;
END $$;
GRANT USAGE ON SCHEMA schemawatch_ddl TO {{reader}};
GRANT SELECT ON schemawatch_ddl.log, schemawatch_ddl.last_id, schemawatch_ddl.last_miss TO {{reader}};

CREATE EVENT TRIGGER schemawatch_ddl_end ON ddl_command_end EXECUTE PROCEDURE schemawatch_ddl.record();
CREATE EVENT TRIGGER schemawatch_ddl_drop ON sql_drop EXECUTE PROCEDURE schemawatch_ddl.record();
ALTER EVENT TRIGGER schemawatch_ddl_end ENABLE ALWAYS;
ALTER EVENT TRIGGER schemawatch_ddl_drop ENABLE ALWAYS;
COMMIT;
