package mysql_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/test/sourcetest"
)

func TestCollectsEveryAttribute(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, `CREATE TABLE t (a char(2), b date, total decimal(5,2) NOT NULL DEFAULT 1.5 COMMENT '总额', none text,
  blank char(1) DEFAULT '', word char(4) DEFAULT 'NULL', PRIMARY KEY (b, a), UNIQUE (total));
CREATE TABLE keyless (a char(2) NOT NULL UNIQUE)`)
		dialect, quote := checks.MySQL, ""
		if on.name == mariaDB.name {
			dialect, quote = checks.MariaDB, "'"
		}
		want := &checks.Schema{
			Dialect: dialect, Kind: checks.BaseTable, FoldsNames: true, PrimaryKey: []string{"b", "a"},
			Collected: checks.Nullability | checks.Defaults | checks.Comments | checks.PrimaryKey | checks.PartitionKey,
			Columns: []checks.Column{
				{Name: "a", Type: "char(2)", NotNull: true}, {Name: "b", Type: "date", NotNull: true},
				{Name: "total", Type: "decimal(5,2)", NotNull: true, Default: new("1.50"), Comment: "总额"}, {Name: "none", Type: "text"},
				{Name: "blank", Type: "char(1)", Default: new(quote + quote)}, {Name: "word", Type: "char(4)", Default: new(quote + "NULL" + quote)},
			},
		}
		if on.hasDictionary() {
			want.Collected |= checks.Dependents
		}
		if want.Collected |= checks.TableKinds | checks.UniqueKeys | checks.ForeignKeys; on.name != mysql57.name {
			want.Collected |= checks.CheckConstraints
		}
		for _, i := range []int{0, 3, 4, 5} {
			want.Columns[i].SetAttribute(checks.AttributeCharacterSet, "utf8mb4")
			want.Columns[i].SetAttribute(checks.AttributeCollation, "utf8mb4_general_ci")
		}
		got := db.schema(t, "t")
		assert.Regexp(t, `^(MySQL|MariaDB) \d+\.\d+$`, got.PrintedBy)
		want.PrintedBy, want.CollectedAttributes = got.PrintedBy, got.CollectedAttributes
		want.Constraints = []checks.Constraint{{Kind: checks.UniqueConstraint, Columns: []string{"total"}}}
		assert.Equal(t, want, got)
		_, leastPrivilege := db.account(t, "REFERENCES ON "+db.Name+".*")
		assert.Equal(t, want, sourcetest.Schema(t, leastPrivilege, "t"))
		keyless := db.schema(t, "keyless")
		assert.True(t, keyless.Collected.Has(checks.PrimaryKey))
		assert.Empty(t, keyless.PrimaryKey)
	})
}

func TestDumpFrom57Into8IsNoChange(t *testing.T) {
	old := mysql57.database(t, `CREATE TABLE numbers (id int AUTO_INCREMENT PRIMARY KEY, a tinyint, b smallint unsigned, c mediumint(3),
  d bigint unsigned DEFAULT 5, e int(5) zerofill, f boolean DEFAULT true, g tinyint(1) unsigned, h year, i decimal, j float(30), k bit(3) DEFAULT b'101',
  l double(8,2) DEFAULT 1.5);
CREATE TABLE texts (a varchar(20) CHARACTER SET utf8 DEFAULT 'it''s', b enum('a','B c','it''s','x,y','b\\s','中') DEFAULT 'a', c set('x','y'), d json,
  e varbinary(4) DEFAULT 'ab', f geometrycollection, g mediumtext COMMENT '备注', h binary(2), i int AS (length(a)) VIRTUAL);
CREATE TABLE times (a timestamp, b datetime(3) DEFAULT now(3) ON UPDATE now(3), c timestamp NULL DEFAULT '2020-01-02 03:04:05', d date, e time(6));
CREATE TABLE by_year (day date, n int) PARTITION BY RANGE (YEAR( day )) SUBPARTITION BY HASH (n + 1) (PARTITION p VALUES LESS THAN MAXVALUE);
CREATE TABLE by_key (a int, b int) PARTITION BY KEY (a, b) PARTITIONS 2;
CREATE VIEW some_numbers AS SELECT id, d, f FROM numbers`)
	upgraded := old.restoreTo(t, mysql8)

	before, after := sourcetest.Tables(t, old.connection, "*"), sourcetest.Tables(t, upgraded.connection, "*")
	require.Len(t, before, 6)
	for name, table := range before {
		sample := after[name]
		require.NoError(t, table.Err)
		require.NoError(t, sample.Err)
		assert.Empty(t, checks.Diff(&table.Schema, &sample.Schema), name)
	}
}

