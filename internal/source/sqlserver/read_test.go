package sqlserver_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/source/sqlserver"
	"schemawatch/internal/test/sourcetest"
	"schemawatch/internal/test/testserver/tdsdouble"
)

func (db database) create(t *testing.T, columns string) *checks.Schema {
	t.Helper()
	db.exec(t, "DROP TABLE IF EXISTS t", "CREATE TABLE t ("+columns+")")
	return sourcetest.Schema(t, db.connection, "t")
}

func (db database) createMany(t *testing.T, from, to int) {
	var batch strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&batch, "CREATE TABLE t%[1]d (in_t%[1]d int);", i)
	}
	db.exec(t, batch.String())
}

func TestTypesAreSpelledAsInDDL(t *testing.T) {
	db := start(t, tdsdouble.Options{})
	db.exec(t, "CREATE XML SCHEMA COLLECTION dbo.forms AS ''")
	spelled := map[string]string{
		"timestamp": "rowversion", "datetime2": "datetime2(7)", "float(10)": "real", "decimal": "decimal(18,0)", "nchar": "nchar(1)",
		"xml(dbo.forms)": "xml(CONTENT dbo.forms)", "xml(DOCUMENT dbo.forms)": "xml(DOCUMENT dbo.forms)",
	}
	for same := range strings.FieldsSeq(`tinyint int bigint bit decimal(5,2) numeric(20,4) money float real char(3) varchar(20) varchar(max)
		nchar(4) nvarchar(50) nvarchar(4000) nvarchar(max) binary(8) varbinary(16) varbinary(max) date time(3) datetime2(0) datetimeoffset(4)
		datetime smalldatetime uniqueidentifier sysname hierarchyid geography xml json sql_variant text ntext image vector(3) vector(3,float16)`) {
		spelled[same] = same
	}
	var columns []string
	for ddl := range spelled {
		columns = append(columns, quote(ddl)+" "+ddl)
	}
	schema := db.create(t, strings.Join(columns, ", "))
	require.Len(t, schema.Columns, len(spelled))
	for _, column := range schema.Columns {
		assert.Equal(t, spelled[column.Name], column.Type)
	}
}

func TestEveryRealDifferenceIsOne(t *testing.T) {
	db := start(t, tdsdouble.Options{})
	db.exec(t, "CREATE XML SCHEMA COLLECTION dbo.forms AS ''")
	for _, pair := range [][2]string{
		{"varchar(50)", "nvarchar(25)"}, {"nvarchar(4000)", "nvarchar(max)"}, {"datetime2(3)", "datetime2(7)"}, {"datetime2", "datetimeoffset"},
		{"vector(2)", "vector(4,float16)"}, {"xml", "xml(dbo.forms)"}, {"geometry", "geography"},
	} {
		assert.Equal(t, []string{"column_type_change v"}, sourcetest.Changes(db.create(t, "v "+pair[0]), db.create(t, "v "+pair[1])), pair)
	}
	assert.Empty(t, sourcetest.Changes(db.create(t, "v sysname"), db.create(t, "v nvarchar(128)")))
}

func TestAliasType(t *testing.T) {
	db := start(t, tdsdouble.Options{})
	db.exec(t, "CREATE TYPE dbo.Phone FROM nvarchar(20)")
	before := db.create(t, "phone dbo.Phone")
	assert.Equal(t, []string{"dbo.Phone", "nvarchar(20)"}, []string{before.Columns[0].Type, before.Columns[0].Definition})
	db.exec(t, "DROP TABLE t", "DROP TYPE dbo.Phone", "CREATE TYPE dbo.Phone FROM nvarchar(10)")
	assert.Equal(t, []string{"column_type_change phone"}, sourcetest.Changes(before, db.create(t, "phone dbo.Phone")))

	_, reader := db.newUser(t, "GRANT SELECT TO schemawatch")
	assert.ErrorContains(t, sourcetest.Tables(t, reader, "t")["t"].Err, `may not see the type of column "phone"`)
}

func TestAttributes(t *testing.T) {
	db := start(t, tdsdouble.Options{})
	db.exec(t, `CREATE TABLE t (id int NOT NULL, day date NOT NULL, qty int DEFAULT 0, twice AS (qty*2),
			since datetime2 GENERATED ALWAYS AS ROW START HIDDEN, PRIMARY KEY (day, id)) ON by_day (day)`,
		"EXEC sp_addextendedproperty 'MS_Description', N'数量', 'SCHEMA', 'dbo', 'TABLE', 't', 'COLUMN', 'qty'")
	schema := sourcetest.Schema(t, db.connection, "t")
	plain := slices.Clone(schema.Columns)
	for i := range plain {
		plain[i].Attributes = checks.ColumnAttributes{}
	}
	assert.Equal(t, []checks.Column{
		{ID: 1, Name: "id", Type: "int", NotNull: true},
		{ID: 2, Name: "day", Type: "date", NotNull: true},
		{ID: 3, Name: "qty", Type: "int", Default: new("((0))"), Comment: "数量"},
		{ID: 4, Name: "twice", Type: "int", Default: new("AS (qty*2)")},
		{ID: 5, Name: "since", Type: "datetime2(7)", NotNull: true},
	}, plain)
	assert.Equal(t, []string{"day", "id"}, schema.PrimaryKey)
	assert.Equal(t, []string{"day"}, schema.PartitionKey)

	_, reader := db.newUser(t, "GRANT SELECT TO schemawatch")
	limited := sourcetest.Schema(t, reader, "t")
	assert.Equal(t, schema.Collected&^(checks.Defaults|checks.Dependents), limited.Collected)
	assert.Empty(t, sourcetest.Changes(schema, limited), "an unreadable default is not a removed one")
}

