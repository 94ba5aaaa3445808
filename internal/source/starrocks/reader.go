package starrocks

import (
	"context"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/source"
	"schemawatch/internal/source/mysql"
	"schemawatch/internal/spec/settings"
)

type reader struct {
	family
	conn    *mysql.Conn
	values  settings.Values
	catalog string
	server  source.Server
	// wholeTypes caches, for each type in information_schema, whether it is given in full.
	wholeTypes map[string]bool
}

func (f family) open(ctx context.Context, values settings.Values, _ source.Policy) (source.Reader, error) {
	conn, err := mysql.Connect(ctx, values)
	if err != nil {
		return nil, err
	}
	r := &reader{family: f, conn: conn, values: values, catalog: values.Get(catalogKey), wholeTypes: map[string]bool{}}
	for _, step := range []func(context.Context) error{r.identify, r.learnNameCase, r.findDatabase} {
		if err := step(ctx); err != nil {
			_ = conn.Close()
			return nil, r.explain(err)
		}
	}
	return r, nil
}

// identify never asks for VERSION(), which is a MySQL version that the operator chose.
func (r *reader) identify(ctx context.Context) error {
	comment, err := r.variable(ctx, "version_comment")
	if mysql.IsConnectionError(err) {
		return err
	}
	lower := strings.ToLower(comment)
	saysDoris := strings.Contains(lower, "doris") || strings.Contains(lower, "selectdb")
	switch {
	case saysDoris && r.isDoris():
		r.server.Product, r.server.Version = r.product, strings.TrimPrefix(comment, "Doris version ")
		return nil
	case saysDoris:
		return source.Unavailable("The server is SelectDB or Doris, not StarRocks. Choose that engine, or the scheme selectdb://.")
	}
	versions, err := r.conn.Names(ctx, "SELECT current_version()")
	switch {
	case mysql.IsConnectionError(err):
		return err
	case len(versions) == 0:
		return source.WrongProtocol.Problem()
	case r.isDoris():
		return source.Unavailable("The server is StarRocks, not SelectDB or Doris. Choose that engine, or the scheme starrocks://.")
	}
	r.server.Product, r.server.Version = r.product, versions[0]
	return nil
}

func (r *reader) learnNameCase(ctx context.Context) error {
	value, err := r.variable(ctx, r.foldVariable)
	r.server.FoldsTableNames = slices.Contains([]string{"1", "2", "true"}, strings.ToLower(value))
	return err
}

func (r *reader) findDatabase(ctx context.Context) error {
	r.server.DefaultSchema = r.values.Get(source.Database)
	databases, err := r.databases(ctx)
	if err != nil {
		return err
	}
	// Where StarRocks folds table names, it folds those of databases too.
	for _, database := range databases {
		if database == r.server.DefaultSchema || !r.isDoris() && r.server.FoldsTableNames && strings.EqualFold(database, r.server.DefaultSchema) {
			r.server.DefaultSchema = database
			return nil
		}
	}
	return source.Unavailable("The database %q does not exist in the catalog %q, or the account may not see it. "+
		"Check its name and letter case, and grant %s on its tables.", r.server.DefaultSchema, r.catalog, r.privilege)
}

func (r *reader) Server() source.Server { return r.server }

func (r *reader) Close() error { return r.conn.Close() }

func (r *reader) isExternal() bool { return r.catalog != r.internalCatalog }

// variable uses SHOW, which needs no compute node and does not fail on an unknown name.
func (r *reader) variable(ctx context.Context, name string) (value string, err error) {
	err = r.conn.Query(ctx, "SHOW VARIABLES LIKE ?", 2, func(row source.Row) {
		value = string(row[1])
	}, name)
	return value, err
}

// path quotes a database or a table, after its catalog if that is external.
func (r *reader) path(parts ...string) string {
	if r.isExternal() {
		parts = append([]string{r.catalog}, parts...)
	}
	return strings.Join(lists.Map(parts, mysql.QuoteName), ".")
}

func (r *reader) databases(ctx context.Context) ([]string, error) {
	names, err := r.conn.Names(ctx, "SHOW DATABASES FROM "+mysql.QuoteName(r.catalog))
	return slices.DeleteFunc(names, func(name string) bool {
		return name == "information_schema" || !r.isExternal() && slices.Contains(r.systemDatabases, name)
	}), err
}

// tables maps the visible tables of a database to their kinds.
func (r *reader) tables(ctx context.Context, database string) (map[string]checks.TableKind, error) {
	kinds := map[string]checks.TableKind{}
	err := r.conn.Query(ctx, "SHOW FULL TABLES FROM "+r.path(database), 2, func(row source.Row) {
		kind := checks.BaseTable
		if string(row[1]) == "VIEW" {
			kind = checks.View
		} else if r.isExternal() || string(row[1]) == "EXTERNAL TABLE" {
			kind = checks.ForeignTable
		}
		kinds[string(row[0])] = kind
	})
	return kinds, err
}

func (r *reader) Schemas(ctx context.Context) ([]string, error) {
	databases, err := r.databases(ctx)
	return databases, r.explain(err)
}

func (r *reader) List(ctx context.Context) (names []checks.TableName, err error) {
	databases, err := r.databases(ctx)
	if err != nil {
		return nil, r.explain(err)
	}
	for _, name := range databases {
		db, err := r.list(ctx, name, func(checks.TableName) bool { return true })
		if err != nil {
			return nil, r.explain(err)
		}
		for _, table := range db.wanted {
			names = append(names, checks.TableName{Schema: name, Name: table})
		}
	}
	return names, nil
}