func TestEveryRealDifferenceIsOne(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, "CREATE TABLE t (c int)")
		for _, c := range [][2]string{
			{"int", "int unsigned"}, {"varchar(20)", "varchar(21)"}, {"decimal(10,2)", "decimal(10,4)"}, {"datetime", "timestamp NULL"},
			{"datetime", "datetime(3)"}, {"enum('a','b')", "enum('a','b','c')"}, {"enum('a')", "enum('A')"}, {"set('a','b')", "set('b','a')"},
			{"text", "mediumtext"}, {"char(4)", "binary(4)"},
		} {
			db.Exec(t, "ALTER TABLE t MODIFY c "+c[0])
			baseline := db.schema(t, "t")
			db.Exec(t, "ALTER TABLE t DROP c, ADD c "+c[1])
			assert.Equal(t, []string{"column_type_change c"}, sourcetest.Changes(baseline, db.schema(t, "t")), c)
		}
		baseline := db.schema(t, "t")
		db.Exec(t, "ALTER TABLE t CHANGE c C binary(4)")
		assert.Empty(t, sourcetest.Changes(baseline, db.schema(t, "t")), "a name's case is no change")
	})
}

func TestVectorsDifferBySize(t *testing.T) {
	db := mysql9.database(t, "CREATE TABLE t (c vector(3))")
	baseline := db.schema(t, "t")
	db.Exec(t, "ALTER TABLE t MODIFY c vector(4)")
	assert.Equal(t, []string{"column_type_change c"}, sourcetest.Changes(baseline, db.schema(t, "t")))
}

func TestServerSettingsAreNoChange(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, "CREATE TABLE t (a int, b timestamp NULL DEFAULT '2020-01-02 03:04:05', c int COMMENT '备注')")
		_, connection := db.account(t, "SELECT ON t")
		baseline := sourcetest.Schema(t, connection, "t")
		t.Cleanup(func() {
			db.Exec(t, "SET GLOBAL sql_select_limit = DEFAULT, time_zone = DEFAULT, sql_mode = DEFAULT, init_connect = '', max_join_size = DEFAULT")
		})
		db.Exec(t, "SET GLOBAL sql_select_limit = 2, time_zone = '+08:00', sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES', "+
			"init_connect = 'SET NAMES latin1', max_join_size = 1")
		assert.Equal(t, baseline, sourcetest.Schema(t, connection, "t"))
	})
}

func TestPartitions(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, "CREATE TABLE t (id int AUTO_INCREMENT, day date, KEY (id)) PARTITION BY RANGE (YEAR(day)) (PARTITION a VALUES LESS THAN (2021))",
			"CREATE TABLE u (`a,b` int, c int) PARTITION BY RANGE COLUMNS (`a,b`, c) (PARTITION a VALUES LESS THAN (1, 1))")
		_, connection := db.account(t, "REFERENCES ON "+db.Name+".*")
		baseline := sourcetest.Schema(t, connection, "t")
		assert.Equal(t, []string{"year(day)"}, baseline.PartitionKey)
		assert.Equal(t, []string{"a,b", "c"}, db.schema(t, "u").PartitionKey)
		db.Exec(t, "ALTER TABLE t ADD PARTITION (PARTITION b VALUES LESS THAN (2022))", "INSERT INTO t (day) VALUES ('2021-01-01')",
			"ANALYZE TABLE t", "OPTIMIZE TABLE t", "ALTER TABLE t AUTO_INCREMENT = 99")
		assert.Equal(t, baseline, db.schema(t, "t"))
		db.Exec(t, "ALTER TABLE t REMOVE PARTITIONING")
		assert.Equal(t, []string{"partition_change"}, sourcetest.Changes(baseline, db.schema(t, "t")))
	})
}

