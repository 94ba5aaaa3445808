package sqlite

import (
	"context"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/spec/settings"
)

const mainSchema = "main"

type reader struct {
	session *source.Session
	version string
}

func open(ctx context.Context, values settings.Values, policy source.Policy) (source.Reader, error) {
	path, err := resolve(values.Get(source.Path), policy)
	if err != nil {
		return nil, err
	}
	session, err := connect(ctx, path)
	if err != nil {
		return nil, err
	}
	r := &reader{session: session}
	// Naming the catalog makes SQLite read the file, and notice one that is no database.
	err = r.inSnapshot(ctx, func() error {
		return r.session.Query(ctx, "SELECT sqlite_version(), count(*) FROM sqlite_schema WHERE rowid = 1", 1, func(row source.Row) {
			r.version = string(row[0])
		})
	})
	if err != nil {
		_ = r.Close()
		return nil, err
	}
	return r, nil
}

func (r *reader) Server() source.Server {
	return source.Server{Product: "SQLite", Version: r.version, DefaultSchema: mainSchema, FoldsTableNames: true}
}

func (r *reader) Close() error { return r.session.Close() }

func (r *reader) Schemas(ctx context.Context) ([]string, error) {
	return []string{mainSchema}, ctx.Err()
}

func (r *reader) List(ctx context.Context) ([]checks.TableName, error) {
	var names []checks.TableName
	err := r.inSnapshot(ctx, func() error {
		objects, err := r.objects(ctx)
		names = nil
		for _, o := range objects {
			if !o.shadow {
				names = append(names, o.name)
			}
		}
		return err
	})
	return names, err
}
