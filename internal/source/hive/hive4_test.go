package hive_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"net"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
	hms "github.com/beltran/gohive/hive_metastore"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/test/sourcetest"
	"schemawatch/internal/test/testserver/loopback"
)

// hive4 is a metastore with only the newer forms of the calls, which the real
// server in the slow tests lacks. It holds one database, shop.
type hive4 struct {
	hms.ThriftHiveMetastore
	address string
	tables  map[string]*hms.Table
	// batches and singles count the calls for many tables and for one.
	batches, singles atomic.Int32
}

func startHive4(t *testing.T, tables map[string]*hms.Table) *hive4 {
	server := &hive4{tables: tables}
	processor := hms.NewThriftHiveMetastoreProcessor(server)
	for _, removed := range []string{"get_table", "get_table_objects_by_name", "get_database", "get_fields"} {
		delete(processor.ProcessorMap(), removed)
	}
	server.address = loopback.Serve(t, func(conn net.Conn) { serve(conn, processor) })
	return server
}

func (h *hive4) url() string { return "thrift://" + h.address + "/shop" }

func serve(conn net.Conn, processor thrift.TProcessor) {
	protocol := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportRW(conn), &thrift.TConfiguration{TBinaryStrictRead: new(true)})
	for {
		if _, err := processor.Process(context.Background(), protocol, protocol); err != nil && err.TExceptionType() != thrift.TExceptionTypeApplication {
			return
		}
	}
}

func (*hive4) GetVersion(context.Context) (string, error) { return "4.0.1", nil }

func (*hive4) GetDatabaseReq(_ context.Context, request *hms.GetDatabaseRequest) (*hms.Database, error) {
	if request.GetName() != "shop" {
		return nil, &hms.NoSuchObjectException{Message: "There is no database named " + request.GetName()}
	}
	return &hms.Database{Name: "shop"}, nil
}

func (*hive4) GetAllDatabases(context.Context) ([]string, error) { return []string{"shop"}, nil }

func (h *hive4) GetAllTables(context.Context, string) (names []string, _ error) {
	for name := range h.tables {
		names = append(names, name)
	}
	return names, nil
}

var errInsertOnly = &hms.MetaException{Message: "Your client does not appear to support insert-only tables."}

func needsCapability(table *hms.Table, claimed *hms.ClientCapabilities) bool {
	return table.Parameters["transactional_properties"] == "insert_only" &&
		(claimed == nil || !slices.Contains(claimed.Values, hms.ClientCapability_INSERT_ONLY_TABLES))
}

func (h *hive4) GetTableReq(_ context.Context, request *hms.GetTableRequest) (*hms.GetTableResult_, error) {
	h.singles.Add(1)
	switch table := h.tables[request.TblName]; {
	case request.TblName == "private":
		return nil, &hms.MetaException{Message: "Permission denied: user [watch] does not have [SELECT] privilege on [shop/private]"}
	case table != nil && needsCapability(table, request.Capabilities):
		return nil, errInsertOnly
	case table == nil:
		return nil, &hms.NoSuchObjectException{Message: "hive.shop." + request.TblName + " table not found"}
	default:
		return &hms.GetTableResult_{Table: table}, nil
	}
}

func (h *hive4) GetTableObjectsByNameReq(_ context.Context, request *hms.GetTablesRequest) (*hms.GetTablesResult_, error) {
	h.batches.Add(1)
	var result hms.GetTablesResult_
	for _, name := range request.TblNames {
		if name == "private" {
			return nil, &hms.MetaException{Message: "Permission denied"}
		}
		table := h.tables[name]
		if table == nil {
			continue
		}
		if needsCapability(table, request.Capabilities) {
			return nil, errInsertOnly
		}
		result.Tables = append([]*hms.Table{table}, result.Tables...)
	}
	return &result, nil
}

func (*hive4) GetFieldsReq(context.Context, *hms.GetFieldsRequest) (*hms.GetFieldsResponse, error) {
	return nil, &hms.MetaException{Message: "java.lang.UnsupportedOperationException: Storage schema reading not supported"}
}

const (
	csvSerDe     = "org.apache.hadoop.hive.serde2.OpenCSVSerde"
	icebergSerDe = "org.apache.iceberg.mr.hive.HiveIcebergSerDe"
)

func storedTable(name, tableType, serde string) *hms.Table {
	return &hms.Table{DbName: "shop", TableName: name, TableType: tableType, Sd: &hms.StorageDescriptor{
		Cols: []*hms.FieldSchema{{Name: "id", Type: "int"}}, SerdeInfo: &hms.SerDeInfo{SerializationLib: serde},
	}}
}

// columnsOf reads one table, and returns "name type" for each column.
func columnsOf(t *testing.T, reader source.Reader, name string) (columns []string) {
	t.Helper()
	table := sourcetest.Read(t, reader, name)[name]
	require.NoError(t, table.Err)
	for _, column := range table.Schema.Columns {
		columns = append(columns, column.Name+" "+column.Type)
	}
	return columns
}

func TestNewerMetastoreIsReadInBatches(t *testing.T) {
	tables := map[string]*hms.Table{"daily": storedTable("daily", "MATERIALIZED_VIEW", "org.apache.hadoop.hive.ql.io.orc.OrcSerde")}
	for i := range 250 {
		name := fmt.Sprintf("t%03d", i)
		tables[name] = storedTable(name, "VIRTUAL_VIEW", "")
	}
	server := startHive4(t, tables)
	reader := sourcetest.OpenURL(t, server.url())
	assert.Equal(t, "4.0.1", reader.Server().Version)
	all := sourcetest.Read(t, reader, "*")
	assert.Len(t, all, 251)
	assert.EqualValues(t, 3, server.batches.Load())
	assert.Equal(t, checks.MaterializedView, all["daily"].Schema.Kind)
}

