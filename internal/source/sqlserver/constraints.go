package sqlserver

import (
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

// Each row starts with the ids of a table and of one of its constraints, and whether that is disabled.
// is_not_trusted is left out, as a bulk load sets it without any DDL.
const (
	uniqueKeysQuery = `SELECT i.object_id, i.index_id, i.is_disabled, ic.column_id, ic.key_ordinal, i.has_filter, i.filter_definition, i.ignore_dup_key
FROM sys.indexes AS i
JOIN sys.index_columns AS ic ON ic.object_id = i.object_id AND ic.index_id = i.index_id
WHERE i.is_unique = 1 AND i.is_primary_key = 0 AND i.is_hypothetical = 0 AND ic.key_ordinal > 0`

	// The joins to the other table are outer, since the account may not see it.
	ownForeignKeysQuery = `SELECT k.parent_object_id, k.object_id, k.is_disabled, d.parent_column_id, d.constraint_column_id, s.name, o.name, c.name,
	k.delete_referential_action_desc, k.update_referential_action_desc
FROM sys.foreign_keys AS k
JOIN sys.foreign_key_columns AS d ON d.constraint_object_id = k.object_id
LEFT JOIN sys.objects AS o ON o.object_id = d.referenced_object_id
LEFT JOIN sys.schemas AS s ON s.schema_id = o.schema_id
LEFT JOIN sys.columns AS c ON c.object_id = d.referenced_object_id AND c.column_id = d.referenced_column_id
WHERE k.is_ms_shipped = 0`

	checksQuery = `SELECT k.parent_object_id, k.object_id, k.is_disabled, k.definition FROM sys.check_constraints AS k WHERE k.is_ms_shipped = 0`
)

type constraintID struct {
	kind checks.ConstraintKind
	id   int
}

// draftConstraint is a constraint whose rows are still arriving.
type draftConstraint struct {
	checks.Constraint
	// places maps a column's id to its place.
	places map[int]int
	target checks.TableName
}

func (d *draft) constraint(kind checks.ConstraintKind, row source.Row) *draftConstraint {
	if d.keys == nil {
		d.keys = map[constraintID]*draftConstraint{}
	}
	id := constraintID{kind, source.Number(row[1])}
	if d.keys[id] == nil {
		d.keys[id] = &draftConstraint{Constraint: checks.Constraint{Kind: kind, Unenforced: isTrue(row[2])}, places: map[int]int{}}
	}
	return d.keys[id]
}

func (d *draft) addUniqueKey(row source.Row) {
	key := d.constraint(checks.UniqueConstraint, row)
	key.places[source.Number(row[3])], key.Condition = source.Number(row[4]), string(row[6])
	if isTrue(row[7]) {
		key.Options = []string{"ignore_dup_key"}
	}
	if isTrue(row[5]) && key.Condition == "" {
		d.unknown |= checks.UniqueKeys
	}
}

func (d *draft) addForeignKey(row source.Row) {
	key, place := d.constraint(checks.ForeignKeyConstraint, row), source.Number(row[4])
	key.places[source.Number(row[3])], key.target = place, checks.TableName{Schema: string(row[5]), Name: string(row[6])}
	key.ReferencedColumns = source.PlaceInKey(key.ReferencedColumns, place, string(row[7]))
	key.Options = source.Actions(strings.ReplaceAll(string(row[8]), "_", " "), strings.ReplaceAll(string(row[9]), "_", " "))
	if len(row[6]) == 0 || len(row[7]) == 0 {
		d.unknown |= checks.ForeignKeys
	}
}

func (d *draft) addCheck(row source.Row) {
	if d.constraint(checks.CheckConstraint, row).Condition = string(row[3]); len(row[3]) == 0 {
		d.unknown |= checks.CheckConstraints
	}
}

func (d *draft) constraints(table checks.TableName) (all []checks.Constraint) {
	for _, key := range d.keys {
		if key.Kind == checks.ForeignKeyConstraint {
			key.References = key.target.Relative(table.Schema).String()
		}
		// A graph table has a unique index on a column that is left out as the server's own.
		if key.Columns = d.names(key.places); len(key.Columns) == len(key.places) {
			all = append(all, key.Constraint)
		}
	}
	checks.SortConstraints(all)
	return all
}
