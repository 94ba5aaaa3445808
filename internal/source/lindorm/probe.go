package lindorm

import (
	"context"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/source"
	"schemawatch/internal/source/mysql"
)

func (r *reader) Probe(ctx context.Context, names []checks.TableName) ([]error, error) {
	databases, err := r.Schemas(ctx)
	if err != nil {
		return nil, err
	}
	return source.ProbeBySchema(names, func(table checks.TableName) (answer, err error) {
		if slices.Contains(databases, table.Schema) {
			return nil, nil
		}
		switch _, err := r.tables(ctx, table.Schema); {
		case mysql.IsConnectionError(err):
			return nil, err
		case isMissingDatabase(err):
			return source.SchemaDropped(source.MissingSchema("database", table.Schema)), nil
		default:
			return explain(err), nil
		}
	}, func(names []checks.TableName) ([]error, error) { return r.probeTables(ctx, names) })
}

// probeTables calls a table dropped only when DESCRIBE says that it does not exist
// and its database lists other tables but not this one.
func (r *reader) probeTables(ctx context.Context, names []checks.TableName) ([]error, error) {
	described, err := r.describeAll(ctx, names, func(int) {})
	if err != nil {
		return nil, err
	}
	listings := map[string]listing{}
	answers := make([]error, len(names))
	for i, table := range described {
		database := table.Name.Schema
		if _, known := listings[database]; !known {
			tables, err := r.tables(ctx, database)
			if mysql.IsConnectionError(err) {
				return nil, err
			}
			listings[database] = listing{tables: lists.Set(tables), err: err}
		}
		answers[i] = listings[database].verdict(table)
	}
	return answers, nil
}

// listing is a database's tables, or the server's error for listing them.
type listing struct {
	tables map[string]bool
	err    error
}

func (l listing) verdict(table source.Table) error {
	switch {
	case isMissingDatabase(l.err):
		return source.MissingSchema("database", table.Name.Schema)
	case l.err != nil:
		return explain(l.err)
	case !isMissingTable(table.Err) || l.tables[table.Name.Name]:
		return explain(table.Err)
	case len(l.tables) == 0:
		// Lindorm does not document what an account without the right is told.
		return source.Unavailable("The database %q lists no tables: all were dropped, or the account lost its rights. "+
			"Check that it still has READ on the database.", table.Name.Schema)
	}
	return source.ErrDropped
}
