package starrocks_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/source/mysql"
	"schemawatch/internal/spec"
	"schemawatch/internal/test/sourcetest"
	"schemawatch/internal/test/testserver"
	"schemawatch/internal/test/testserver/mysqldouble"
)

// cluster is a double, or the user's own server, with a connection that may change it.
type cluster struct {
	*mysqldouble.Server
	connection source.Connection
	exec       func(t testing.TB, statements ...string)
}

func attach(t *testing.T, connection source.Connection) cluster {
	conn, err := mysql.Connect(t.Context(), connection.Values)
	require.NoError(t, err)
	return cluster{connection: connection, exec: sourcetest.ExecOn(t, conn)}
}

func start(t *testing.T, options mysqldouble.Options) cluster {
	server, scheme := mysqldouble.Start(t, options), "starrocks"
	if options.Flavor == mysqldouble.Doris {
		scheme = "doris"
	}
	started := attach(t, sourcetest.Parse(t, fmt.Sprintf("%s://%s:%s@%s/shop", scheme, mysqldouble.Admin, mysqldouble.AdminPassword, server.Address)))
	started.Server = server
	started.exec(t, "CREATE DATABASE shop", "USE shop")
	return started
}

// onBoth runs a test on each engine.
func onBoth(t *testing.T, options mysqldouble.Options, test func(*testing.T, cluster)) {
	for name, flavor := range map[string]mysqldouble.Flavor{"starrocks": mysqldouble.StarRocks, "doris": mysqldouble.Doris} {
		options.Flavor = flavor
		t.Run(name, func(t *testing.T) { test(t, start(t, options)) })
	}
}

func (c cluster) isDoris() bool { return c.connection.Engine == "selectdb" }

func (c cluster) newUser(t *testing.T) (string, source.Connection) {
	user := testserver.UniqueName("sw")
	c.exec(t, "CREATE USER "+user+" IDENTIFIED BY 'Pass-word1'")
	t.Cleanup(func() { c.exec(t, "DROP USER "+user) })
	return user, sourcetest.As(c.connection, user, "Pass-word1")
}

func (c cluster) right(table checks.TableName) string {
	name := mysql.QuoteName(table.Schema) + "." + mysql.QuoteName(table.Name)
	if c.isDoris() {
		return "SELECT_PRIV ON internal." + name
	}
	return "SELECT ON TABLE " + name
}

func (c cluster) fixture() sourcetest.Fixture {
	fixture := sourcetest.DDL{
		Exec: c.exec, Quote: mysql.QuoteName, TableOptions: `DISTRIBUTED BY RANDOM BUCKETS 1 PROPERTIES ("replication_num" = "1")`,
	}.Fixture(c.connection)
	fixture.NewSchema = func(t *testing.T) string {
		name := testserver.UniqueName("sw")
		c.exec(t, "CREATE DATABASE "+name)
		t.Cleanup(func() { c.exec(t, "DROP DATABASE IF EXISTS "+name+" FORCE") })
		return name
	}
	fixture.DropSchema = func(t *testing.T, name string) { c.exec(t, "DROP DATABASE "+name+" FORCE") }
	fixture.Restrict = func(t *testing.T, table checks.TableName) (source.Connection, func()) {
		// A right on another table keeps the database in sight.
		other := checks.TableName{Schema: table.Schema, Name: table.Name + "_other"}
		fixture.Put(t, other, []sourcetest.Column{{Name: "id", Type: sourcetest.Int}})
		t.Cleanup(func() { fixture.Drop(t, other) })
		user, connection := c.newUser(t)
		c.exec(t, "GRANT "+c.right(table)+" TO "+user, "GRANT "+c.right(other)+" TO "+user)
		return connection, func() { c.exec(t, "REVOKE "+c.right(table)+" FROM "+user) }
	}
	return fixture
}

func TestConformance(t *testing.T) {
	for engine, flavor := range map[spec.EngineID]mysqldouble.Flavor{"starrocks": mysqldouble.StarRocks, "selectdb": mysqldouble.Doris} {
		t.Run(string(engine), func(t *testing.T) {
			if connection, external := sourcetest.External(t, engine); external {
				fixture := attach(t, connection).fixture()
				// Both engines allow these with their default settings.
				fixture.OddTables, fixture.OddColumns = []string{"a-b"}, []string{"select", "a-b", "@x"}
				sourcetest.Run(t, fixture)
				return
			}
			t.Run("new", func(t *testing.T) { sourcetest.Run(t, start(t, mysqldouble.Options{Flavor: flavor}).fixture()) })
			t.Run("old", func(t *testing.T) {
				sourcetest.Run(t, start(t, mysqldouble.Options{Flavor: flavor, Old: true}).fixture())
			})
		})
	}
}