func TestGeneratedAndHiddenColumns(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, "CREATE TABLE t (a int, b int AS (a + 1) VIRTUAL, c int AS (a + 2) STORED)")
		want := []string{"a", "b", "c"}
		switch on.name {
		case mysql8.name, mysql9.name:
			db.Exec(t, "CREATE INDEX on_expression ON t ((a * 2))", "ALTER TABLE t ADD d int INVISIBLE, ADD e int AS (a) VIRTUAL")
			want = append(want, "d", "e")
		case mariaDB.name:
			db.Exec(t, "ALTER TABLE t ADD PRIMARY KEY (a), ADD SYSTEM VERSIONING",
				"SET system_versioning_alter_history = KEEP; ALTER TABLE t ADD d int INVISIBLE, ADD e text UNIQUE")
			want = append(want, "d", "e")
		}
		_, connection := db.account(t, "REFERENCES ON "+db.Name+".*")
		schema := sourcetest.Schema(t, connection, "t")
		assert.Equal(t, want, sourcetest.ColumnNames(schema))
		assert.True(t, schema.Collected.Has(checks.PrimaryKey))
	})
}

func TestGeneratedPrimaryKeyCannotBeHidden(t *testing.T) {
	db := mysql8.database(t, "SET sql_generate_invisible_primary_key = ON; CREATE TABLE t (a int)")
	t.Cleanup(func() { db.Exec(t, "SET GLOBAL show_gipk_in_create_table_and_information_schema = ON") })
	db.Exec(t, "SET GLOBAL show_gipk_in_create_table_and_information_schema = OFF")
	assert.Equal(t, []string{"my_row_id", "a"}, sourcetest.ColumnNames(db.schema(t, "t")))
}

func TestBrokenView(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, "CREATE TABLE t (a int, b int); CREATE VIEW v AS SELECT a, b FROM t")
		_, connection := db.account(t, "REFERENCES ON "+db.Name+".*")
		assert.Len(t, sourcetest.Schema(t, connection, "v").Columns, 2)
		db.Exec(t, "ALTER TABLE t DROP b")
		tables := sourcetest.Tables(t, connection, "*")
		assert.ErrorContains(t, tables["v"].Err, "Repair the view")
		assert.Len(t, tables["t"].Schema.Columns, 1)
	})
}

func TestDependents(t *testing.T) {
	db := mysql8.database(t, `CREATE TABLE t (a int, b int, c int, PRIMARY KEY (b, a)); CREATE VIEW v AS SELECT c FROM t;
CREATE TABLE child (x int, y int, CONSTRAINT to_t FOREIGN KEY (x, y) REFERENCES t (b, a))`)
	other := mysql8.database(t, "CREATE VIEW far AS SELECT a FROM "+db.Name+".t")
	key := checks.Dependent{Kind: checks.DependentForeignKey, Name: "child", Constraint: "to_t", Columns: []string{"b", "a"}}
	view := checks.Dependent{Kind: checks.DependentView, Name: "v", Columns: []string{"c"}}
	want := []checks.Dependent{key, {Kind: checks.DependentView, Name: other.Name + ".far", Columns: []string{"a"}}, view}
	assert.Equal(t, want, db.schema(t, "t").Dependents)
	assert.Equal(t, want, sourcetest.Tables(t, db.connection, "*")["t"].Schema.Dependents)
	_, entitled := db.account(t, "SELECT, SHOW VIEW ON "+db.Name+".*")
	assert.Equal(t, []checks.Dependent{key, view}, sourcetest.Schema(t, entitled, "t").Dependents)
	for _, grant := range []string{"REFERENCES, SHOW VIEW ON " + db.Name + ".*", "SELECT ON " + db.Name + ".*", "SELECT, SHOW VIEW ON t"} {
		_, connection := db.account(t, grant)
		assert.False(t, sourcetest.Schema(t, connection, "t").Collected.Has(checks.Dependents), grant)
	}
}

