//go:build slow

package hive_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/test/sourcetest"
	"schemawatch/internal/test/testserver/hivecluster"
)

func overBoth(t *testing.T, db *hivecluster.Database, check func(*testing.T, source.Reader)) {
	t.Run("metastore", func(t *testing.T) { check(t, sourcetest.OpenURL(t, db.MetastoreURL)) })
	t.Run("hiveserver2", func(t *testing.T) { check(t, sourcetest.OpenURL(t, db.ServerURL)) })
}

func TestAViewsQuery(t *testing.T) {
	db := hivecluster.NewDatabase(t)
	db.Exec(t, "CREATE TABLE t (a int, c int)", "CREATE VIEW v AS SELECT a FROM t")
	metastore := sourcetest.Parse(t, db.MetastoreURL)
	baseline := sourcetest.Schema(t, metastore, "v")
	assert.Equal(t, "SELECT a FROM t", baseline.Query)
	db.Exec(t, "ALTER VIEW v AS select `A`\n from t")
	assert.Empty(t, sourcetest.Facts(baseline, sourcetest.Schema(t, metastore, "v")))
	db.Exec(t, "ALTER VIEW v AS SELECT c AS a FROM t")
	assert.Equal(t, []string{string(checks.ViewDefinitionChange)}, sourcetest.Facts(baseline, sourcetest.Schema(t, metastore, "v")))
	assert.Empty(t, sourcetest.Facts(baseline, sourcetest.Schema(t, sourcetest.Parse(t, db.ServerURL), "v")), "HiveServer2 does not tell")
}

func TestColumns(t *testing.T) {
	db := hivecluster.NewDatabase(t)
	db.Exec(t,
		"CREATE TABLE Orders (Id int COMMENT 'one\\n\\n# two\\n1\\tpaid', total decimal, `金额 (元)` map<string, struct<Amount: varchar(3)>>) PARTITIONED BY (ds string, hour int)",
		"CREATE VIEW recent AS SELECT id FROM orders",
		"CREATE TABLE csv (a int, b date) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'",
		"CREATE TABLE lookalike (col array<string>)")
	overBoth(t, db, func(t *testing.T, reader source.Reader) {
		assert.Equal(t, []string{"id int", "total decimal(10,0)", "金额 (元) map<string,struct<Amount:varchar(3)>>", "ds string", "hour int"}, columnsOf(t, reader, "orders"))
		assert.Equal(t, []string{"a string", "b string"}, columnsOf(t, reader, "csv"))
		assert.Equal(t, []string{"col array<string>"}, columnsOf(t, reader, "lookalike"))
		tables := sourcetest.Read(t, reader, "*")
		assert.Equal(t, []string{"ds", "hour"}, tables["orders"].Schema.PartitionKey)
		assert.Equal(t, checks.BaseTable, tables["orders"].Schema.Kind)
		assert.Equal(t, checks.View, tables["recent"].Schema.Kind)
		if schema := tables["orders"].Schema; schema.Collected.Has(checks.Comments) {
			assert.Contains(t, schema.Columns[0].Comment, "# two")
		}
		for _, odd := range []string{`"orders.id"`, `" orders"`, `"order` + "`" + `s"`, `"ord*"`, `"o'\"`} {
			assert.Empty(t, sourcetest.Read(t, reader, odd), odd)
		}
	})
}

func TestAvroSchemaFile(t *testing.T) {
	dir, err := os.MkdirTemp("", "sw-avro-") // the servers run as another user, who cannot enter t.TempDir
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	require.NoError(t, os.Chmod(dir, 0o755))
	path := filepath.Join(dir, "events.avsc")
	write := func(fields string) {
		require.NoError(t, os.WriteFile(path, []byte(`{"type":"record","name":"e","fields":[`+fields+`]}`), 0o644))
	}
	write(`{"name":"id","type":"long"}`)
	db := hivecluster.NewDatabase(t)
	db.Exec(t, "CREATE TABLE events STORED AS AVRO TBLPROPERTIES ('avro.schema.url'='file://"+path+"')", "CREATE TABLE fine (id int)")

	write(`{"name":"id","type":"long"},{"name":"tag","type":"string"}`)
	overBoth(t, db, func(t *testing.T, reader source.Reader) {
		assert.Equal(t, []string{"id bigint", "tag string"}, columnsOf(t, reader, "events"))
	})

	require.NoError(t, os.Remove(path))
	overBoth(t, db, func(t *testing.T, reader source.Reader) {
		tables := sourcetest.Read(t, reader, "*")
		require.Error(t, tables["events"].Err)
		assert.NoError(t, tables["fine"].Err)
		assert.Equal(t, tables, sourcetest.Read(t, reader, "*"))
	})
	write(`{"name":"id","type":"long"}`) // or Hive could not drop the table
}