func TestIDsProveARename(t *testing.T) {
	db := start(t, tdsdouble.Options{})
	before := db.create(t, "a int, b int, c int")
	db.exec(t, "ALTER TABLE t DROP COLUMN b", "EXEC sp_rename 'dbo.t.c', 'total', 'COLUMN'", "CREATE VIEW v AS SELECT a FROM t")
	after := sourcetest.Schema(t, db.connection, "t")
	assert.Equal(t, before.ObjectID, after.ObjectID)
	assert.Equal(t, 3, after.Columns[1].ID)
	assert.Zero(t, sourcetest.Schema(t, db.connection, "v").Columns[0].ID)

	db.exec(t, "DROP VIEW v")
	rebuilt := db.create(t, "a int, total int")
	assert.NotEqual(t, after.ObjectID, rebuilt.ObjectID)
	assert.Empty(t, sourcetest.Changes(after, rebuilt))
}

func TestWhatTheServerMakesIsLeftOut(t *testing.T) {
	db := start(t, tdsdouble.Options{})
	const node = "CREATE TABLE person (id int) AS NODE"
	db.exec(t, node, "CREATE TABLE MSSQL_TemporalHistoryFor_77 (id int)", "CREATE TABLE ledger (id int, MSSQL_DroppedLedgerColumn_old_9A3F int)")
	tables := sourcetest.Tables(t, db.connection, "*")
	require.Len(t, tables, 2)
	assert.Equal(t, []string{"id"}, sourcetest.ColumnNames(new(tables["ledger"].Schema)))
	assert.Equal(t, []string{"id", "$node_id"}, sourcetest.ColumnNames(new(tables["person"].Schema)))
	assert.Len(t, sourcetest.Schema(t, db.connection, "MSSQL_TemporalHistoryFor_77").Columns, 1)
	listed, err := sourcetest.Open(t, db.connection).List(t.Context())
	require.NoError(t, err)
	assert.Len(t, listed, 2)
}

func TestCollationDecidesOnCase(t *testing.T) {
	for _, sensitive := range []bool{false, true} {
		db := start(t, tdsdouble.Options{CaseSensitive: sensitive})
		assert.Equal(t, !sensitive, sourcetest.Open(t, db.connection).Server().FoldsTableNames)
		assert.Equal(t, !sensitive, len(sourcetest.Changes(db.create(t, "Id int"), db.create(t, "id int"))) == 0)
		answers, err := sourcetest.Open(t, db.connection).Probe(t.Context(), []checks.TableName{{Name: "T"}})
		require.NoError(t, err)
		assert.Equal(t, sensitive, answers[0] != nil)
	}
}

func TestDefaultSchema(t *testing.T) {
	db := start(t, tdsdouble.Options{})
	db.exec(t, "CREATE SCHEMA Sales", "CREATE LOGIN clerk WITH PASSWORD = 'Pass-word1'", "CREATE USER clerk FOR LOGIN clerk WITH DEFAULT_SCHEMA = Sales")
	assert.Equal(t, "Sales", sourcetest.Open(t, sourcetest.As(db.connection, "clerk", "Pass-word1")).Server().DefaultSchema)
	assert.Equal(t, "Sales", sourcetest.Open(t, sourcetest.With(db.connection, source.Schema, "sales")).Server().DefaultSchema)
}

func TestDependents(t *testing.T) {
	db := start(t, tdsdouble.Options{})
	db.exec(t, "CREATE TABLE t (id int, name int, spare int, PRIMARY KEY (id))",
		"CREATE TABLE lines (t_id int, CONSTRAINT fk_lines FOREIGN KEY (t_id) REFERENCES t (id))",
		"CREATE VIEW bound WITH SCHEMABINDING AS SELECT id, name FROM dbo.t", "CREATE VIEW loose AS SELECT name FROM t")
	_, advised := db.newUser(t, sqlserver.Engine().Grant)
	want := []checks.Dependent{
		{Kind: checks.DependentForeignKey, Name: "lines", Constraint: "fk_lines", Columns: []string{"id"}},
		{Kind: checks.DependentView, Name: "bound", Columns: []string{"id", "name"}},
		{Kind: checks.DependentView, Name: "loose", Columns: []string{"name"}},
	}
	assert.Equal(t, want, sourcetest.Schema(t, advised, "t").Dependents)
	assert.True(t, sourcetest.Schema(t, advised, "lines").Collected.Has(checks.Dependents))

	db.Intercept(failing("sys.sql_dependencies", 208, "Invalid object name 'sys.sql_dependencies'."))
	want[2].Columns, want[2].ColumnsUnknown = nil, true
	assert.Equal(t, want, sourcetest.Schema(t, advised, "t").Dependents)

	_, lesser := db.newUser(t, "GRANT VIEW DEFINITION TO schemawatch")
	assert.False(t, sourcetest.Schema(t, lesser, "t").Collected.Has(checks.Dependents), "cannot tell is not none")
}

func TestQueriesDoNotGrowWithTables(t *testing.T) {
	db := start(t, tdsdouble.Options{})
	batches := func(tables int, selectors ...string) int {
		db.Batches()
		require.Len(t, sourcetest.Tables(t, db.connection, selectors...), tables)
		return len(db.Batches())
	}
	db.createMany(t, 0, 3)
	few := batches(3, "*")
	db.createMany(t, 3, 2200)
	var names []string
	for i := range 2200 {
		names = append(names, fmt.Sprint("t", i))
	}
	assert.Equal(t, few, batches(2200, "*"))
	assert.Equal(t, few, batches(2200, names...), "more names than a request may have parameters")
	assert.Equal(t, few, batches(2, "t1", "T2"))
}
