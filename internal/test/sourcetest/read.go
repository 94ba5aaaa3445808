package sourcetest

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/source/engines"
)

// Open returns a reader that is closed when the test ends.
func Open(t testing.TB, connection source.Connection) source.Reader {
	t.Helper()
	reader, err := engines.Open(t.Context(), connection, source.Policy{AnyFile: true})
	require.NoError(t, err)
	t.Cleanup(func() { _ = reader.Close() })
	return reader
}

// OpenURL is Open for a URL.
func OpenURL(t testing.TB, url string) source.Reader {
	t.Helper()
	return Open(t, Parse(t, url))
}

// Read reads names and patterns, and keys the tables by their bare names.
func Read(t testing.TB, reader source.Reader, selectors ...string) map[string]source.Table {
	t.Helper()
	tables, err := reader.Read(t.Context(), source.Request{Selectors: Selectors(t, selectors...)})
	require.NoError(t, err)
	assertDumpKeeps(t, reader.Server(), tables)
	byName := map[string]source.Table{}
	for _, table := range tables {
		byName[table.Name.Name] = table
	}
	require.Len(t, byName, len(tables), "two tables have one name")
	return byName
}

// Probe returns the reader's answer for one table. An empty schema is the default one.
func Probe(t testing.TB, reader source.Reader, schema, name string) error {
	t.Helper()
	answers, err := reader.Probe(t.Context(), []checks.TableName{{Schema: schema, Name: name}})
	require.NoError(t, err)
	return answers[0]
}

// Scan reads on a connection of its own, as a scan does.
func Scan(ctx context.Context, connection source.Connection, selectors ...checks.Selector) ([]source.Table, error) {
	reader, err := engines.Open(ctx, connection, source.Policy{AnyFile: true})
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return reader.Read(ctx, source.Request{Selectors: selectors})
}

// Selectors parses names and patterns as a person types them.
func Selectors(t testing.TB, texts ...string) []checks.Selector {
	t.Helper()
	selectors := make([]checks.Selector, len(texts))
	for i, text := range texts {
		require.NoError(t, selectors[i].UnmarshalText([]byte(text)))
	}
	return selectors
}

// Tables is Read on a connection of its own.
func Tables(t testing.TB, connection source.Connection, selectors ...string) map[string]source.Table {
	t.Helper()
	reader, err := engines.Open(t.Context(), connection, source.Policy{AnyFile: true})
	require.NoError(t, err)
	defer reader.Close()
	return Read(t, reader, selectors...)
}

// Schema scans one table, which must be readable.
func Schema(t testing.TB, connection source.Connection, table string) *checks.Schema {
	t.Helper()
	name := Selectors(t, table)[0].Name.Text
	found, ok := Tables(t, connection, table)[name]
	require.True(t, ok, "%s was not read", table)
	require.NoError(t, found.Err)
	return &found.Schema
}

// Changes lists a diff as "kind column".
func Changes(baseline, sample *checks.Schema) []string {
	var changes []string
	for _, change := range checks.Diff(baseline, sample) {
		changes = append(changes, strings.TrimSpace(string(change.Kind)+" "+change.Column))
	}
	return changes
}

// ColumnNames lists a schema's columns in order.
func ColumnNames(schema *checks.Schema) []string {
	var names []string
	for _, column := range schema.Columns {
		names = append(names, column.Name)
	}
	return names
}

// Verdict is all that a scan can learn of one table: its schema, or else
// source.ErrDropped or a problem. A table that turns up only for Probe has neither.
func Verdict(ctx context.Context, connection source.Connection, table checks.TableName) (*checks.Schema, error) {
	reader, err := engines.Open(ctx, connection, source.Policy{AnyFile: true})
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	tables, err := reader.Read(ctx, source.Request{Selectors: []checks.Selector{table.Selector()}})
	if err != nil {
		return nil, err
	}
	table = table.Absolute(reader.Server().DefaultSchema)
	if found, ok := find(tables, table); ok && found.Err != nil {
		return nil, found.Err
	} else if ok {
		return &found.Schema, nil
	}
	answers, err := reader.Probe(ctx, []checks.TableName{table})
	if err != nil {
		return nil, err
	}
	return nil, answers[0]
}

// ReadError is the error of the Verdict on a table of the default schema.
func ReadError(t testing.TB, connection source.Connection, table string) error {
	_, err := Verdict(t.Context(), connection, checks.TableName{Name: table})
	return err
}

func find(tables []source.Table, name checks.TableName) (source.Table, bool) {
	if at := slices.IndexFunc(tables, func(table source.Table) bool { return table.Name == name }); at >= 0 {
		return tables[at], true
	}
	return source.Table{}, false
}