func TestLockedTableDoesNotBlock(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, "CREATE TABLE t (a int PRIMARY KEY) PARTITION BY HASH (a); CREATE VIEW v AS SELECT a FROM t")
		before := sourcetest.Tables(t, db.connection, "*")
		sourcetest.Hold(t, db.Database, "LOCK TABLES t WRITE")
		assert.Equal(t, before, sourcetest.Tables(t, db.connection, "*"))
	})
}

func TestDDLInALoop(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, "CREATE TABLE t (a int PRIMARY KEY, b int); CREATE TABLE u (x int, y int, z text, PRIMARY KEY (y, x))")
		const swap = "RENAME TABLE t TO old, u TO t, old TO u"
		sourcetest.Churn(t, db.Database, db.connection, "t",
			"ALTER TABLE t CHANGE a id bigint, ADD c int FIRST", swap, swap, "ALTER TABLE t CHANGE id a int, DROP c")
	})
}

func TestManyNamedTables(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, "CREATE TABLE T0 (upper int)")
		sourcetest.Fill(t, db.Database, 40)
		names := []string{"T0"}
		for i := range 40 {
			names = append(names, fmt.Sprint("t", i))
		}
		tables := sourcetest.Tables(t, db.connection, names...)
		require.Len(t, tables, 41)
		assert.Len(t, tables["T0"].Schema.Columns, 1)
		assert.Len(t, tables["t0"].Schema.Columns, 20)
		assert.Equal(t, sourcetest.Exchanges(t, db.Database, db.connection, "t0*"), sourcetest.Exchanges(t, db.Database, db.connection, "*"))
		assert.Equal(t, sourcetest.Exchanges(t, db.Database, db.connection, "t1"), sourcetest.Exchanges(t, db.Database, db.connection, names...))
	})
}

func TestBatchesShareTheirDependentsAndOneSnapshot(t *testing.T) {
	db := mysql8.database(t, `CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int PRIMARY KEY, FOREIGN KEY (id) REFERENCES a (id));
CREATE TABLE c (id int, FOREIGN KEY (id) REFERENCES b (id)); CREATE VIEW v AS SELECT id FROM c`)
	reader := sourcetest.Open(t, db.connection)
	whole := sourcetest.Read(t, reader, "*")
	alter := sync.OnceFunc(func() { db.Exec(t, "ALTER TABLE c ADD late int") })
	assert.Equal(t, whole, sourcetest.InBatches(t, reader, 1, alter, "*"))
}

func TestBatchesHoldUpNoDDL(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, `CREATE TABLE t (at timestamp NULL DEFAULT '2020-01-02 03:04:05'); CREATE VIEW v AS SELECT at FROM t;
CREATE TABLE w (id int)`)
		_, connection := db.account(t, "SELECT ON t", "SELECT (at) ON v", "SELECT ON w")
		alter := func() {
			db.Exec(t, "SET lock_wait_timeout = 5; ALTER TABLE t COMMENT 'x'; ALTER VIEW v AS SELECT at FROM t")
		}
		tables := sourcetest.InBatches(t, sourcetest.Open(t, connection), 1, alter, "*")
		assert.NoError(t, errors.Join(tables["t"].Err, tables["v"].Err))
	})
}

