package postgres_test

import (
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/test/sourcetest"
)

const manyTypes = `CREATE SCHEMA app;
CREATE TYPE app.mood AS ENUM ('sad', 'it''s ok');
CREATE DOMAIN app.email AS varchar(80) NOT NULL;
CREATE TYPE app.address AS (zip char(5), "Street Name" text, mood app.mood[]);
CREATE TABLE orders (
  id serial, region int2, mood app.mood DEFAULT 'sad', email app.email, address app.address, grid int[][],
  total numeric(10,2) NOT NULL DEFAULT 1.5, at timestamptz(3) DEFAULT '2020-01-02 03:04:05+00', day date DEFAULT '2020-01-02',
  wait interval DEFAULT '1 day 2 hours', raw bytea DEFAULT 'ab', path text DEFAULT 'a\b', ratio float8 DEFAULT '0.1',
  PRIMARY KEY (region, id));
COMMENT ON COLUMN orders.total IS '总额';
COMMENT ON TABLE orders IS 'not a column';`

func TestCollectsEveryAttribute(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		schema := on.database(t, manyTypes).schema(t, "orders")
		want := []checks.Column{
			{Name: "id", Type: "integer", NotNull: true, Default: new("nextval('public.orders_id_seq'::regclass)")},
			{Name: "region", Type: "smallint", NotNull: true},
			{Name: "mood", Type: "app.mood", Definition: "enum('sad','it''s ok')", Default: new("'sad'::app.mood")},
			{Name: "email", Type: "app.email", Definition: "character varying(80)", NotNull: true},
			{Name: "address", Type: "app.address", Definition: `struct<zip:character(5),"Street Name":text,mood:enum('sad','it''s ok')[]>`},
			{Name: "grid", Type: "integer[]"},
			{Name: "total", Type: "numeric(10,2)", NotNull: true, Default: new("1.5"), Comment: "总额"},
			{Name: "at", Type: "timestamp(3) with time zone", Default: new("'2020-01-02 03:04:05+00'::timestamp with time zone")},
		}
		for i := range want {
			if on.engine == "postgres" {
				want[i].ID = i + 1
			}
		}
		assert.Equal(t, want, schema.Columns[:len(want)])
		assert.Equal(t, []string{"region", "id"}, schema.PrimaryKey)
		assert.False(t, schema.FoldsNames)
		assert.True(t, schema.Collected.Has(checks.Nullability|checks.Defaults|checks.Comments|checks.PrimaryKey|checks.PartitionKey|checks.Definitions))
		assert.Equal(t, on.engine == "postgres", schema.Collected.Has(checks.Dependents))
		assert.Equal(t, on.engine == "postgres", schema.ObjectID != 0)
	})
}

func TestSessionSettingsAreNoChange(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, manyTypes)
		baseline := db.schema(t, "orders")
		for _, setting := range []string{
			"search_path = app, public", "TimeZone = 8", "DateStyle = German", "IntervalStyle = iso_8601", "bytea_output = escape",
			"extra_float_digits = 3", "standard_conforming_strings = off", "quote_all_identifiers = on", "client_encoding = GBK",
		} {
			db.Exec(t, "ALTER DATABASE "+db.Name+" SET "+setting)
		}
		assert.Equal(t, baseline, db.schema(t, "orders"))
	})
}

func TestUpgradeIsNoChange(t *testing.T) {
	old := postgres11.database(t, manyTypes).schema(t, "orders")
	for _, on := range []target{postgres15, postgres18} {
		assert.Empty(t, checks.Diff(old, on.database(t, manyTypes).schema(t, "orders")), on.name)
	}
}

