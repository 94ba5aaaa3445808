package sqlserver

import (
	"context"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

const seesAllQuery = `SELECT HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION')`

// Each query gives the used table and column, then the user's schema, name and constraint.
const (
	foreignKeysQuery = `SELECT d.referenced_object_id, d.referenced_column_id, s.name, o.name, k.name
FROM sys.foreign_key_columns AS d
JOIN sys.objects AS k ON k.object_id = d.constraint_object_id
JOIN sys.objects AS o ON o.object_id = d.parent_object_id
JOIN sys.schemas AS s ON s.schema_id = o.schema_id
WHERE o.is_ms_shipped = 0`
	// This finds every view, but gives columns only for those with SCHEMABINDING.
	viewsQuery = `SELECT d.referenced_id, d.referenced_minor_id, s.name, o.name, NULL
FROM sys.sql_expression_dependencies AS d
JOIN sys.objects AS o ON o.object_id = d.referencing_id
JOIN sys.schemas AS s ON s.schema_id = o.schema_id
WHERE d.referencing_class = 1 AND d.referenced_class = 1 AND o.type = 'V'`
	// This gives the columns for the others, until their table is rebuilt.
	viewColumnsQuery = `SELECT d.referenced_major_id, d.referenced_minor_id, s.name, o.name, NULL
FROM sys.sql_dependencies AS d
JOIN sys.objects AS o ON o.object_id = d.object_id
JOIN sys.schemas AS s ON s.schema_id = o.schema_id
WHERE d.class = 0 AND o.type = 'V'`
)

const viewsOnViewsQuery = `SELECT bs.name, b.name, s.name, o.name
FROM sys.sql_expression_dependencies AS d
JOIN sys.objects AS b ON b.object_id = d.referenced_id
JOIN sys.schemas AS bs ON bs.schema_id = b.schema_id
JOIN sys.objects AS o ON o.object_id = d.referencing_id
JOIN sys.schemas AS s ON s.schema_id = o.schema_id
WHERE d.referencing_class = 1 AND d.referenced_class = 1 AND d.referenced_minor_id = 0 AND b.type = 'V' AND o.type = 'V'`

type dependent struct {
	kind             checks.DependentKind
	name, constraint string
}

// uses maps a table's id to its dependents, and each of those to the ids of the columns it uses.
type uses map[int64]map[dependent][]int

// addDependents leaves the dependents unknown where rights or locks hide any.
func (r *reader) addDependents(ctx context.Context, objects []object, tables []source.Table) error {
	found, err := r.readUses(ctx, objects)
	above := source.ViewsOn{}
	if len(found) > 0 {
		err = r.session.Query(ctx, viewsOnViewsQuery, 4, func(row source.Row) {
			above[r.dependentName(row)] = append(above[r.dependentName(row)], r.dependentName(row[2:]))
		})
	}
	if isBlocked(err) || hasNumber(err, selectDenied) {
		return nil
	}
	if err != nil || found == nil {
		return err
	}
	for i := range tables {
		schema := &tables[i].Schema
		schema.Collected |= checks.Dependents
		schema.Dependents = above.Follow(dependentsOf(schema, found[schema.ObjectID]))
	}
	return nil
}

// dependentName names the table that a row starts with.
func (r *reader) dependentName(row source.Row) string {
	return checks.TableName{Schema: string(row[0]), Name: string(row[1])}.Relative(r.server.DefaultSchema).String()
}

func (r *reader) readUses(ctx context.Context, objects []object) (uses, error) {
	var seesAll bool
	if err := r.session.Query(ctx, seesAllQuery, 1, func(row source.Row) { seesAll = isTrue(row[0]) }); err != nil || !seesAll {
		return nil, err
	}
	found := uses{}
	read := func(kind checks.DependentKind, query, usedTable string) error {
		return r.session.Query(ctx, query+among(usedTable, objects), 5, func(row source.Row) {
			table := int64(source.Number(row[0]))
			user := dependent{kind, r.dependentName(row[2:]), string(row[4])}
			if found[table] == nil {
				found[table] = map[dependent][]int{}
			}
			found[table][user] = append(found[table][user], source.Number(row[1]))
		})
	}
	if err := read(checks.DependentView, viewsQuery, "d.referenced_id"); err != nil {
		return nil, err
	}
	if err := read(checks.DependentForeignKey, foreignKeysQuery, "d.referenced_object_id"); err != nil {
		return nil, err
	}
	// sys.sql_dependencies is deprecated, and not documented for every Azure service.
	if err := read(checks.DependentView, viewColumnsQuery, "d.referenced_major_id"); err != nil && !hasNumber(err, invalidObject, selectDenied) {
		return nil, err
	}
	return found, nil
}

func dependentsOf(schema *checks.Schema, used map[dependent][]int) (dependents []checks.Dependent) {
	for user, ids := range used {
		var columns []string
		for _, column := range schema.Columns {
			if slices.Contains(ids, column.ID) {
				columns = append(columns, column.Name)
			}
		}
		dependents = append(dependents, checks.Dependent{
			Kind: user.kind, Name: user.name, Constraint: user.constraint, Columns: columns, ColumnsUnknown: columns == nil,
		})
	}
	return dependents
}