func TestSparkTables(t *testing.T) {
	const schema = `{"type":"struct","fields":[{"name":"订单Id","type":"long"},{"name":"ds","type":"string"}]}`
	properties := fmt.Sprintf("TBLPROPERTIES ('spark.sql.sources.provider'='json', '%[1]s.numParts'='2', '%[1]s.part.0'='%[2]s', '%[1]s.part.1'='%[3]s')",
		"spark.sql.sources.schema", schema[:20], schema[20:])
	db := hivecluster.NewDatabase(t)
	db.Exec(t,
		"CREATE TABLE as_json (col array<string>) PARTITIONED BY (ds string) "+properties,
		"CREATE TABLE altered_by_hive (id bigint, added int) "+properties)
	overBoth(t, db, func(t *testing.T, reader source.Reader) {
		assert.Equal(t, []string{"订单Id bigint", "ds string"}, columnsOf(t, reader, "as_json"))
		assert.Equal(t, []string{"id bigint", "added int"}, columnsOf(t, reader, "altered_by_hive"))
	})
}

func TestIcebergPartitioningIsUnknown(t *testing.T) {
	db := hivecluster.NewDatabase(t)
	// This server has no Iceberg jar, so another SerDe stands in.
	db.Exec(t, "CREATE TABLE iceberg (id string) ROW FORMAT SERDE '"+csvSerDe+"' TBLPROPERTIES ('table_type'='ICEBERG')",
		"CREATE TABLE csv (id string) ROW FORMAT SERDE '"+csvSerDe+"'")
	overBoth(t, db, func(t *testing.T, reader source.Reader) {
		tables := sourcetest.Read(t, reader, "*")
		require.NoError(t, tables["iceberg"].Err)
		assert.False(t, tables["iceberg"].Schema.Collected.Has(checks.PartitionKey))
		assert.True(t, tables["csv"].Schema.Collected.Has(checks.PartitionKey))
	})
}

func TestEveryWayToReadASerDeTableAgrees(t *testing.T) {
	db := hivecluster.NewDatabase(t)
	db.Exec(t, "CREATE TABLE csv (id int COMMENT 'the key', day date) PARTITIONED BY (hour int) ROW FORMAT SERDE '"+csvSerDe+"'",
		"CREATE TABLE avro (id int COMMENT 'the key', small tinyint, code varchar(3), tags array<smallint>) STORED AS AVRO")
	stored := sourcetest.Read(t, sourcetest.OpenURL(t, db.MetastoreURL+"?serde_columns=stored"), "*")
	overBoth(t, db, func(t *testing.T, reader source.Reader) {
		for name, asked := range sourcetest.Read(t, reader, "csv", "avro") {
			require.NoError(t, asked.Err)
			assert.Empty(t, sourcetest.Changes(&asked.Schema, new(stored[name].Schema)), name)
		}
	})
}

func TestLockedTable(t *testing.T) {
	t.Parallel()
	db := hivecluster.NewDatabase(t)
	db.Exec(t, "CREATE TABLE locked (id int)", "CREATE TABLE unlocked (id int)", "LOCK TABLE locked EXCLUSIVE")
	defer db.Exec(t, "UNLOCK TABLE locked")
	assert.NoError(t, sourcetest.Read(t, sourcetest.OpenURL(t, db.MetastoreURL), "*")["locked"].Err)
	reader := sourcetest.OpenURL(t, db.ServerURL)
	tables := sourcetest.Read(t, reader, "*")
	assert.ErrorContains(t, tables["locked"].Err, "exclusive lock")
	assert.Len(t, tables["unlocked"].Schema.Columns, 1)
}

func TestChangesInPlace(t *testing.T) {
	db := hivecluster.NewDatabase(t)
	db.Exec(t, "CREATE TABLE orders (id int, buyer struct<zip: int>) PARTITIONED BY (ds string)")
	readers := []source.Reader{sourcetest.OpenURL(t, db.MetastoreURL), sourcetest.OpenURL(t, db.ServerURL)}
	baseline := sourcetest.Read(t, readers[0], "orders")["orders"].Schema
	changesAfter := func(statement string, want ...string) {
		db.Exec(t, statement)
		for _, reader := range readers {
			assert.Equal(t, want, sourcetest.Changes(&baseline, new(sourcetest.Read(t, reader, "orders")["orders"].Schema)), statement)
		}
	}
	changesAfter("ALTER TABLE orders ADD PARTITION (ds='2026-01-05')")
	changesAfter("ALTER TABLE orders CHANGE buyer buyer struct<zip: string>", "column_type_change buyer")

	guest := sourcetest.OpenURL(t, strings.Replace(db.ServerURL, hivecluster.User, "guest", 1))
	assert.ErrorContains(t, sourcetest.Read(t, guest, "orders")["orders"].Err, "lacks a permission")
	assert.ErrorContains(t, sourcetest.Probe(t, guest, "", "orders"), "lacks a permission")
}