func TestEveryRealDifferenceIsOne(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, "CREATE TYPE mood AS ENUM ('a')", "CREATE TYPE inside AS (n int)", "CREATE TYPE outside AS (parts inside[])",
			"CREATE DOMAIN moods AS mood[]")
		retype := func(to string) string { return "ALTER TABLE t ALTER c TYPE " + to + " USING NULL" }
		remake := func(kind, definition string) string {
			return fmt.Sprintf("ALTER TABLE t DROP c; DROP TYPE IF EXISTS own; CREATE %s own AS %s; ALTER TABLE t ADD c own", kind, definition)
		}
		for _, c := range []struct{ before, change string }{
			{retype("varchar(20)"), retype("varchar(21)")},
			{retype("varchar(20)"), retype("varchar")},
			{retype("numeric(10,2)"), retype("numeric(10,4)")},
			{retype("timestamp"), retype("timestamptz")},
			{retype("timestamp(3)"), retype("timestamp(6)")},
			{retype("interval day"), retype("interval hour")},
			{retype("int[]"), retype("bigint[]")},
			{retype("varchar(5)[]"), retype("varchar(6)[]")},
			{retype("mood"), "ALTER TYPE mood ADD VALUE 'b' BEFORE 'a'"},
			{retype("mood[]"), "ALTER TYPE mood RENAME VALUE 'b' TO 'B'"},
			{retype("moods"), "ALTER TYPE mood ADD VALUE 'c'"},
			{retype("outside"), "ALTER TYPE inside ADD ATTRIBUTE m text"},
			{remake("DOMAIN", "int"), remake("DOMAIN", "bigint")},
			{remake("TYPE", "RANGE (subtype = int)"), remake("TYPE", "RANGE (subtype = date)")},
		} {
			db.Exec(t, "DROP TABLE IF EXISTS t; CREATE TABLE t (id int, c int)", c.before)
			baseline := db.schema(t, "t")
			db.Exec(t, c.change)
			assert.Equal(t, []string{"column_type_change c"}, sourcetest.Changes(baseline, db.schema(t, "t")), c.change)
		}
	})
}

func TestEnumLabelsKeepTheirOrder(t *testing.T) {
	db := postgres15.database(t, "CREATE TYPE e AS ENUM ('b', '')", "ALTER TYPE e ADD VALUE 'a' BEFORE 'b'", "CREATE TYPE bare AS ENUM ()",
		"CREATE TABLE t (c e, d bare)")
	columns := db.schema(t, "t").Columns
	assert.Equal(t, "enum('a','b','')", columns[0].Definition)
	assert.Equal(t, "enum()", columns[1].Definition)
}

func TestHugeTypeFailsOnlyItsTable(t *testing.T) {
	db := postgres15.database(t, "CREATE TYPE n0 AS (a int)", "CREATE TABLE plain (id int)")
	for i := range 7 {
		db.Exec(t, fmt.Sprintf("CREATE TYPE n%d AS (a n%d, b n%[2]d, c n%[2]d, d n%[2]d, e n%[2]d, f n%[2]d)", i+1, i))
	}
	db.Exec(t, "CREATE TABLE deep (c n7)")
	tables := sourcetest.Tables(t, db.connection, "*")
	assert.ErrorContains(t, tables["deep"].Err, "limit of 1 MB")
	assert.NoError(t, tables["plain"].Err)
}

func TestRightsDoNotHideColumns(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, manyTypes)
		account, truth := db.NewAccount(t), db.schema(t, "orders")
		for _, statement := range []string{"GRANT SELECT (id, total) ON orders TO " + account.User, "REVOKE ALL ON SCHEMA public FROM PUBLIC"} {
			db.Exec(t, statement)
			assert.Equal(t, truth, sourcetest.Schema(t, db.as(t, account), "orders"))
		}
		db.Exec(t, "REVOKE SELECT ON pg_attribute FROM PUBLIC")
		assert.ErrorContains(t, sourcetest.ReadError(t, db.as(t, account), "orders"), "may not read the catalog")
	})
}

const everyKind = `CREATE TABLE events (day date NOT NULL DEFAULT '2020-01-01', region text, n serial) PARTITION BY RANGE (day, region);
CREATE TABLE events_2020 PARTITION OF events FOR VALUES FROM ('2020-01-01', '') TO ('2021-01-01', '');
CREATE TABLE by_expression (a text, b int) PARTITION BY LIST (lower(a));
CREATE VIEW recent AS SELECT day FROM events;
CREATE MATERIALIZED VIEW totals AS SELECT region, count(*) FROM events GROUP BY 1;
CREATE FOREIGN DATA WRAPPER nowhere; CREATE SERVER far FOREIGN DATA WRAPPER nowhere;
CREATE FOREIGN TABLE remote (id int) SERVER far;
CREATE TABLE empty ()`

