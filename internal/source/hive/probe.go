package hive

import (
	"context"
	"slices"
	"strings"
	"sync"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

func (r *reader) Probe(ctx context.Context, tables []checks.TableName) ([]error, error) {
	databases := sync.OnceValues(func() ([]string, error) { return r.catalog.databases(ctx) })
	return source.ProbeBySchema(tables, func(table checks.TableName) (answer, err error) {
		database := strings.ToLower(table.Schema)
		if !isSupportedName(database) {
			return unsupportedName(), nil
		}
		answer = r.catalog.use(ctx, database)
		if !isServerError(answer) {
			return nil, answer
		}
		if hasCause(answer, noDatabase) && !denial.MatchString(answer.Error()) {
			// Hive 1 says that a database does not exist whenever its own look-up fails.
			if listed, err := databases(); err == nil && !slices.Contains(listed, database) {
				return source.SchemaDropped(explain(answer, database)), nil
			}
		}
		return explain(answer, database), nil
	}, func(tables []checks.TableName) ([]error, error) { return r.probeTables(ctx, tables) })
}

func (r *reader) probeTables(ctx context.Context, tables []checks.TableName) ([]error, error) {
	answers := make([]error, len(tables))
	for i, table := range tables {
		database, name := strings.ToLower(table.Schema), strings.ToLower(table.Name)
		if !isSupportedName(name) {
			answers[i] = unsupportedName()
			continue
		}
		// The metastore gives one answer for a missing table and for a missing database.
		err := r.catalog.use(ctx, database)
		if err == nil {
			err = r.catalog.find(ctx, database, name)
		}
		switch {
		case hasCause(err, noTable):
			answers[i] = source.ErrDropped
		case isServerError(err):
			answers[i] = explain(err, database)
		case err != nil:
			return nil, err
		}
	}
	return answers, nil
}
