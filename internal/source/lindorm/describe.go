package lindorm

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/source/mysql"
)

// currentDatabases remembers the database that each connection is in, since
// DESCRIBE is documented only for a table of the current one.
type currentDatabases struct{ byConn sync.Map }

func (c *currentDatabases) describe(ctx context.Context, conn *mysql.Conn, name checks.TableName) ([]source.Record, error) {
	if current, _ := c.byConn.Load(conn); current != name.Schema {
		c.byConn.Delete(conn)
		if err := conn.Exec(ctx, "USE "+mysql.QuoteName(name.Schema)); err != nil {
			return nil, err
		}
		c.byConn.Store(conn, name.Schema)
	}
	return conn.Records(ctx, "DESCRIBE "+mysql.QuoteName(name.Name))
}

// describeAll leaves the server's own error in each table that it refused.
func (r *reader) describeAll(ctx context.Context, names []checks.TableName, progress func(int)) ([]source.Table, error) {
	tables := make([]source.Table, len(names))
	var current currentDatabases
	return tables, r.conn.Parallel(ctx, r.values, len(names), func(ctx context.Context, conn *mysql.Conn, i int) error {
		records, err := current.describe(ctx, conn, names[i])
		if isTransient(err) {
			records, err = current.describe(ctx, conn, names[i])
		}
		if mysql.IsConnectionError(err) {
			return err
		}
		tables[i] = source.Table{Name: names[i], Err: err}
		if err == nil {
			tables[i].Schema, tables[i].Err = schemaOf(names[i], records)
		}
		return nil
	}, progress)
}

var collectedAttributes = []checks.AttributeName{checks.AttributeOptions}

// schemaOf takes the documented result of DESCRIBE, and MySQL's too.
func schemaOf(name checks.TableName, records []source.Record) (checks.Schema, error) {
	schema := checks.Schema{Dialect: checks.Lindorm, Kind: checks.BaseTable, Collected: checks.PrimaryKey | checks.TableKinds}
	for _, record := range records {
		column := checks.Column{Name: cmp.Or(record["column_name"], record["field"]), Type: record["type"]}
		described := checks.TableName{Schema: cmp.Or(record["table_schema"], name.Schema), Name: cmp.Or(record["table_name"], name.Name)}
		if column.Name == "" || column.Type == "" {
			return schema, source.Unavailable(
				"Lindorm described the table without column names or types. Check that the source is the wide table engine's MySQL port.")
		}
		if described != name {
			return schema, source.Unavailable(
				"Lindorm described the table %s in this one's place. Check that the source is the wide table engine's MySQL port.", described)
		}
		if order := strings.ToLower(record["sort_order"]); order == "asc" || order == "desc" {
			schema.CollectedAttributes = collectedAttributes
			column.SetAttribute(checks.AttributeOptions, strings.TrimPrefix(order, "asc"))
		}
		schema.Columns = append(schema.Columns, column)
		if slices.Contains([]string{"true", "1", "pri"}, strings.ToLower(cmp.Or(record["is_primary_key"], record["key"]))) {
			schema.PrimaryKey = append(schema.PrimaryKey, column.Name)
		}
	}
	if schema.PrimaryKey == nil {
		// Every wide table has a key, so this version does not tell it.
		schema.Collected &^= checks.PrimaryKey
	}
	return schema, nil
}
