package sqlserver_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/source/sqlserver"
	"schemawatch/internal/test/sourcetest"
	"schemawatch/internal/test/testserver"
	"schemawatch/internal/test/testserver/tdsdouble"
)

// database is a double's, or the user's own, with a connection that may change it.
type database struct {
	*tdsdouble.Server
	connection source.Connection
	exec       func(t testing.TB, statements ...string)
}

func attach(t *testing.T, connection source.Connection) database {
	session, err := sqlserver.Connect(t.Context(), connection.Values)
	require.NoError(t, err)
	return database{connection: connection, exec: sourcetest.ExecOn(t, session)}
}

func adminURL(host, options string) string {
	return fmt.Sprintf("sqlserver://%s:%s@%s/%s%s", tdsdouble.Admin, tdsdouble.AdminPassword, host, tdsdouble.Database, options)
}

func start(t *testing.T, options tdsdouble.Options) database {
	server := tdsdouble.Start(t, options)
	started := attach(t, sourcetest.Parse(t, adminURL(server.Address, "")))
	started.Server = server
	return started
}

func quote(name string) string { return "[" + strings.ReplaceAll(name, "]", "]]") + "]" }

// newUser runs the grants with the user's name in place of schemawatch.
func (db database) newUser(t *testing.T, grants ...string) (string, source.Connection) {
	user := testserver.UniqueName("sw")
	db.exec(t, "CREATE LOGIN "+user+" WITH PASSWORD = 'Pass-word1'", "CREATE USER "+user+" FOR LOGIN "+user)
	t.Cleanup(func() { db.exec(t, "DROP USER "+user, "DROP LOGIN "+user) })
	for _, grant := range grants {
		db.exec(t, strings.ReplaceAll(grant, "schemawatch", user))
	}
	return user, sourcetest.As(db.connection, user, "Pass-word1")
}

func (db database) fixture() sourcetest.Fixture {
	ddl := sourcetest.DDL{Exec: db.exec, Quote: quote}
	fixture := ddl.Fixture(db.connection)
	fixture.NewSchema = func(t *testing.T) string {
		name := testserver.UniqueName("sw")
		db.exec(t, "CREATE SCHEMA "+name)
		t.Cleanup(func() { db.exec(t, "DROP SCHEMA IF EXISTS "+name) })
		return name
	}
	fixture.DropSchema = func(t *testing.T, name string) { db.exec(t, "DROP SCHEMA "+name) }
	fixture.Rename = func(t *testing.T, table checks.TableName, to string) {
		db.exec(t, "EXEC sp_rename '"+ddl.Name(table)+"', '"+to+"'")
	}
	fixture.Restrict = func(t *testing.T, table checks.TableName) (source.Connection, func()) {
		user, connection := db.newUser(t, sqlserver.Engine().Grant)
		return connection, func() { db.exec(t, "DENY VIEW DEFINITION ON "+ddl.Name(table)+" TO "+user) }
	}
	return fixture
}

func TestConformance(t *testing.T) {
	if connection, external := sourcetest.External(t, "sqlserver"); external {
		sourcetest.Run(t, attach(t, connection).fixture())
		return
	}
	t.Run("2025", func(t *testing.T) { sourcetest.Run(t, start(t, tdsdouble.Options{}).fixture()) })
	t.Run("2016, case-sensitive", func(t *testing.T) {
		sourcetest.Run(t, start(t, tdsdouble.Options{Old: true, CaseSensitive: true}).fixture())
	})
}
