package maxcompute_test

import (
	"cmp"
	"net"
	"strings"
	"testing"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/source/maxcompute"
	"schemawatch/internal/test/sourcetest"
	"schemawatch/internal/test/testserver"
	double "schemawatch/internal/test/testserver/maxcomputedouble"
)

func TestConformance(t *testing.T) {
	if connection, ok := sourcetest.External(t, "maxcompute"); ok {
		sourcetest.Run(t, externalFixture(t, connection))
		return
	}
	t.Run("without schemas", func(t *testing.T) {
		sourcetest.Run(t, doubleFixture(t, double.Start(t).Project("shop"), ""))
	})
	t.Run("with schemas", func(t *testing.T) {
		project := double.Start(t).Project("shop")
		project.Put(double.Table{Schema: "sales", Name: "first", Columns: []double.Column{{Name: "id", Type: "int"}}})
		fixture := doubleFixture(t, project, "&schema=sales")
		fixture.NewSchema = func(*testing.T) string {
			name := testserver.UniqueName("sw")
			project.Put(double.Table{Schema: name, Name: "first"})
			project.Drop(name, "first")
			return name
		}
		fixture.DropSchema = func(_ *testing.T, name string) { project.DropSchema(name) }
		sourcetest.Run(t, fixture)
	})
}

func doubleFixture(t *testing.T, project *double.Project, options string) sourcetest.Fixture {
	connection := sourcetest.Parse(t, project.URL()+options)
	held := map[checks.TableName][]double.Column{}
	return sourcetest.Fixture{
		Connection: connection,
		Put: func(_ *testing.T, table checks.TableName, columns []sourcetest.Column) {
			held[table] = nil
			for _, column := range columns {
				held[table] = append(held[table], double.Column{Name: column.Name, Type: string(column.Type)})
			}
			project.Put(double.Table{Schema: table.Schema, Name: table.Name, Columns: held[table]})
		},
		Drop: func(_ *testing.T, table checks.TableName) { project.Drop(table.Schema, table.Name) },
		PutView: func(_ *testing.T, view, of checks.TableName) {
			project.Put(double.Table{Schema: view.Schema, Name: view.Name, Type: "VIRTUAL_VIEW", Columns: held[of]})
		},
		// The double's tables report a new size and time on every request.
		AddRows: func(*testing.T, checks.TableName) {},
		Restrict: func(_ *testing.T, table checks.TableName) (source.Connection, func()) {
			return connection, func() { project.AllowDescribe(table.Schema, table.Name, false) }
		},
	}
}

// externalFixture works in the project's default schema, and costs no INSERT.
func externalFixture(t *testing.T, connection source.Connection) sourcetest.Fixture {
	connection = sourcetest.With(connection, source.Schema, "default")
	run := maxcompute.Admin(t, connection.Values)
	fixture := sourcetest.DDL{
		Quote: func(name string) string { return "`" + name + "`" },
		Exec: func(t testing.TB, statements ...string) {
			for _, statement := range statements {
				run(t, strings.ReplaceAll(statement, "`default`.", ""))
			}
		},
	}.Fixture(connection)
	fixture.AddRows, fixture.OddTables, fixture.OddColumns = nil, []string{"__select_1"}, []string{"select", "c_1"}
	port, proxied := "80", connection
	if source.TLSModeOf(connection.Values) != source.TLSDisable {
		// The proxy has another name than the certificate.
		port, proxied = "443", sourcetest.With(connection, source.TLS, string(source.TLSVerifyCA))
	}
	fixture.Address = net.JoinHostPort(connection.Get(source.Host), cmp.Or(connection.Get(source.Port), port))
	fixture.Via = func(address string) source.Connection { return sourcetest.At(proxied, address) }
	return fixture
}
