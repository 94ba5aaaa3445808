package mysql

import (
	"context"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/source"
)

func (r *reader) Probe(ctx context.Context, tables []checks.TableName) ([]error, error) {
	return r.inVisibleDatabases(ctx, tables, func(tables []checks.TableName) ([]error, error) {
		answers := map[checks.TableName]error{}
		for _, table := range tables {
			// Each of these tells a missing table from a forbidden one for the most accounts.
			statement := "SHOW CREATE TABLE "
			if r.dictionary {
				statement = "SHOW COLUMNS FROM "
			}
			err := r.Exec(ctx, statement+quoteTable(table))
			if IsConnectionError(err) {
				return nil, err
			}
			answers[table] = tableProblem(err)
		}
		// The database may have gone meanwhile. Before MySQL 8, a table in a missing one is just a missing table.
		return r.inVisibleDatabases(ctx, tables, func(tables []checks.TableName) ([]error, error) {
			return lists.Map(tables, func(table checks.TableName) error { return answers[table] }), nil
		})
	})
}

// inVisibleDatabases answers for the tables of the databases that the server does not list, and leaves the rest to probe.
func (r *reader) inVisibleDatabases(ctx context.Context, tables []checks.TableName, probe func([]checks.TableName) ([]error, error)) ([]error, error) {
	databases, err := r.databases(ctx)
	if err != nil {
		return nil, err
	}
	return source.ProbeBySchema(tables, func(table checks.TableName) (answer, err error) {
		if _, visible := r.findDatabase(databases, table.Schema); visible {
			return nil, nil
		}
		// MySQL 8 tells any account that a database is unknown. Other servers tell one that holds a grant
		// on it, which outlives the database.
		statement := "SHOW TABLES FROM " + QuoteName(table.Schema)
		if r.dictionary {
			statement = "SHOW COLUMNS FROM " + quoteTable(table)
		}
		switch err := r.Exec(ctx, statement); {
		case IsConnectionError(err):
			return nil, err
		case ErrorNumber(err) == erUnknownDatabase:
			return source.SchemaDropped(hiddenDatabase(table.Schema)), nil
		}
		return hiddenDatabase(table.Schema), nil
	}, probe)
}
