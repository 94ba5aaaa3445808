package sqlite

import (
	"context"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

const (
	viewsQuery = `SELECT name, sql FROM sqlite_schema WHERE type = 'view'`

	foreignKeysQuery = `SELECT s.name, k.seq, k."table", k."from", k."to"
FROM sqlite_schema AS s CROSS JOIN pragma_foreign_key_list(s.name, 'main') AS k
WHERE s.type = 'table' AND s.rootpage > 0 ORDER BY s.name, k.id, k.seq`
)

// addDependents takes two queries, and has SQLite prepare no view, so a broken one cannot fail it.
func (r *reader) addDependents(ctx context.Context, tables []source.Table) error {
	byName := make(map[string]*checks.Schema, len(tables))
	for i := range tables {
		if tables[i].Err == nil {
			byName[fold(tables[i].Name.Name)] = &tables[i].Schema
		}
	}
	above, err := r.addViews(ctx, byName)
	if err != nil {
		return err
	}
	if err := r.addForeignKeys(ctx, byName); err != nil {
		return err
	}
	for _, schema := range byName {
		schema.Collected |= checks.Dependents
		schema.Dependents = above.Follow(schema.Dependents)
	}
	return nil
}

func dependentName(name string) string { return checks.TableName{Name: name}.String() }

func (r *reader) addViews(ctx context.Context, byName map[string]*checks.Schema) (source.ViewsOn, error) {
	var views []string
	readers := map[string][]string{}
	err := r.session.Query(ctx, viewsQuery, 2, func(row source.Row) {
		view := parseView(string(row[1]))
		views = append(views, string(row[0]))
		for table := range view.tables {
			readers[table] = append(readers[table], dependentName(string(row[0])))
			if schema := byName[table]; schema != nil {
				columns, known := view.columnsOf(table, schema.Columns)
				schema.Dependents = append(schema.Dependents,
					checks.Dependent{Kind: checks.DependentView, Name: dependentName(string(row[0])), Columns: columns, ColumnsUnknown: !known})
			}
		}
	})
	above := source.ViewsOn{}
	for _, view := range views {
		above[dependentName(view)] = readers[fold(view)]
	}
	return above, err
}

// foreignKey has no "to" where it refers to the parent's primary key.
type foreignKey struct {
	child, parent string
	from, to      []string
}

func (r *reader) addForeignKeys(ctx context.Context, byName map[string]*checks.Schema) error {
	var keys []foreignKey
	err := r.session.Query(ctx, foreignKeysQuery, 5, func(row source.Row) {
		if string(row[1]) == "0" {
			keys = append(keys, foreignKey{child: string(row[0]), parent: fold(string(row[2]))})
		}
		key := &keys[len(keys)-1]
		key.from = append(key.from, string(row[3]))
		if row[4] != nil {
			key.to = append(key.to, string(row[4]))
		}
	})
	for _, key := range keys {
		parent := byName[key.parent]
		if parent == nil {
			continue
		}
		if key.to == nil {
			key.to = slices.Clone(parent.PrimaryKey)
		}
		// SQLite does not report a constraint's name, so its columns stand in for one.
		parent.Dependents = append(parent.Dependents, checks.Dependent{
			Kind: checks.DependentForeignKey, Name: dependentName(key.child), Constraint: "(" + strings.Join(key.from, ", ") + ")", Columns: key.to,
		})
	}
	return err
}
