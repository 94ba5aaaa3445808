package mysql

import (
	"context"
	"maps"
	"regexp"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

var (
	viewsQuery = catalogQuery{
		text:  "SELECT TABLE_SCHEMA, TABLE_NAME, VIEW_SCHEMA, VIEW_NAME FROM information_schema.VIEW_TABLE_USAGE WHERE",
		width: 4, database: "TABLE_SCHEMA", name: "TABLE_NAME", unindexed: true,
	}
	// A view's definition, and so what it uses, takes both SELECT and SHOW VIEW.
	closedViewsQuery = catalogQuery{
		text:  "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.VIEWS WHERE VIEW_DEFINITION = '' AND",
		width: 2, database: "TABLE_SCHEMA", name: "TABLE_NAME",
	}
	// KEY_COLUMN_USAGE is slow unless it is narrowed to the tables that hold the keys.
	referrersQuery = catalogQuery{
		text: `SELECT UNIQUE_CONSTRAINT_SCHEMA, REFERENCED_TABLE_NAME, CONSTRAINT_SCHEMA, TABLE_NAME
FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE`,
		width: 4, database: "UNIQUE_CONSTRAINT_SCHEMA", name: "REFERENCED_TABLE_NAME", unindexed: true,
	}
	foreignKeysQuery = catalogQuery{
		text: `SELECT REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME, TABLE_SCHEMA, TABLE_NAME, CONSTRAINT_NAME, ORDINAL_POSITION, REFERENCED_COLUMN_NAME
FROM information_schema.KEY_COLUMN_USAGE WHERE REFERENCED_TABLE_NAME IS NOT NULL AND`,
		width: 7, database: "TABLE_SCHEMA", name: "TABLE_NAME",
	}
)

// dependents are read once for all batches, as their queries cost the same however few tables they are for.
type dependents struct {
	// open holds the databases in which the account sees every view and what it
	// uses. Elsewhere, finding no dependent would not mean that there is none.
	open map[string]bool
	// partial is true if byTable holds some dependents in any database, but is never known to hold all.
	partial bool
	byTable map[checks.TableName][]checks.Dependent
	// queries holds the SQL of the views in byTable.
	queries map[string]string
	above   source.ViewsOn
}

func (d dependents) addTo(tables []source.Table) {
	for i := range tables {
		table := &tables[i]
		if d.open[table.Name.Schema] {
			table.Schema.Collected |= checks.Dependents
		}
		if d.open[table.Name.Schema] || d.partial {
			direct := d.byTable[table.Name]
			for j := range direct {
				if view := &direct[j]; view.Kind == checks.DependentView {
					columns, known := parseView(d.queries[view.Name]).columnsOf(table.Name, table.Schema.Columns)
					view.Columns, view.ColumnsUnknown = columns, !known
				}
			}
			table.Schema.Dependents = d.above.Follow(direct)
		}
	}
}

// readDependents needs VIEW_TABLE_USAGE, which came in MySQL 8.0.13.
func (r *reader) readDependents(ctx context.Context, listed []listedTable, within scope) (dependents, error) {
	if r.marksOnly {
		return dependents{}, nil
	}
	if !r.dictionary {
		return r.readViewsOfOwnDatabase(ctx, within.databases)
	}
	open, err := r.openDatabases(ctx, within.databases)
	if err != nil || len(open) == 0 {
		return dependents{}, err
	}
	d := dependents{open: open, byTable: map[checks.TableName][]checks.Dependent{}, queries: map[string]string{}, above: source.ViewsOn{}}
	views := map[checks.TableName]bool{}
	err = r.perListed(ctx, viewsQuery, within, listed, func(table checks.TableName, row source.Row) {
		d.byTable[table] = append(d.byTable[table], checks.Dependent{Kind: checks.DependentView, Name: r.dependentName(row[2:])})
		views[checks.TableName{Schema: string(row[2]), Name: string(row[3])}] = true
	})
	if ErrorNumber(err) == erUnknownCatalogTable {
		return dependents{}, nil
	}
	if err != nil {
		return dependents{}, err
	}
	if err := r.followViews(ctx, views, d); err != nil {
		return dependents{}, err
	}
	return d, r.readForeignKeys(ctx, listed, within, d)
}

// readViewsOfOwnDatabase goes by the views' text, as servers without a dictionary keep no record of what a view uses.
// Finding the foreign keys to a table, or the views of other databases, would have the server open every table.
func (r *reader) readViewsOfOwnDatabase(ctx context.Context, databases []string) (dependents, error) {
	if r.server.Product == tiDB || !slices.ContainsFunc(r.grants, showsViews.MatchString) {
		return dependents{}, nil
	}
	d := dependents{partial: true, byTable: map[checks.TableName][]checks.Dependent{}, queries: map[string]string{}, above: source.ViewsOn{}}
	return d, r.inScope(ctx, definitionsQuery, scope{databases: databases}, func(row source.Row) {
		view := r.dependentName(row)
		d.queries[view] = string(row[2])
		for _, name := range parseView(d.queries[view]).tablesIn(string(row[0])) {
			table := checks.TableName{Schema: string(row[0]), Name: name}
			d.byTable[table] = append(d.byTable[table], checks.Dependent{Kind: checks.DependentView, Name: view})
			below := table.Relative(r.server.DefaultSchema).String()
			d.above[below] = append(d.above[below], view)
		}
	})
}

var showsViews = regexp.MustCompile(`^GRANT [A-Z_, ]*\b(ALL|SHOW VIEW)\b`)

// followViews reads what the views say, and then the views above them, with one query for each level.
func (r *reader) followViews(ctx context.Context, views map[checks.TableName]bool, d dependents) error {
	err := r.inScope(ctx, definitionsQuery, scopeOf(slices.Collect(maps.Keys(views))), func(row source.Row) {
		d.queries[r.dependentName(row)] = string(row[2])
	})
	for level := maps.Clone(views); err == nil && len(level) > 0; {
		next := map[checks.TableName]bool{}
		err = r.inScope(ctx, viewsQuery, scopeOf(slices.Collect(maps.Keys(level))), func(row source.Row) {
			if !level[checks.TableName{Schema: string(row[0]), Name: string(row[1])}] {
				return
			}
			d.above[r.dependentName(row)] = append(d.above[r.dependentName(row)], r.dependentName(row[2:]))
			if view := (checks.TableName{Schema: string(row[2]), Name: string(row[3])}); !views[view] {
				views[view], next[view] = true, true
			}
		})
		level = next
	}
	return err
}

// perListed passes on the rows that belong to the listed tables, which are sorted.
func (r *reader) perListed(ctx context.Context, q catalogQuery, s scope, listed []listedTable, each func(checks.TableName, source.Row)) error {
	compare := func(table listedTable, name checks.TableName) int { return source.CompareNames(table.name, name) }
	return r.inScope(ctx, q, s, func(row source.Row) {
		if at, found := slices.BinarySearchFunc(listed, checks.TableName{Schema: string(row[0]), Name: string(row[1])}, compare); found {
			each(listed[at].name, row)
		}
	})
}

func (r *reader) openDatabases(ctx context.Context, databases []string) (map[string]bool, error) {
	open := map[string]bool{}
	for _, database := range databases {
		if seesDatabase(r.grants, database) {
			open[database] = true
		}
	}
	return open, r.inScope(ctx, closedViewsQuery, scope{databases: databases}, func(row source.Row) { delete(open, string(row[0])) })
}

// dependentName names the table that a row starts with.
func (r *reader) dependentName(row source.Row) string {
	return checks.TableName{Schema: string(row[0]), Name: string(row[1])}.Relative(r.server.DefaultSchema).String()
}

func (r *reader) readForeignKeys(ctx context.Context, listed []listedTable, within scope, d dependents) error {
	var referrers []checks.TableName
	err := r.perListed(ctx, referrersQuery, within, listed, func(_ checks.TableName, row source.Row) {
		referrers = append(referrers, checks.TableName{Schema: string(row[2]), Name: string(row[3])})
	})
	if err != nil {
		return err
	}
	return r.perListed(ctx, foreignKeysQuery, scopeOf(referrers), listed, func(table checks.TableName, row source.Row) {
		name, constraint, known := r.dependentName(row[2:]), string(row[4]), d.byTable[table]
		at := slices.IndexFunc(known, func(key checks.Dependent) bool { return key.Constraint == constraint && key.Name == name })
		if at < 0 {
			at, known = len(known), append(known, checks.Dependent{Kind: checks.DependentForeignKey, Name: name, Constraint: constraint})
		}
		known[at].Columns = source.PlaceInKey(known[at].Columns, source.Number(row[5]), string(row[6]))
		d.byTable[table] = known
	})
}
