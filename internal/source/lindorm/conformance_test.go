package lindorm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/source/mysql"
	"schemawatch/internal/test/sourcetest"
	"schemawatch/internal/test/testserver"
	"schemawatch/internal/test/testserver/mysqldouble"
)

// instance is a double, or the user's own server, with a connection that may change it.
type instance struct {
	*mysqldouble.Server
	connection source.Connection
	exec       func(t testing.TB, statements ...string)
}

func attach(t *testing.T, connection source.Connection) instance {
	conn, err := mysql.Connect(t.Context(), connection.Values)
	require.NoError(t, err)
	return instance{connection: connection, exec: sourcetest.ExecOn(t, conn)}
}

func start(t *testing.T, options mysqldouble.Options) instance {
	options.Flavor = mysqldouble.Lindorm
	server := mysqldouble.Start(t, options)
	started := attach(t, sourcetest.Parse(t, fmt.Sprintf("lindorm://%s:%s@%s", mysqldouble.Admin, mysqldouble.AdminPassword, server.Address)))
	started.Server = server
	return started
}

func (in instance) restrict(t *testing.T, table checks.TableName) (source.Connection, func()) {
	user, right := testserver.UniqueName("sw"), "READ ON DATABASE "+mysql.QuoteName(table.Schema)
	in.exec(t, "CREATE USER "+user+" IDENTIFIED BY 'Pass-word1'", "GRANT "+right+" TO "+user)
	t.Cleanup(func() { in.exec(t, "DROP USER "+user) })
	return sourcetest.As(in.connection, user, "Pass-word1"), func() { in.exec(t, "REVOKE "+right+" FROM "+user) }
}

func TestConformance(t *testing.T) {
	var in instance
	connection, external := sourcetest.External(t, "lindorm")
	if external {
		in = attach(t, connection)
	} else {
		in = start(t, mysqldouble.Options{})
	}
	ddl := sourcetest.DDL{Exec: in.exec, Quote: mysql.QuoteName}
	fixture := ddl.Fixture(in.connection)
	fixture.PutView, fixture.Restrict = nil, in.restrict
	fixture.Put = func(t *testing.T, table checks.TableName, columns []sourcetest.Column) {
		var definitions []string
		for _, column := range columns {
			definitions = append(definitions, mysql.QuoteName(column.Name)+" "+string(column.Type))
		}
		key := columns[max(0, slices.IndexFunc(columns, func(c sourcetest.Column) bool { return c.Name == "id" }))].Name
		fixture.Drop(t, table)
		in.exec(t, fmt.Sprintf("CREATE TABLE %s (%s, PRIMARY KEY (%s))", ddl.Name(table), strings.Join(definitions, ", "), mysql.QuoteName(key)))
	}
	fixture.AddRows = func(t *testing.T, table checks.TableName) {
		in.exec(t, "UPSERT INTO "+ddl.Name(table)+" (id, name, total) VALUES (1, 'one', 10)")
	}
	fixture.NewSchema = func(t *testing.T) string {
		name := testserver.UniqueName("sw")
		in.exec(t, "CREATE DATABASE "+name)
		t.Cleanup(func() { in.exec(t, "DROP DATABASE IF EXISTS "+name) })
		return name
	}
	fixture.DropSchema = func(t *testing.T, name string) { in.exec(t, "DROP DATABASE "+name) }
	if external {
		fixture.OddTables, fixture.OddColumns = []string{"a.b", "a-b"}, []string{"select", "a.b", "a-b"}
	}
	// An empty listing confirms no drop, so one table stays throughout.
	kept := checks.TableName{Schema: in.connection.Get(source.Database), Name: testserver.UniqueName("sw")}
	fixture.Put(t, kept, []sourcetest.Column{{Name: "id", Type: sourcetest.Int}})
	defer fixture.Drop(t, kept)
	sourcetest.Run(t, fixture)
}
