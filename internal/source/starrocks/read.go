package starrocks

import (
	"context"
	"maps"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

// database is one database's listing, and what has been read of its tables.
type database struct {
	name   string
	kinds  map[string]checks.TableKind
	wanted []string
	// schemas holds what information_schema gave, which may be incomplete.
	schemas map[string]*checks.Schema
}

// list finds no tables in a database that has gone or is closed to the account. Probe tells which.
func (r *reader) list(ctx context.Context, name string, wanted func(checks.TableName) bool) (*database, error) {
	kinds, err := r.tables(ctx, name)
	if err != nil && !errorMatches(err, unknownDatabase) && !errorMatches(err, accessDenied) {
		return nil, err
	}
	db := &database{name: name, kinds: kinds, schemas: map[string]*checks.Schema{}}
	db.wanted = slices.DeleteFunc(slices.Sorted(maps.Keys(kinds)), func(table string) bool {
		return !wanted(checks.TableName{Schema: name, Name: table})
	})
	return db, nil
}

// Read hands over a database at a time, which is what information_schema can be narrowed to.
func (r *reader) Read(ctx context.Context, request source.Request) ([]source.Table, error) {
	matcher, count := source.NewMatcher(request.Selectors), 0
	databases, err := r.databases(ctx)
	if err != nil {
		return nil, r.explain(err)
	}
	for _, name := range databases {
		if !matcher.MatchesSchema(name) {
			continue
		}
		read, err := r.readDatabase(ctx, name, matcher, func(done int) { request.Progress(count + done) })
		if err != nil {
			return nil, r.explain(err)
		}
		if err := request.Each(read); err != nil {
			return nil, err
		}
		count += len(read)
	}
	return nil, nil
}

func (r *reader) readDatabase(ctx context.Context, name string, matcher source.Matcher, progress func(int)) ([]source.Table, error) {
	db, err := r.readInBulk(ctx, name, matcher)
	if err != nil {
		return nil, err
	}
	var complete, incomplete []source.Table
	for _, table := range db.wanted {
		read := source.Table{Name: checks.TableName{Schema: name, Name: table}}
		if schema := db.schemas[table]; schema != nil {
			read.Schema = *schema
		}
		read.Schema.Dialect, read.Schema.Kind, read.Schema.FoldsNames = r.dialect, db.kinds[table], true
		// StarRocks lists a materialized view as a view, so its kinds are known only from tables_config.
		if r.isDoris() && read.Schema.Kind != checks.ForeignTable && !r.isExternal() {
			read.Schema.Collected |= checks.TableKinds
		}
		if r.hasWholeTypes(read.Schema.Columns) {
			complete = append(complete, read)
		} else {
			incomplete = append(incomplete, read)
		}
	}
	shown, err := r.showAll(ctx, incomplete, func(done int) { progress(len(complete) + done) })
	if err != nil {
		return nil, err
	}
	tables := append(complete, shown...)
	if err := r.addKeys(ctx, db, tables); err != nil {
		return nil, err
	}
	return tables, r.addQueries(ctx, db, tables)
}
