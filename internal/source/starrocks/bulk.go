package starrocks

import (
	"context"
	"fmt"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/source/mysql"
)

// The engines push down only these filters, and only as plain equalities.
// COLUMN_TYPE stays bare, as a cast or a join could cut it to its declared length.
const (
	columnsQuery = "SELECT TABLE_NAME, ORDINAL_POSITION, COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE, COLUMN_DEFAULT, COLUMN_COMMENT, COLUMN_KEY%s " +
		"FROM information_schema.columns WHERE TABLE_SCHEMA = ?"
	oneTable = " AND TABLE_NAME = ?"
	// Without a LIMIT, a server-wide sql_select_limit would silently truncate the result.
	allRows = " LIMIT 2147483647"
)

const (
	// Up to fewTables tables are queried by name, if their database has many more.
	fewTables    = 10
	bulkAttempts = 3
)

func (db *database) wantsFew() bool {
	return len(db.wanted) <= fewTables && len(db.kinds) > fewTables*len(db.wanted)
}

func (r *reader) queryTables(ctx context.Context, db *database, query string, width int, each func(source.Row)) error {
	if !db.wantsFew() {
		return r.conn.Query(ctx, query+allRows, width, each, db.name)
	}
	for _, table := range db.wanted {
		if err := r.conn.Query(ctx, query+oneTable+allRows, width, each, db.name, table); err != nil {
			return err
		}
	}
	return nil
}

// readInBulk lists a database and reads what information_schema knows of it.
// An external catalog's information_schema silently leaves out each
// table that fails to load, so those are read one by one.
func (r *reader) readInBulk(ctx context.Context, name string, matcher source.Matcher) (db *database, err error) {
	for range bulkAttempts {
		db, err = r.list(ctx, name, matcher.Matches)
		if err != nil || r.isExternal() || len(db.wanted) == 0 {
			return db, err
		}
		schemas, err := r.readColumns(ctx, db)
		switch {
		case mysql.IsConnectionError(err):
			return nil, err
		case err != nil:
			return db, nil //nolint:nilerr // information_schema needs a compute node, and SHOW then reads without one.
		case !r.isDoris() || db.agreesWith(schemas):
			db.schemas = schemas
			return db, nil
		}
	}
	return db, nil
}

// agreesWith catches a bug in Doris: when a table is dropped during the
// query, the tables before it in its batch each get the next one's name. The
// first name of the batch is then left with no rows.
func (db *database) agreesWith(schemas map[string]*checks.Schema) bool {
	for table := range schemas {
		if db.kinds[table] == "" {
			return false
		}
	}
	if db.wantsFew() {
		return len(schemas) == len(db.wanted)
	}
	return len(schemas) == len(db.kinds)
}

func (r *reader) readColumns(ctx context.Context, db *database) (map[string]*checks.Schema, error) {
	collected := r.reliableAttributes(r.server.Version)
	schemas, texts := map[string]*checks.Schema{}, source.Interner{}
	type columnName struct{ table, column string }
	uniqueKeys, unnumbered := map[columnName]bool{}, false
	attributes, query, width, printedBy := r.columnAttributes(), fmt.Sprintf(columnsQuery, ""), 8, ""
	if slices.Contains(attributes, checks.AttributeGeneration) {
		query, width, printedBy = fmt.Sprintf(columnsQuery, ", GENERATION_EXPRESSION"), 9, r.printedBy()
	}
	err := r.queryTables(ctx, db, query, width, func(row source.Row) {
		schema := schemas[string(row[0])]
		if schema == nil {
			schema = &checks.Schema{Collected: collected, CollectedAttributes: attributes, PrintedBy: printedBy}
			schemas[string(row[0])] = schema
		}
		position := source.Number(row[1])
		unnumbered = unnumbered || position < 1
		// ID holds the position until the columns are in order.
		column := checks.Column{ID: position, Name: texts.Text(row[2]), Type: texts.Text(row[3]), Comment: texts.Text(row[6])}
		column.NotNull = collected.Has(checks.Nullability) && string(row[4]) == "NO"
		if collected.Has(checks.Defaults) {
			column.Default = texts.Pointer(row[5])
		}
		if collected.Has(checks.PrimaryKey) && string(row[7]) == "UNI" {
			uniqueKeys[columnName{string(row[0]), column.Name}] = true
		}
		if attributes != nil && string(row[7]) == "AGG" {
			column.SetAttribute(checks.AttributeOptions, "aggregate key")
		}
		if width > 8 {
			column.SetAttribute(checks.AttributeGeneration, string(row[8]))
		}
		if !isInternalColumn(column.Name) {
			schema.Columns = append(schema.Columns, column)
		}
	})
	if unnumbered {
		return nil, source.WrongProtocol.Problem()
	}
	for table, schema := range schemas {
		source.SortByID(schema.Columns)
		source.ForgetIDs(schema.Columns)
		for _, column := range schema.Columns {
			if uniqueKeys[columnName{table, column.Name}] {
				schema.PrimaryKey = append(schema.PrimaryKey, column.Name)
			}
		}
	}
	return schemas, err
}