func TestKindsOfTable(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, everyKind)
		sourcetest.Hold(t, db.Database, "CREATE TEMP TABLE scratch (id int)")
		tables := sourcetest.Tables(t, db.connection, "*.*")
		kinds := map[string]checks.TableKind{}
		for name, table := range tables {
			kinds[name] = table.Schema.Kind
		}
		assert.Equal(t, map[string]checks.TableKind{
			"events": checks.BaseTable, "by_expression": checks.BaseTable, "empty": checks.BaseTable,
			"recent": checks.View, "totals": checks.MaterializedView, "remote": checks.ForeignTable,
		}, kinds)
		assert.ErrorContains(t, tables["empty"].Err, "no columns")
		assert.Equal(t, []string{"day", "region"}, tables["events"].Schema.PartitionKey)
		assert.Equal(t, []string{"expression(a)"}, tables["by_expression"].Schema.PartitionKey)
		assert.Len(t, db.schema(t, "events_2020").Columns, 3, "a partition can be named")
		listed, err := sourcetest.Open(t, db.connection).List(t.Context())
		require.NoError(t, err)
		assert.Len(t, listed, len(tables))

		db.Exec(t, "CREATE TABLE events_rest PARTITION OF events DEFAULT", "INSERT INTO events (region) VALUES ('x')", "ANALYZE events",
			"VACUUM FULL events", "REFRESH MATERIALIZED VIEW totals", "CREATE INDEX ON events (region)", "TRUNCATE events")
		assert.Equal(t, tables, sourcetest.Tables(t, db.connection, "*.*"))
	})
}

func generated(storage string) checks.ColumnAttributes {
	return checks.AttributesOf(checks.ColumnAttribute{Name: checks.AttributeGeneration, Value: "id * 2"}, checks.ColumnAttribute{Name: checks.AttributeGenerationStorage, Value: storage})
}

func TestGeneratedAndIdentityColumns(t *testing.T) {
	db := postgres15.database(t, "CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY, twice int GENERATED ALWAYS AS (id * 2) STORED, n int DEFAULT 1)")
	assert.Equal(t, []checks.Column{
		{ID: 1, Name: "id", Type: "integer", NotNull: true, Attributes: checks.AttributesOf(checks.ColumnAttribute{Name: checks.AttributeIdentity, Value: "always"})},
		{ID: 2, Name: "twice", Type: "integer", Attributes: generated("stored")},
		{ID: 3, Name: "n", Type: "integer", Default: new("1")},
	}, db.schema(t, "t").Columns)
}

func TestVirtualColumnHasNoDefault(t *testing.T) {
	db := postgres18.database(t, "CREATE TABLE t (id int, twice int GENERATED ALWAYS AS (id * 2) VIRTUAL)")
	assert.Equal(t, checks.Column{ID: 2, Name: "twice", Type: "integer", Attributes: generated("virtual")}, db.schema(t, "t").Columns[1])
}

func TestNotNullCountsOnceValidated(t *testing.T) {
	const declare = "ALTER TABLE t ADD CONSTRAINT filled NOT NULL c NOT VALID"
	db := postgres18.database(t, "CREATE TABLE t (id int NOT NULL, c int); INSERT INTO t VALUES (1, NULL)")
	nullable := db.schema(t, "t")
	db.Exec(t, declare)
	declared := db.schema(t, "t")
	assert.False(t, declared.Columns[1].NotNull)
	assert.Empty(t, checks.Diff(nullable, declared))

	db.Exec(t, "UPDATE t SET c = 1; ALTER TABLE t VALIDATE CONSTRAINT filled")
	validated := db.schema(t, "t")
	assert.Equal(t, []string{"column_nullability_change c"}, sourcetest.Changes(declared, validated))

	db.Exec(t, "ALTER TABLE t DROP CONSTRAINT filled", declare)
	assert.Equal(t, []string{"column_nullability_change c"}, sourcetest.Changes(validated, db.schema(t, "t")))
}

func TestNotNullOfADomainIsAlwaysValidated(t *testing.T) {
	db := postgres18.database(t, "CREATE DOMAIN filled AS int NOT NULL; CREATE TABLE t (c filled); ALTER TABLE t ADD NOT NULL c NOT VALID")
	assert.True(t, db.schema(t, "t").Columns[0].NotNull)
	_, err := db.DB.Exec("CREATE DOMAIN open AS int; ALTER DOMAIN open ADD NOT NULL NOT VALID")
	assert.ErrorContains(t, err, "cannot be marked NOT VALID")
}

