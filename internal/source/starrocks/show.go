package starrocks

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/source/mysql"
)

// showAll reads tables one by one, and leaves out those that have gone.
func (r *reader) showAll(ctx context.Context, tables []source.Table, progress func(int)) ([]source.Table, error) {
	gone := make([]bool, len(tables))
	err := r.conn.Parallel(ctx, r.values, len(tables), func(ctx context.Context, conn *mysql.Conn, i int) error {
		err := r.show(ctx, conn, &tables[i])
		if mysql.IsConnectionError(err) {
			return err
		}
		gone[i] = errorMatches(err, unknownTable) || errorMatches(err, unknownDatabase)
		if err != nil {
			tables[i].Err = r.explain(err)
		}
		return nil
	}, progress)
	var kept []source.Table
	for i, table := range tables {
		// An external catalog also calls a table unknown when it fails to load.
		if !gone[i] || r.isExternal() {
			kept = append(kept, table)
		}
	}
	return kept, err
}

// showColumns has no WHERE, with which Doris would answer from information_schema.
func (r *reader) showColumns(ctx context.Context, conn *mysql.Conn, name checks.TableName) ([]source.Record, error) {
	return conn.Records(ctx, "SHOW FULL COLUMNS FROM "+r.path(name.Schema, name.Name))
}

func (r *reader) show(ctx context.Context, conn *mysql.Conn, table *source.Table) error {
	records, err := r.showColumns(ctx, conn, table.Name)
	if err != nil {
		return err
	}
	schema := &table.Schema
	listed := schema.Columns
	schema.Columns = nil
	schema.Collected |= checks.Nullability | checks.Defaults | checks.Comments
	for _, record := range records {
		if !isInternalColumn(record["field"]) {
			schema.Columns = append(schema.Columns, r.shownColumn(record))
		}
	}
	keepAttributes(schema, listed)
	if at := slices.IndexFunc(schema.Columns, func(c checks.Column) bool { return lacksMembers(c.Type) }); at >= 0 {
		table.Err = source.Unavailable("%s does not tell what the type of column %q holds, so a change inside it would go unseen. "+
			"Upgrade the server, or exclude the table.", r.product, schema.Columns[at].Name)
	}
	if r.isExternal() && !r.isDoris() {
		return r.describePartitionKey(ctx, conn, table)
	}
	return nil
}

// lacksMembers is true for a bare array, map or struct, as some builds of Doris show them.
func lacksMembers(typeText string) bool {
	return slices.Contains([]string{"", "array", "map", "struct"}, strings.ToLower(typeText))
}

// inventedLength finds the lengths that releases of StarRocks have given to another system's unbounded strings.
var inventedLength = regexp.MustCompile(`\bvarchar\((65533|1048576|1073741824|2147482624)\)`)

func (r *reader) shownColumn(record source.Record) checks.Column {
	column := checks.Column{Name: record["field"], Type: record["type"], NotNull: strings.EqualFold(record["null"], "NO"), Comment: record["comment"]}
	if value, has := record["default"]; has {
		column.Default = &value
	}
	if r.isExternal() && !r.isDoris() {
		column.Type = inventedLength.ReplaceAllString(column.Type, "string")
	}
	return column
}
