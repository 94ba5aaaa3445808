package lindorm

import (
	"context"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/source/mysql"
	"schemawatch/internal/spec/settings"
)

type reader struct {
	conn   *mysql.Conn
	values settings.Values
	server source.Server
}

func open(ctx context.Context, values settings.Values, _ source.Policy) (source.Reader, error) {
	conn, err := mysql.Connect(ctx, values)
	if err != nil {
		return nil, err
	}
	r := &reader{conn: conn, values: values, server: source.Server{Product: "Lindorm", DefaultSchema: values.Get(source.Database)}}
	if err := r.identify(ctx); err != nil {
		_ = conn.Close()
		return nil, explain(err)
	}
	return r, nil
}

func (r *reader) identify(ctx context.Context) error {
	// SQL engines before 2.6.0 refuse this statement.
	versions, err := r.conn.Names(ctx, "SELECT @@VERSION")
	if mysql.IsConnectionError(err) {
		return err
	}
	if len(versions) > 0 {
		r.server.Version = versions[0]
	}
	databases, err := r.databases(ctx)
	if err == nil && !slices.Contains(databases, r.server.DefaultSchema) {
		return missingDatabase(r.server.DefaultSchema)
	}
	return err
}

func (r *reader) Server() source.Server { return r.server }

func (r *reader) Close() error { return r.conn.Close() }

func (r *reader) databases(ctx context.Context) ([]string, error) {
	names, err := r.conn.Names(ctx, "SHOW DATABASES")
	return slices.DeleteFunc(names, func(name string) bool { return strings.EqualFold(name, "information_schema") }), err
}

func (r *reader) tables(ctx context.Context, database string) ([]string, error) {
	return r.conn.Names(ctx, "SHOW TABLES FROM "+mysql.QuoteName(database))
}

func (r *reader) Schemas(ctx context.Context) ([]string, error) {
	databases, err := r.databases(ctx)
	return databases, explain(err)
}

func (r *reader) List(ctx context.Context) ([]checks.TableName, error) {
	return r.list(ctx, func(string) bool { return true })
}

func (r *reader) list(ctx context.Context, wanted func(database string) bool) ([]checks.TableName, error) {
	databases, err := r.databases(ctx)
	if err != nil {
		return nil, explain(err)
	}
	var listed []checks.TableName
	for _, database := range databases {
		if !wanted(database) {
			continue
		}
		names, err := r.tables(ctx, database)
		if err != nil && !isDenied(err) && !isMissingDatabase(err) {
			return nil, explain(err)
		}
		for _, name := range names {
			listed = append(listed, checks.TableName{Schema: database, Name: name})
		}
	}
	return listed, nil
}