func TestGrantsChangeBetweenBatches(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, "CREATE TABLE a (id int); CREATE TABLE b (id int); CREATE TABLE c (id int, hidden int)")
		account, connection := db.account(t, "SELECT ON a", "SELECT ON b", "SELECT ON c")
		narrow := sync.OnceFunc(func() { db.Exec(t, "REVOKE SELECT ON c FROM "+account, "GRANT SELECT (id) ON c TO "+account) })
		tables := sourcetest.InBatches(t, sourcetest.Open(t, connection), 1, narrow, "*")
		assert.Len(t, tables, 3)
		assert.ErrorContains(t, tables["c"].Err, partlyHidden)
	})
}

func TestImpossibleNameDoesNotStopTheOthers(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, "CREATE TABLE t (a int)")
		assert.Len(t, sourcetest.Tables(t, db.connection, "t", "😀", `"t "`), 1)
		assert.NotContains(t, sourcetest.Tables(t, db.connection, "mysq*.*"), "user")
		answers, err := sourcetest.Open(t, db.connection).Probe(t.Context(), []checks.TableName{{Name: "😀"}, {Name: "gone"}})
		require.NoError(t, err)
		assert.Error(t, answers[0])
		assert.Equal(t, source.ErrDropped, answers[1])
	})
}

func BenchmarkScan(b *testing.B) {
	for _, on := range []target{mysql8, mysql57, mariaDB} {
		b.Run(on.name, func(b *testing.B) {
			db := on.start(b)
			sourcetest.Benchmark(b, db, func() *exec.Cmd {
				return db.Client("mysql", "-Be", `SELECT TABLE_NAME, ORDINAL_POSITION, COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE, COLUMN_DEFAULT,
  COLUMN_COMMENT, COLUMN_KEY FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = '`+db.Name+"'")
			})
		})
	}
}

func TestTableThatDoesNotOpenKeepsItsPartitionKey(t *testing.T) {
	db := mariaDB.database(t, "CREATE TABLE t (a int) ENGINE = MyISAM PARTITION BY HASH (a)")
	baseline := db.schema(t, "t")
	var folder string
	require.NoError(t, db.DB.QueryRow("SELECT @@datadir").Scan(&folder))
	db.Exec(t, "FLUSH TABLES")
	require.NoError(t, os.Remove(filepath.Join(folder, db.Name, "t#P#p0.MYI")))
	assert.Empty(t, sourcetest.Changes(baseline, db.schema(t, "t")))
}

func TestServerThatFoldsTableNames(t *testing.T) {
	db := folding.database(t, "CREATE TABLE Orders (Id int PRIMARY KEY, b int) PARTITION BY HASH (Id)", "CREATE TABLE Other (a int)")
	connection := sourcetest.With(db.connection, source.Database, strings.ToUpper(db.Name))
	reader := sourcetest.Open(t, connection)
	assert.True(t, reader.Server().FoldsTableNames)
	assert.Equal(t, db.Name, reader.Server().DefaultSchema)
	want := sourcetest.Read(t, reader, "ord*")
	require.Equal(t, []string{"Id"}, want["orders"].Schema.PartitionKey)
	for _, name := range []string{"orders", "ORDERS", strings.ToUpper(db.Name) + ".Orders"} {
		assert.Equal(t, want, sourcetest.Read(t, reader, name), name)
	}
	assert.NoError(t, sourcetest.Probe(t, reader, strings.ToUpper(db.Name), "ORDERS"))
	assert.ErrorIs(t, sourcetest.Probe(t, reader, strings.ToUpper(db.Name), "Gone"), source.ErrDropped)
	_, limited := db.account(t, "SELECT (Id) ON ORDERS")
	assert.ErrorContains(t, sourcetest.Tables(t, limited, "Orders")["orders"].Err, partlyHidden)
}
