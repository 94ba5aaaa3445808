package mysql

import (
	"context"
	"maps"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

var (
	keyColumnsQuery = catalogQuery{
		text: `SELECT TABLE_SCHEMA, TABLE_NAME, CONSTRAINT_NAME, ORDINAL_POSITION, COLUMN_NAME, REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME,
REFERENCED_COLUMN_NAME FROM information_schema.KEY_COLUMN_USAGE WHERE`,
		width: 8, database: "TABLE_SCHEMA", name: "TABLE_NAME",
	}
	actionsQuery = catalogQuery{
		text:  "SELECT CONSTRAINT_SCHEMA, TABLE_NAME, CONSTRAINT_NAME, DELETE_RULE, UPDATE_RULE FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE",
		width: 5, database: "CONSTRAINT_SCHEMA", name: "TABLE_NAME",
	}
	mariaDBChecksQuery = catalogQuery{
		text:  "SELECT CONSTRAINT_SCHEMA, TABLE_NAME, CHECK_CLAUSE FROM information_schema.CHECK_CONSTRAINTS WHERE",
		width: 3, database: "CONSTRAINT_SCHEMA", name: "TABLE_NAME",
	}
	// MySQL's CHECK_CONSTRAINTS names no table, but a check's name is unique in its database.
	checkNamesQuery = catalogQuery{
		text:  "SELECT TABLE_SCHEMA, TABLE_NAME, CONSTRAINT_NAME, ENFORCED FROM information_schema.TABLE_CONSTRAINTS WHERE CONSTRAINT_TYPE = 'CHECK' AND",
		width: 4, database: "TABLE_SCHEMA", name: "TABLE_NAME",
	}
	checkClausesQuery = catalogQuery{
		text:  "SELECT CONSTRAINT_SCHEMA, CONSTRAINT_NAME, CHECK_CLAUSE FROM information_schema.CHECK_CONSTRAINTS WHERE",
		width: 3, database: "CONSTRAINT_SCHEMA", name: "CONSTRAINT_NAME",
	}
)

// constraintOf names one constraint of a table.
type constraintOf struct {
	table *draft
	name  string
}

func tablesOf[V any](constraints map[constraintOf]V) scope {
	var names []checks.TableName
	for key := range constraints {
		names = append(names, key.table.Name)
	}
	slices.SortFunc(names, source.CompareNames)
	return scopeOf(slices.Compact(names))
}

// readOwnForeignKeys goes through all tables with one query, and through those that have a key with the other.
// The first is the quicker on MySQL 8, and elsewhere the one that MariaDB shows to an account with only SELECT.
func (d *description) readOwnForeignKeys(ctx context.Context, found keysByTable) (err error) {
	var actions map[constraintOf][]string
	within := d.scope
	if d.dictionary {
		if actions, err = d.readActions(ctx, within); err != nil {
			return err
		}
		within = tablesOf(actions)
	}
	foreignKeys, answered := map[constraintOf]checks.Constraint{}, map[*draft]bool{}
	err = d.perTable(ctx, keyColumnsQuery, within, func(table *draft, row source.Row) {
		if answered[table] = true; row[6] == nil {
			return
		}
		name, place := constraintOf{table, string(row[2])}, source.Number(row[3])
		key, target := foreignKeys[name], checks.TableName{Schema: string(row[5]), Name: string(row[6])}
		if d.server.FoldsTableNames && strings.EqualFold(target.Schema, table.Name.Schema) {
			target.Schema = table.Name.Schema
		}
		key.Kind, key.References = checks.ForeignKeyConstraint, target.Relative(table.Name.Schema).String()
		key.Columns = source.PlaceInKey(key.Columns, place, d.texts.Text(row[4]))
		key.ReferencedColumns = source.PlaceInKey(key.ReferencedColumns, place, d.texts.Text(row[7]))
		foreignKeys[name] = key
	})
	if err == nil && !d.dictionary {
		actions, err = d.readActions(ctx, tablesOf(foreignKeys))
		for table, keys := range found {
			// The server leaves out a table that it cannot open just now, and with it the unique keys that it has.
			if keys.hasUnique && !answered[table] {
				keys.unknown |= checks.ForeignKeys | checks.CheckConstraints
			}
		}
	}
	for name, key := range foreignKeys {
		options, known := actions[name]
		if !known {
			found.of(name.table).unknown |= checks.ForeignKeys
		}
		key.Options = append(key.Options, options...)
		found.add(name.table, key)
	}
	for name := range actions {
		if _, known := foreignKeys[name]; !known {
			found.of(name.table).unknown |= checks.ForeignKeys
		}
	}
	return err
}

func (d *description) readActions(ctx context.Context, within scope) (map[constraintOf][]string, error) {
	actions := map[constraintOf][]string{}
	return actions, d.perTable(ctx, actionsQuery, within, func(table *draft, row source.Row) {
		// RESTRICT is NO ACTION here, and releases differ on which they show for a key that names neither.
		actions[constraintOf{table, string(row[2])}] = slices.DeleteFunc(source.Actions(string(row[3]), string(row[4])), func(option string) bool {
			return strings.HasSuffix(option, "restrict")
		})
	})
}

func (d *description) readChecks(ctx context.Context, found keysByTable) error {
	switch {
	case !d.hasChecks():
		return nil
	case d.dialect == checks.MariaDB:
		return d.perTable(ctx, mariaDBChecksQuery, d.scope, func(table *draft, row source.Row) {
			found.add(table, checks.Constraint{Kind: checks.CheckConstraint, Condition: d.texts.Text(row[2])})
		})
	}
	type check struct {
		table    *draft
		enforced bool
	}
	named := map[checks.TableName]check{}
	err := d.perTable(ctx, checkNamesQuery, d.scope, func(table *draft, row source.Row) {
		named[checks.TableName{Schema: table.Name.Schema, Name: string(row[2])}] = check{table, string(row[3]) == "YES"}
	})
	if err != nil {
		return err
	}
	within := scopeOf(slices.Collect(maps.Keys(named)))
	if len(named) > fewTables {
		within.tables = nil
	}
	err = d.inScope(ctx, checkClausesQuery, within, func(row source.Row) {
		name := checks.TableName{Schema: string(row[0]), Name: string(row[1])}
		if c, wanted := named[name]; wanted {
			found.add(c.table, checks.Constraint{Kind: checks.CheckConstraint, Condition: d.expression(row[2]), Unenforced: !c.enforced})
			delete(named, name)
		}
	})
	for _, c := range named {
		found.of(c.table).unknown |= checks.CheckConstraints
	}
	return err
}
