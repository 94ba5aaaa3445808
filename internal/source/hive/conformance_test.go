//go:build slow

package hive_test

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"

	hms "github.com/beltran/gohive/hive_metastore"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/source/engines"
	"schemawatch/internal/source/hive"
	"schemawatch/internal/spec"
	"schemawatch/internal/test/sourcetest"
	"schemawatch/internal/test/testserver"
	"schemawatch/internal/test/testserver/hivecluster"
)

func TestConformance(t *testing.T) {
	for _, engine := range []spec.EngineID{"emr_hive", "cdh_hive"} {
		t.Run(string(engine), func(t *testing.T) {
			if connection, ok := sourcetest.External(t, engine); ok {
				sourcetest.Run(t, externalFixture(t, connection))
				return
			}
			db := hivecluster.NewDatabase(t)
			// The two engines share one reader, so each takes one of its two services.
			connection := sourcetest.Parse(t, map[spec.EngineID]string{"emr_hive": db.MetastoreURL, "cdh_hive": db.ServerURL}[engine])
			connection.Engine = engine
			sourcetest.Run(t, ownFixture(db, connection))
		})
	}
}

func hiveQL(exec func(testing.TB, ...string)) sourcetest.DDL {
	return sourcetest.DDL{Exec: exec, Quote: func(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }}
}

// withHiveNames leaves out what Hive refuses: all but \w in a table's name, and dots, colons and commas in a column's.
func withHiveNames(fixture sourcetest.Fixture) sourcetest.Fixture {
	fixture.OddTables = []string{"__select_1"}
	fixture.OddColumns = []string{"select", "with space", "客户名称", `q"'` + "`", `%_*?`, "<b>;-- ]", "# x"}
	return fixture
}

func ownFixture(db *hivecluster.Database, connection source.Connection) sourcetest.Fixture {
	ddl := hiveQL(db.Exec)
	fixture := withHiveNames(ddl.Fixture(connection))
	fixture.AddRows = func(t *testing.T, table checks.TableName) {
		db.Exec(t, "ALTER TABLE "+ddl.Name(table)+" SET TBLPROPERTIES ('numRows'='2', 'totalSize'='20')")
	}
	fixture.NewSchema = func(t *testing.T) string { return hivecluster.NewDatabase(t).Name }
	fixture.DropSchema = func(t *testing.T, name string) { db.Exec(t, "DROP DATABASE "+name) }
	fixture.Restrict = func(t *testing.T, table checks.TableName) (source.Connection, func()) {
		db.Exec(t, "GRANT SELECT ON TABLE "+ddl.Name(table)+" TO USER guest")
		return sourcetest.With(connection, source.User, "guest"), func() { db.Exec(t, "REVOKE SELECT ON TABLE "+ddl.Name(table)+" FROM USER guest") }
	}
	return fixture
}

// externalFixture makes and drops tables in the URL's database, through the URL's own service.
func externalFixture(t *testing.T, connection source.Connection) sourcetest.Fixture {
	exec, client := hive.Admin(t, connection.Values)
	fixture := withHiveNames(hiveQL(exec).Fixture(connection))
	fixture.AddRows = nil // an INSERT would start a job
	if client != nil {
		fixture.PutView = nil
		fixture.Drop = func(t *testing.T, table checks.TableName) {
			err := client.DropTable(context.Background(), table.Schema, table.Name, true)
			if _, gone := errors.AsType[*hms.NoSuchObjectException](err); !gone {
				require.NoError(t, err)
			}
		}
		fixture.Put = func(t *testing.T, table checks.TableName, columns []sourcetest.Column) {
			fixture.Drop(t, table)
			require.NoError(t, client.CreateTable(t.Context(), textTable(table, columns)))
		}
	}
	// The proxy has another name than the server, which Kerberos and certificates go by.
	fixture.Address = strings.FieldsFunc(engines.Address(connection), func(r rune) bool { return r == ',' || r == '/' })[0]
	host, _, _ := net.SplitHostPort(fixture.Address)
	proxied := sourcetest.With(connection, "service_principal", strings.ReplaceAll(connection.Get("service_principal"), "_HOST", host))
	if connection.Get("kdc") != "" && connection.Get("service_principal") == "" {
		proxied.Plain["service_principal"] = "hive/" + host
	}
	if source.TLSModeOf(connection.Values) == source.TLSVerifyFull {
		proxied.Plain[source.TLS] = string(source.TLSVerifyCA)
	}
	fixture.Via = func(address string) source.Connection { return sourcetest.At(proxied, address) }
	return fixture
}

func textTable(name checks.TableName, columns []sourcetest.Column) *hms.Table {
	table := hms.NewTable()
	table.DbName, table.TableName, table.TableType = name.Schema, name.Name, "MANAGED_TABLE"
	table.Sd = &hms.StorageDescriptor{
		InputFormat:  "org.apache.hadoop.mapred.TextInputFormat",
		OutputFormat: "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat",
		SerdeInfo:    &hms.SerDeInfo{SerializationLib: "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"},
	}
	for _, column := range columns {
		table.Sd.Cols = append(table.Sd.Cols, &hms.FieldSchema{Name: column.Name, Type: string(column.Type)})
	}
	return table
}

func TestMain(m *testing.M) { testserver.Main(m) }
