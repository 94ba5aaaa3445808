package starrocks

import (
	"context"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/source/mysql"
)

func (r *reader) Probe(ctx context.Context, names []checks.TableName) ([]error, error) {
	databases, err := r.databases(ctx)
	if mysql.IsConnectionError(err) {
		return nil, err
	}
	// An external catalog that cannot reach its metastore calls every database unknown.
	reachable := err == nil && len(databases) > 0
	return source.ProbeBySchema(names, func(table checks.TableName) (answer, err error) {
		if slices.Contains(databases, table.Schema) {
			return nil, nil
		}
		switch _, err := r.tables(ctx, table.Schema); {
		case mysql.IsConnectionError(err):
			return nil, err
		case reachable && errorMatches(err, unknownDatabase) && !errorMatches(err, accessDenied):
			return source.SchemaDropped(source.MissingSchema("database", table.Schema)), nil
		case err != nil:
			return r.explainMissing(table, nil, listing{err: err}), nil
		}
		return nil, nil
	}, func(names []checks.TableName) ([]error, error) { return r.probeTables(ctx, names) })
}

// probeTables calls a table dropped only when the engine says that it is unknown
// and its database can be listed without it.
func (r *reader) probeTables(ctx context.Context, names []checks.TableName) ([]error, error) {
	answers := make([]error, len(names))
	err := r.conn.Parallel(ctx, r.values, len(names), func(ctx context.Context, conn *mysql.Conn, i int) error {
		_, answers[i] = r.showColumns(ctx, conn, names[i])
		if mysql.IsConnectionError(answers[i]) {
			return answers[i]
		}
		return nil
	}, func(int) {})
	if err != nil {
		return nil, err
	}
	listings := map[string]listing{}
	for i, name := range names {
		listed, known := listings[name.Schema]
		if !known {
			listed.kinds, listed.err = r.tables(ctx, name.Schema)
			if mysql.IsConnectionError(listed.err) {
				return nil, listed.err
			}
			listings[name.Schema] = listed
		}
		answers[i] = r.explainMissing(name, answers[i], listed)
	}
	return answers, nil
}

// listing is a database's tables, or the error from listing them.
type listing struct {
	kinds map[string]checks.TableKind
	err   error
}

func (r *reader) explainMissing(name checks.TableName, showErr error, listed listing) error {
	switch {
	case errorMatches(listed.err, unknownDatabase):
		return source.MissingSchema("database", name.Schema)
	case listed.err != nil:
		return r.explain(listed.err)
	case errorMatches(showErr, accessDenied) || !errorMatches(showErr, unknownTable) || listed.kinds[name.Name] != "":
		return r.explain(showErr)
	case r.isExternal() && len(listed.kinds) == 0:
		return source.Unavailable("The catalog %q lists no tables in the database %q, as it may when it cannot reach its metastore. "+
			"Check the catalog's connection.", r.catalog, name.Schema)
	}
	return source.ErrDropped
}
