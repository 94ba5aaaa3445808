package mysql_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/source/mysql"
	"schemawatch/internal/test/sourcetest"
	"schemawatch/internal/test/testserver"
)

func TestMain(m *testing.M) { testserver.Main(m) }

// target is a server that can run here.
type target struct {
	name  string
	start func(testing.TB) *testserver.Database
}

var (
	mysql9  = target{"9", testserver.MySQL9}
	mysql8  = target{"8", testserver.MySQL8}
	mysql57 = target{"5.7", testserver.MySQL57}
	mariaDB = target{"mariadb", testserver.MariaDB}
	folding = target{"mariadb, lower-case names", testserver.FoldingMariaDB}
)

func (on target) hasDictionary() bool { return on.name == mysql8.name || on.name == mysql9.name }

type database struct {
	*testserver.Database
	connection source.Connection
}

func (on target) database(t testing.TB, statements ...string) database {
	db := on.start(t)
	db.Exec(t, statements...)
	return database{db, sourcetest.Parse(t, db.URL)}
}

func (d database) schema(t *testing.T, table string) *checks.Schema {
	t.Helper()
	return sourcetest.Schema(t, d.connection, table)
}

// account returns a new user who holds grants such as "SELECT ON orders".
func (d database) account(t *testing.T, grants ...string) (string, source.Connection) {
	account := d.NewAccount(t)
	for _, grant := range grants {
		d.Exec(t, "GRANT "+grant+" TO "+account.User)
	}
	return account.User, sourcetest.Parse(t, account.URL)
}

func onEach(t *testing.T, test func(*testing.T, target), only ...target) {
	if only == nil {
		only = []target{mysql9, mysql8, mysql57, mariaDB}
	}
	for _, on := range only {
		t.Run(on.name, func(t *testing.T) { test(t, on) })
	}
}

func TestConformance(t *testing.T) {
	if own, ok := sourcetest.External(t, "mysql"); ok {
		conn, err := mysql.Connect(t.Context(), own.Values)
		require.NoError(t, err)
		sourcetest.Run(t, sourcetest.DDL{Quote: mysql.QuoteName, Exec: sourcetest.ExecOn(t, conn)}.Fixture(own))
		return
	}
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, "CREATE TABLE other (id int)")
		ddl := sourcetest.DDL{Exec: db.Exec, Quote: mysql.QuoteName}
		fixture := ddl.Fixture(db.connection)
		fixture.NewSchema = func(t *testing.T) string { return on.start(t).Name }
		fixture.DropSchema = func(t *testing.T, name string) { db.Exec(t, "DROP DATABASE "+name) }
		fixture.Restrict = func(t *testing.T, table checks.TableName) (source.Connection, func()) {
			user, connection := db.account(t, "SELECT ON other", "SELECT ON "+ddl.Name(table))
			return connection, func() { db.Exec(t, "REVOKE SELECT ON "+ddl.Name(table)+" FROM "+user) }
		}
		sourcetest.Run(t, fixture)
	})
}