func TestNewerMetastoreThatAsksNoSerDe(t *testing.T) {
	url := startHive4(t, map[string]*hms.Table{
		"avro": storedTable("avro", "EXTERNAL_TABLE", "org.apache.hadoop.hive.serde2.avro.AvroSerDe"),
		"json": storedTable("json", "EXTERNAL_TABLE", "org.apache.hadoop.hive.serde2.JsonSerDe"),
		"csv":  storedTable("csv", "EXTERNAL_TABLE", csvSerDe),
	}).url()
	assert.ErrorContains(t, sourcetest.ReadError(t, sourcetest.Parse(t, url), "avro"), "metastore.storage.schema.reader.impl")
	assert.Equal(t, []string{"id int"}, columnsOf(t, sourcetest.OpenURL(t, url+"?serde_columns=stored"), "csv"))
	assert.Equal(t, []string{"id int"}, columnsOf(t, sourcetest.OpenURL(t, url+"?serde_columns=stored"), "avro"))
	assert.Equal(t, []string{"id int"}, columnsOf(t, sourcetest.OpenURL(t, url), "json"))
	assert.Equal(t, []string{"id int"}, columnsOf(t, sourcetest.OpenURL(t, url), "csv"))
}

func TestStoredCSVColumnHasBothItsTypes(t *testing.T) {
	table := storedTable("t", "EXTERNAL_TABLE", csvSerDe)
	table.PartitionKeys = []*hms.FieldSchema{{Name: "hour", Type: "int"}}
	url := startHive4(t, map[string]*hms.Table{"t": table}).url() + "?serde_columns=stored"
	want := []checks.Column{{Name: "id", Type: "int", Definition: "string"}, {Name: "hour", Type: "int"}}
	assert.Equal(t, want, sourcetest.Schema(t, sourcetest.Parse(t, url), "t").Columns)
}

func TestQueryOfAPrestoView(t *testing.T) {
	view := storedTable("v", "VIRTUAL_VIEW", "")
	view.ViewOriginalText = "/* Presto View: " + base64.StdEncoding.EncodeToString([]byte(`{"originalSql":"SELECT 1 id","owner":"etl"}`)) + " */"
	assert.Equal(t, "SELECT 1 id", sourcetest.Schema(t, sourcetest.Parse(t, startHive4(t, map[string]*hms.Table{"v": view}).url()), "v").Query)
}

func TestInsertOnlyTableDoesNotFailItsBatch(t *testing.T) {
	table := storedTable("events", "MANAGED_TABLE", "")
	table.Parameters = map[string]string{"transactional": "true", "transactional_properties": "insert_only"}
	server := startHive4(t, map[string]*hms.Table{"events": table})
	reader := sourcetest.OpenURL(t, server.url())
	assert.Equal(t, []string{"id int"}, columnsOf(t, reader, "events"))
	assert.Zero(t, server.singles.Load())
	assert.NoError(t, sourcetest.Probe(t, reader, "", "events"))
}

func TestPartitioningOutsideTheMetastoreIsUnknown(t *testing.T) {
	for name, c := range map[string]struct {
		properties map[string]string
		known      bool
	}{
		"plain":               {nil, true},
		"Spark":               {map[string]string{"spark.sql.sources.provider": "parquet"}, true},
		"Iceberg":             {map[string]string{"table_type": "ICEBERG"}, false},
		"Paimon":              {map[string]string{"table_type": "PAIMON"}, false},
		"Delta Lake":          {map[string]string{"spark.sql.sources.provider": "delta"}, false},
		"Kudu":                {map[string]string{"storage_handler": "org.apache.hadoop.hive.kudu.KuduStorageHandler"}, false},
		"Spark's own folders": {map[string]string{"spark.sql.sources.schema.numPartCols": "1"}, false},
	} {
		table := storedTable("t", "EXTERNAL_TABLE", "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe")
		table.Parameters = c.properties
		schema := sourcetest.Schema(t, sourcetest.Parse(t, startHive4(t, map[string]*hms.Table{"t": table}).url()), "t")
		assert.Equal(t, c.known, schema.Collected.Has(checks.PartitionKey), name)
	}
}

func TestNewerMetastoreTellsDroppedFromDenied(t *testing.T) {
	reader := sourcetest.OpenURL(t, startHive4(t, map[string]*hms.Table{"t001": storedTable("t001", "MANAGED_TABLE", "")}).url())
	some := sourcetest.Read(t, reader, "t001", "private", "gone")
	assert.Len(t, some, 2)
	assert.NoError(t, some["t001"].Err)
	assert.ErrorContains(t, some["private"].Err, "lacks a permission")

	assert.NoError(t, sourcetest.Probe(t, reader, "", "T001"))
	assert.ErrorIs(t, sourcetest.Probe(t, reader, "", "gone"), source.ErrDropped)
	assert.ErrorContains(t, sourcetest.Probe(t, reader, "", "private"), "lacks a permission")
	assert.ErrorContains(t, sourcetest.Probe(t, reader, "other", "t001"), `database "other" does not exist`)
	assert.ErrorContains(t, sourcetest.Probe(t, reader, "", "${env:HOME}"), "cannot look up")
}

func TestLoginToNewerMetastoreNamesTheCause(t *testing.T) {
	server := startHive4(t, nil)
	sourcetest.Refused(t, "thrift://"+server.address+"/other", `database "other" does not exist`)
	sourcetest.Refused(t, "hive://"+server.address+"?auth=nosasl", "Check the service and the port")
	sourcetest.Refused(t, "hive://"+server.address, "those it is set up for")
}