// The first release took NOT NULL ... NOT VALID for never null.
func TestReleasedBaselineIsNoChange(t *testing.T) {
	db := postgres18.database(t, "CREATE TABLE t (id int NOT NULL, c int); ALTER TABLE t ADD NOT NULL c NOT VALID")
	released := &checks.Schema{
		Dialect: checks.Postgres, Kind: checks.BaseTable,
		Collected: checks.Nullability | checks.Defaults | checks.Comments | checks.PrimaryKey | checks.PartitionKey |
			checks.Definitions | checks.Dependents,
		Columns: []checks.Column{{ID: 1, Name: "id", Type: "integer", NotNull: true}, {ID: 2, Name: "c", Type: "integer", NotNull: true}},
	}
	assert.Empty(t, checks.Diff(released, db.schema(t, "t")))
	assert.Empty(t, checks.Diff(db.schema(t, "t"), released))
	db.Exec(t, "ALTER TABLE t ALTER id DROP NOT NULL")
	assert.Equal(t, []string{"column_nullability_change id"}, sourcetest.Changes(released, db.schema(t, "t")))
}

func TestColumnIDsProveARename(t *testing.T) {
	db := postgres15.database(t, "CREATE TABLE t (a int, gone int, b int); ALTER TABLE t DROP gone")
	baseline := db.schema(t, "t")
	db.Exec(t, `ALTER TABLE t RENAME b TO "B"`)
	changes := checks.Diff(baseline, db.schema(t, "t"))
	require.Len(t, changes, 2)
	assert.Equal(t, &checks.Rename{From: "b", To: "B", Certainty: checks.Renamed}, changes[0].Rename)
}

func TestDependents(t *testing.T) {
	for _, on := range []target{postgres18, postgres15, postgres11} {
		db := on.database(t, `CREATE TABLE t (a int, b int, c int, PRIMARY KEY (b, a));
CREATE SCHEMA "my.app"; CREATE VIEW "my.app".v AS SELECT c FROM t WHERE a > c;
CREATE MATERIALIZED VIEW counted AS SELECT count(*) FROM t;
CREATE TABLE child (x int, y int, CONSTRAINT to_t FOREIGN KEY (x, y) REFERENCES t) PARTITION BY LIST (x);
CREATE TABLE child_1 PARTITION OF child FOR VALUES IN (1);
CREATE RULE quiet AS ON DELETE TO t WHERE old.a = 1 DO INSTEAD NOTHING`)
		sourcetest.Hold(t, db.Database, "CREATE TEMP VIEW scratch AS SELECT a FROM t")
		assert.Equal(t, []checks.Dependent{
			{Kind: checks.DependentForeignKey, Name: "child", Constraint: "to_t", Columns: []string{"b", "a"}},
			{Kind: checks.DependentView, Name: `"my.app".v`, Columns: []string{"a", "c"}},
			{Kind: checks.DependentView, Name: "counted"},
		}, db.schema(t, "t").Dependents, on.name)
		assert.Empty(t, db.schema(t, "counted").Dependents)
	}
}

func TestExclusiveLockDoesNotBlock(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, manyTypes, everyKind)
		before := sourcetest.Tables(t, db.connection, "*")
		sourcetest.Hold(t, db.Database, "BEGIN", "LOCK orders, events, by_expression, recent", "ALTER TABLE orders DROP total", "DROP TABLE empty")
		locked := sourcetest.Tables(t, db.connection, "*")
		for _, name := range []string{"recent", "totals"} {
			view := locked[name]
			view.Schema = *view.Schema.FilledFrom(new(before[name].Schema))
			locked[name] = view
		}
		assert.Equal(t, before, locked)
	})
}

