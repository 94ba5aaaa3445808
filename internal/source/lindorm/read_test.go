package lindorm_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/test/sourcetest"
	"schemawatch/internal/test/testserver"
	"schemawatch/internal/test/testserver/mysqldouble"
)

func TestReadsOnlyWhatDescribeTells(t *testing.T) {
	for _, old := range []bool{false, true} {
		in := start(t, mysqldouble.Options{Old: old})
		in.exec(t, "CREATE TABLE `default`.sensor (id VARCHAR NOT NULL, `at` TIMESTAMP NOT NULL, Id INT NOT NULL, `c2*` DECIMAL(10,2), PRIMARY KEY (id, `at`))")
		assert.Equal(t, &checks.Schema{
			Dialect: checks.Lindorm, Kind: checks.BaseTable, Collected: checks.PrimaryKey | checks.TableKinds, PrimaryKey: []string{"id", "at"},
			CollectedAttributes: []checks.AttributeName{checks.AttributeOptions},
			Columns:             []checks.Column{{Name: "id", Type: "VARCHAR"}, {Name: "at", Type: "TIMESTAMP"}, {Name: "Id", Type: "INTEGER"}, {Name: "c2*", Type: "DECIMAL(10,2)"}},
		}, sourcetest.Schema(t, in.connection, "sensor"))
		server := sourcetest.Open(t, in.connection).Server()
		assert.Equal(t, old, server.Version == "")
		assert.False(t, server.FoldsTableNames)
	}
}

func TestSortOrderOfAKey(t *testing.T) {
	in := start(t, mysqldouble.Options{})
	in.exec(t, "CREATE TABLE `default`.t (id INT, PRIMARY KEY (id))")
	baseline := sourcetest.Schema(t, in.connection, "t")
	in.Reply("DESCRIBE", []string{"COLUMN_NAME", "TYPE", "IS_PRIMARY_KEY", "SORT_ORDER"}, []any{"id", "INTEGER", "true", "DESC"})
	assert.Equal(t, []string{string(checks.AttributeChange) + " id options"}, sourcetest.Facts(baseline, sourcetest.Schema(t, in.connection, "t")))
}

func TestManyTablesInSeveralDatabases(t *testing.T) {
	in := start(t, mysqldouble.Options{})
	for d := range 3 {
		in.exec(t, fmt.Sprint("CREATE DATABASE d", d))
		for i := range 60 {
			in.exec(t, fmt.Sprintf("CREATE TABLE d%[1]d.t%[2]d (d%[1]d_t%[2]d INT, PRIMARY KEY (d%[1]d_t%[2]d))", d, i))
		}
	}
	tables, err := sourcetest.Scan(t.Context(), in.connection, sourcetest.Selectors(t, "*.*")...)
	require.NoError(t, err)
	require.Len(t, tables, 180)
	for _, table := range tables {
		assert.Equal(t, []string{table.Name.Schema + "_" + table.Name.Name}, sourcetest.ColumnNames(&table.Schema))
	}
}

func TestCutDuringParallelReadFailsIt(t *testing.T) {
	in := start(t, mysqldouble.Options{})
	for i := range 100 {
		in.exec(t, fmt.Sprintf("CREATE TABLE `default`.t%d (id INT, PRIMARY KEY (id))", i))
	}
	proxy := testserver.NewProxy(t, in.Address)
	// Each description takes over 300 bytes.
	for after := 2000; after < 30000; after += 1999 {
		proxy.Set(testserver.Cut, after)
		tables, err := sourcetest.Scan(t.Context(), sourcetest.At(in.connection, proxy.Address), sourcetest.Selectors(t, "*")...)
		assert.EqualError(t, err, string(source.ConnectionLost), "after %d bytes", after)
		assert.Empty(t, tables)
	}
}

func TestOneTablesTroubleStaysItsOwn(t *testing.T) {
	in := start(t, mysqldouble.Options{})
	for _, name := range []string{"fine", "broken", "once", "always", "gone"} {
		in.exec(t, "CREATE TABLE `default`."+name+" (id INT, PRIMARY KEY (id))")
	}
	var timeouts, requests atomic.Int32
	in.Intercept(func(statement string) *mysqldouble.Error {
		switch {
		case statement == "DESCRIBE `broken`":
			return &mysqldouble.Error{Number: 1030, Message: fmt.Sprintf("storage engine error, request %d", requests.Add(1))}
		case statement == "DESCRIBE `always`", statement == "DESCRIBE `once`" && timeouts.Add(1) == 1:
			return &mysqldouble.Error{Number: 3024, Message: "timeout"}
		case statement == "DESCRIBE `gone`":
			return &mysqldouble.Error{Number: 8005, Message: "table not found"}
		}
		return nil
	})
	tables := sourcetest.Tables(t, in.connection, "*")
	assert.NoError(t, tables["fine"].Err)
	assert.NoError(t, tables["once"].Err)
	assert.ErrorContains(t, tables["always"].Err, "timed out")
	assert.ErrorContains(t, tables["broken"].Err, "error 1030")
	assert.Equal(t, tables["broken"].Err, sourcetest.Tables(t, in.connection, "*")["broken"].Err)

	assert.ErrorContains(t, sourcetest.ReadError(t, in.connection, "gone"), "error 8005", "a table that is still listed is not dropped")
}

func TestFailedListingFailsTheRead(t *testing.T) {
	in := start(t, mysqldouble.Options{})
	in.Fail("SHOW TABLES", 1030, "storage engine error")
	reader := sourcetest.Open(t, in.connection)
	_, err := reader.Read(t.Context(), source.Request{Selectors: sourcetest.Selectors(t, "*")})
	assert.ErrorContains(t, err, "error 1030")
	answers, err := reader.Probe(t.Context(), []checks.TableName{{Name: "orders"}})
	require.NoError(t, err)
	assert.ErrorContains(t, answers[0], "error 1030")
}
