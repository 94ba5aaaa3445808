package mysql

import (
	"context"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

const constraints = checks.UniqueKeys | checks.ForeignKeys | checks.CheckConstraints

// keys are a table's keys and checks, as one look found them.
type keys struct {
	primary     []string
	hasUnique   bool
	constraints []checks.Constraint
	// unknown holds the kinds of constraint of which some may be missing.
	unknown checks.Attributes
}

type keysByTable map[*draft]*keys

func (found keysByTable) of(table *draft) *keys {
	if found[table] == nil {
		found[table] = &keys{}
	}
	return found[table]
}

func (found keysByTable) add(table *draft, constraint checks.Constraint) {
	keys := found.of(table)
	keys.constraints = append(keys.constraints, constraint)
}

func (d *description) readColumnsAndKeys(ctx context.Context) error {
	found, err := d.readKeys(ctx)
	if err != nil {
		return err
	}
	if err := d.readColumns(ctx); err != nil {
		return err
	}
	isSteady, err := d.steadyKeys(ctx, found)
	if err != nil {
		return err
	}
	for i := range d.drafts {
		table := &d.drafts[i]
		table.takeKeys(found.of(table), isSteady(table))
	}
	return nil
}

func (d *description) readKeys(ctx context.Context) (keysByTable, error) {
	found := keysByTable{}
	if err := d.readUniqueKeys(ctx, found); err != nil {
		return nil, err
	}
	for _, part := range []struct {
		read func(context.Context, keysByTable) error
		kind checks.Attributes
	}{{d.readOwnForeignKeys, checks.ForeignKeys}, {d.readChecks, checks.CheckConstraints}} {
		switch err := part.read(ctx, found); ErrorNumber(err) {
		case erUnknownCatalogTable, erUnknownColumn, erTableDenied:
			// A product that only resembles MySQL is still good for its columns.
			for i := range d.drafts {
				found.of(&d.drafts[i]).unknown |= part.kind
			}
		default:
			if err != nil {
				return nil, err
			}
		}
	}
	for _, keys := range found {
		checks.SortConstraints(keys.constraints)
	}
	return found, nil
}

// readUniqueKeys reads the primary key too. COLUMNS gives no order for it, and marks a
// unique key PRI where the table has no primary one.
func (d *description) readUniqueKeys(ctx context.Context, found keysByTable) error {
	query := catalogQuery{
		text: "SELECT TABLE_SCHEMA, TABLE_NAME, INDEX_NAME, SEQ_IN_INDEX, COLUMN_NAME, SUB_PART, " +
			columnOrNull(d.dictionary && d.atLeast(8, 0, 13), "EXPRESSION") + " FROM information_schema.STATISTICS WHERE NON_UNIQUE = 0 AND",
		width: 7, database: "TABLE_SCHEMA", name: "TABLE_NAME",
	}
	unique := map[constraintOf]checks.Constraint{}
	err := d.perTable(ctx, query, d.scope, func(table *draft, row source.Row) {
		keys, place, column := found.of(table), source.Number(row[3]), d.texts.Text(row[4])
		if keys.hasUnique = true; string(row[2]) == "PRIMARY" {
			keys.primary = source.PlaceInKey(keys.primary, place, column)
			return
		}
		name := constraintOf{table, string(row[2])}
		key := unique[name]
		switch {
		case row[6] != nil:
			key.Expressions = source.PlaceInKey(key.Expressions, place, d.expression(row[6]))
		case row[5] != nil:
			key.Expressions = source.PlaceInKey(key.Expressions, place, QuoteName(column)+"("+string(row[5])+")")
		case column == "" || d.server.Product == tiDB && column == "NULL":
			keys.unknown |= checks.UniqueKeys
		default:
			key.Columns = source.PlaceInKey(key.Columns, place, column)
		}
		unique[name] = key
	})
	isGap := func(part string) bool { return part == "" }
	for name, key := range unique {
		found.add(name.table, checks.Constraint{
			Kind: checks.UniqueConstraint, Columns: slices.DeleteFunc(key.Columns, isGap), Expressions: slices.DeleteFunc(key.Expressions, isGap),
		})
	}
	return err
}

func (d *draft) takeKeys(found *keys, steady bool) {
	d.Schema.PrimaryKey, d.Schema.Constraints = found.primary, found.constraints
	unknown := found.unknown | constraints&^d.Schema.Collected
	if !steady {
		d.inconsistent, unknown = true, constraints
	}
	if !d.keyAgrees(found.hasUnique) {
		d.inconsistent, d.Schema.PrimaryKey, unknown = true, nil, checks.PrimaryKey|constraints
	}
	source.ForgetConstraints(&d.Schema, unknown)
}

func (d *draft) keyAgrees(hasUnique bool) bool {
	if d.Schema.PrimaryKey == nil {
		return d.keyColumns == nil || hasUnique || d.Schema.Kind == checks.View
	}
	return len(d.keyColumns) == len(d.Schema.PrimaryKey) &&
		!slices.ContainsFunc(d.keyColumns, func(name string) bool { return !slices.Contains(d.Schema.PrimaryKey, name) })
}