func TestDDLInALoop(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		const first = "CREATE TYPE one AS ENUM ('a'); CREATE TABLE t (id serial PRIMARY KEY, c one DEFAULT 'a', d int)"
		db := on.database(t, first)
		sourcetest.Churn(t, db.Database, db.connection, "t",
			"ALTER TABLE t DROP d, ADD e text DEFAULT 'x'; COMMENT ON COLUMN t.e IS 'e'",
			"DROP TABLE t; DROP TYPE one; CREATE TYPE two AS ENUM ('b'); CREATE TABLE t (c two[] DEFAULT '{b}', key serial PRIMARY KEY)",
			"DROP TABLE t; DROP TYPE two; "+first)
	})
}

func TestBatchesShareOneSnapshot(t *testing.T) {
	for _, on := range []target{postgres18, postgres15, postgres11} {
		db := on.database(t, manyTypes, everyKind, "CREATE TABLE last (id int, region int2, FOREIGN KEY (region, id) REFERENCES orders)")
		reader := sourcetest.Open(t, db.connection)
		whole := sourcetest.Read(t, reader, "*")
		alter := sync.OnceFunc(func() { db.Exec(t, "ALTER TABLE last ADD late int; DROP FOREIGN TABLE remote") })
		assert.Equal(t, whole, sourcetest.InBatches(t, reader, 1, alter, "*"), on.name)
	}
}

func TestOnlyABatchThatDDLDisturbsIsReadAgain(t *testing.T) {
	for name, column := range map[string]string{"seen here": "serial", "refused by the server": "text DEFAULT 'a'::mood"} {
		db := postgres15.database(t, `CREATE TYPE mood AS ENUM ('a'); CREATE TABLE a (id int); CREATE TABLE b (id int);
CREATE TABLE c (gone `+column+`, id int); CREATE TABLE d (id int)`)
		alter := sync.OnceFunc(func() { db.Exec(t, "ALTER TABLE c DROP gone; DROP TYPE mood; ALTER TABLE d ADD late int") })
		tables := sourcetest.InBatches(t, sourcetest.Open(t, db.connection), 1, alter, "*")
		require.Len(t, tables, 4, name)
		for _, table := range tables {
			assert.Equal(t, []string{"id"}, sourcetest.ColumnNames(&table.Schema), "%s: %s", name, table.Name)
		}
	}
}

func TestWideTablesComeInSmallerBatches(t *testing.T) {
	db := postgres15.database(t, `DO $$ BEGIN FOR i IN 1..30 LOOP
  EXECUTE format('CREATE TABLE t%s (%s)', i, (SELECT string_agg('c' || n || ' int', ', ') FROM generate_series(1, 1000) n));
END LOOP; END $$`)
	batches := 0
	assert.Len(t, sourcetest.InBatches(t, sourcetest.Open(t, db.connection), 100, func() { batches++ }, "*"), 30)
	assert.Equal(t, 2, batches)
}

func TestOverlongNameIsNotAnotherTable(t *testing.T) {
	name := strings.Repeat("x", 63)
	db := postgres15.database(t, "CREATE TABLE "+name+" (id int)")
	for _, other := range []string{name + "y", "nul\x00", "bad\xff"} {
		assert.ErrorIs(t, sourcetest.ReadError(t, db.connection, other), source.ErrDropped)
	}
}

func TestQueriesDoNotGrowWithTables(t *testing.T) {
	few, many := postgres15.database(t), postgres15.database(t)
	sourcetest.Fill(t, few.Database, 2)
	sourcetest.Fill(t, many.Database, 60)
	assert.Equal(t, sourcetest.Exchanges(t, few.Database, few.connection, "*"), sourcetest.Exchanges(t, many.Database, many.connection, "*"))
}

func BenchmarkScan(b *testing.B) {
	db := postgres15.start(b)
	sourcetest.Benchmark(b, db, func() *exec.Cmd {
		return db.Client("psql", "-XAt", "-d", db.Name, "-c", `SELECT c.oid, c.relname, c.relkind, a.attnum, a.attname,
  format_type(a.atttypid, a.atttypmod), a.attnotnull, s.description, pg_get_expr(d.adbin, 0)
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
LEFT JOIN pg_attrdef d ON d.adrelid = c.oid AND d.adnum = a.attnum
LEFT JOIN pg_description s ON s.objoid = c.oid AND s.objsubid = a.attnum AND s.classoid = 'pg_class'::regclass
WHERE n.nspname = 'public' AND c.relkind IN ('r', 'p', 'v', 'm', 'f')`)
	})
}
