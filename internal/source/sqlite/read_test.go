package sqlite_test

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/test/sourcetest"
	"schemawatch/internal/test/testserver"
)

func TestCollectsEveryAttribute(t *testing.T) {
	db, connection := newFile(t, `CREATE TABLE Orders (a integer NOT NULL, b VarChar(5) DEFAULT '', untyped, twice int AS (a * 2), PRIMARY KEY (b, a))`)
	before, err := os.ReadFile(db.Name)
	require.NoError(t, err)
	got := sourcetest.Tables(t, connection, "orders")["Orders"].Schema
	assert.Equal(t, checks.Schema{
		Dialect: checks.SQLite, Kind: checks.BaseTable, FoldsNames: true, CollectedAttributes: got.CollectedAttributes,
		Collected: checks.Nullability | checks.Defaults | checks.PrimaryKey | checks.Dependents |
			checks.UniqueKeys | checks.ForeignKeys | checks.CheckConstraints | checks.TableKinds,
		Columns: []checks.Column{
			{Name: "a", Type: "INTEGER", NotNull: true}, {Name: "b", Type: "VarChar(5)", Default: new("''")}, {Name: "untyped"},
			{Name: "twice", Type: "INT", Attributes: checks.AttributesOf(
				checks.ColumnAttribute{Name: checks.AttributeGeneration, Value: "a * 2"}, checks.ColumnAttribute{Name: checks.AttributeGenerationStorage, Value: "virtual"},
			)},
		},
		PrimaryKey: []string{"b", "a"},
	}, got)
	after, err := os.ReadFile(db.Name)
	require.NoError(t, err)
	assert.Equal(t, before, after)
}

func TestRespellingIsNoChange(t *testing.T) {
	db, connection := newFile(t, "CREATE TABLE t (Id integer PRIMARY KEY AUTOINCREMENT, total decimal(10,2))")
	baseline := sourcetest.Schema(t, connection, "t")
	db.Exec(t, "DROP TABLE t; CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT, total DECIMAL( 10, 2 ))", "INSERT INTO t (total) VALUES (1); ANALYZE; VACUUM")
	assert.Empty(t, checks.Diff(baseline, sourcetest.Schema(t, connection, "t")))
	assert.Len(t, sourcetest.Tables(t, connection, "*"), 1, "SQLite's own tables are left out")
}

func TestBrokenViewAndVirtualTable(t *testing.T) {
	_, connection := newFile(t, "CREATE TABLE gone (a); CREATE VIEW v AS SELECT a FROM gone; DROP TABLE gone", "CREATE VIRTUAL TABLE notes USING fts5 (body)")
	tables := sourcetest.Tables(t, connection, "*")
	require.Len(t, tables, 2)
	assert.ErrorContains(t, tables["v"].Err, "no such table: main.gone")
	assert.Equal(t, []string{"body", "notes", "rank"}, sourcetest.ColumnNames(new(tables["notes"].Schema)))
}

func TestExclusiveLock(t *testing.T) {
	db, connection := newFile(t, "CREATE TABLE t (a)")
	sourcetest.Hold(t, db, "BEGIN EXCLUSIVE")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := sourcetest.Scan(ctx, connection)
	assert.EqualError(t, err, string(source.TimedOut))

	db, connection = newFile(t, "PRAGMA journal_mode = WAL", "CREATE TABLE t (a)")
	sourcetest.Hold(t, db, "BEGIN EXCLUSIVE", "ALTER TABLE t ADD b")
	assert.Len(t, sourcetest.Schema(t, connection, "t").Columns, 1)
}

func TestDDLInALoop(t *testing.T) {
	db, connection := newFile(t, "PRAGMA journal_mode = WAL", "CREATE TABLE t (a int PRIMARY KEY, b text)")
	sourcetest.Churn(t, db, connection, "t", "ALTER TABLE t ADD c int", "BEGIN; DROP TABLE t; CREATE TABLE t (a int PRIMARY KEY, b text); COMMIT")
}

func TestDamagedFiles(t *testing.T) {
	db, connection := newFile(t)
	sourcetest.Fill(t, db, 30)
	whole, err := os.ReadFile(db.Name)
	require.NoError(t, err)
	for want, content := range map[string][]byte{"is empty": nil, "not a SQLite database": []byte("id,name\n1,one\n"), "damaged": whole[:len(whole)/2]} {
		require.NoError(t, os.WriteFile(db.Name, content, 0o600))
		assert.ErrorContains(t, sourcetest.ReadError(t, connection, "t29"), want)
	}
	require.NoError(t, os.Remove(db.Name))
	assert.ErrorContains(t, sourcetest.Login(t, connection), "does not exist")
	assert.NoFileExists(t, db.Name)
}

func BenchmarkScan(b *testing.B) { sourcetest.Benchmark(b, testserver.SQLite(b), nil) }

func TestOnlyASCIILettersIgnoreCase(t *testing.T) {
	_, connection := newFile(t, "CREATE TABLE É (a); CREATE TABLE E (a)")
	answers, err := sourcetest.Open(t, connection).Probe(t.Context(), []checks.TableName{{Name: "e"}, {Name: "é"}})
	require.NoError(t, err)
	assert.Equal(t, []error{nil, source.ErrDropped}, answers)
}
