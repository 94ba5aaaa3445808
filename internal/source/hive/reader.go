package hive

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/spec/settings"
)

// catalog is what the metastore and HiveServer2 both offer. Names are in lower
// case. An error that is not a *serverError means that the connection is lost.
type catalog interface {
	version() string
	databases(ctx context.Context) ([]string, error)
	// use confirms that a database exists and is open to the account.
	use(ctx context.Context, database string) error
	tableNames(ctx context.Context, database string) ([]string, error)
	// read passes on each wanted table that exists.
	read(ctx context.Context, database string, wanted source.Wanted, found foundFunc) error
	// find looks for one table in the database that was last passed to use.
	find(ctx context.Context, database, name string) error
	close()
}

func isSystem(database string) bool { return database == "sys" || database == "information_schema" }

type reader struct {
	// Only the metastore notes any.
	source.Creations
	catalog  catalog
	database string
}

func open(ctx context.Context, values settings.Values, policy source.Policy) (source.Reader, error) {
	login, err := newLogin(values, policy)
	if err != nil {
		return nil, err
	}
	var firstErr error
	for _, endpoint := range servers(values) {
		r, err := openServer(ctx, values, endpoint, login)
		if err == nil {
			return r, nil
		}
		firstErr = cmp.Or(firstErr, err)
		// Sending a wrong password to every server could lock the account.
		if errors.Is(err, errLoginRefused) {
			return nil, source.LoginRefused.Problem()
		}
	}
	return nil, firstErr
}

func (r *reader) Server() source.Server {
	return source.Server{Product: "Hive", Version: r.catalog.version(), DefaultSchema: r.database, FoldsTableNames: true}
}

func (r *reader) Close() error {
	r.catalog.close()
	return nil
}

func (r *reader) Schemas(ctx context.Context) ([]string, error) {
	databases, err := r.catalog.databases(ctx)
	return slices.DeleteFunc(databases, isSystem), explain(err, "")
}

func (r *reader) List(ctx context.Context) ([]checks.TableName, error) {
	databases, err := r.Schemas(ctx)
	if err != nil {
		return nil, err
	}
	var tables []checks.TableName
	for _, database := range databases {
		names, err := r.catalog.tableNames(ctx, database)
		if err != nil && !isMissingOrDenied(err) {
			return nil, explain(err, database)
		}
		for _, name := range names {
			tables = append(tables, checks.TableName{Schema: database, Name: name})
		}
	}
	return tables, nil
}

// isSupportedName is false for names that Hive would read as something else: it trims
// them, takes a.b for a column or a catalog, and fills in ${variables} even in quotes.
func isSupportedName(name string) bool {
	return name == strings.TrimSpace(name) && !strings.Contains(name, ".") && !strings.Contains(name, "${") && !strings.HasPrefix(name, "@")
}
