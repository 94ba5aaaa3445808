package postgres

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

const (
	schemasQuery = `SELECT oid, nspname FROM pg_namespace`

	relationsQuery = `SELECT c.oid, n.nspname, c.relname, c.relkind, c.relispartition, c.relnatts,
  CASE WHEN c.relkind = 'v' THEN (SELECT string_agg(regexp_replace(o, '=(true|on|yes|1)$', '', 'i'), ', ' ORDER BY o COLLATE "C")
    FROM unnest(c.reloptions) o WHERE o !~* '=(false|off|no|0)$')
  WHEN c.relpersistence = 'u' OR c.relam NOT IN (0, 2) THEN concat_ws(', ', CASE WHEN c.relpersistence = 'u' THEN 'unlogged' END,
    (SELECT 'using ' || amname FROM pg_am WHERE oid = c.relam AND amname <> 'heap')) END
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND `

	inSchemas = `c.relnamespace = ANY ($1::oid[])`
	withNames = `(n.nspname, c.relname) IN (SELECT * FROM unnest($1::name[], $2::name[]))`
)

// maxWidth is the most columns that the server allows.
const maxWidth = 1600

type namespace struct {
	oid  int
	name string
}

type relation struct {
	oid       int
	name      checks.TableName
	kind      checks.TableKind
	subkind   string
	partition bool
	// width counts dropped columns too.
	width int
}

func (r *reader) schemas(ctx context.Context) (schemas []namespace, err error) {
	err = r.query(ctx, schemasQuery, 2, func(row row) { schemas = append(schemas, namespace{source.Number(row[0]), string(row[1])}) })
	return schemas, err
}

func (r *reader) isSystem(schema string) bool {
	// PostgreSQL reserves the prefix for itself.
	return strings.HasPrefix(schema, "pg_") || schema == "information_schema" || schema == logSchema || r.hologres && isHologresSchema(schema)
}

// matching finds the relations that selectors want. Names are compared here
// and not in SQL, where letter case depends on the database's locale.
func (r *reader) matching(ctx context.Context, selectors []checks.Selector) ([]relation, error) {
	if names, ok := source.ExactNames(selectors); ok {
		if found, err := r.named(ctx, names); err != nil || len(found) == len(names) {
			return found, err
		}
	}
	schemas, err := r.schemas(ctx)
	if err != nil {
		return nil, err
	}
	matcher := source.NewMatcher(selectors)
	var oids []int
	for _, schema := range schemas {
		if matcher.MatchesSchema(schema.name) {
			oids = append(oids, schema.oid)
		}
	}
	return r.relations(ctx, inSchemas, func(found relation) bool {
		if found.partition || r.isSystem(found.name.Schema) {
			return matcher.Names(found.name)
		}
		return matcher.Matches(found.name)
	}, numberArray(oids))
}

// named looks names up by index, so its cost does not depend on the other tables.
func (r *reader) named(ctx context.Context, tables []checks.TableName) ([]relation, error) {
	var schemas, names []string
	wanted := map[checks.TableName]bool{}
	for _, table := range tables {
		schemas, names, wanted[table] = append(schemas, table.Schema), append(names, table.Name), true
	}
	// The server cuts a name at 63 bytes, and would find another table.
	keep := func(found relation) bool { return wanted[found.name] }
	if slices.ContainsFunc(tables, func(table checks.TableName) bool { return !r.canSend(table.Schema + "." + table.Name) }) {
		return r.relations(ctx, "true", keep)
	}
	return r.relations(ctx, withNames, keep, textArray(schemas), textArray(names))
}

func (r *reader) relations(ctx context.Context, condition string, keep func(relation) bool, args ...[]byte) (relations []relation, err error) {
	schemas := source.Interner{}
	err = r.query(ctx, relationsQuery+condition, 7, func(row row) {
		found := relation{
			oid: source.Number(row[0]), name: checks.TableName{Schema: schemas.Text(row[1]), Name: string(row[2])},
			kind: tableKind(row[3]), subkind: schemas.Text(row[6]),
			partition: isTrue(row[4]), width: min(max(source.Number(row[5]), 0), maxWidth),
		}
		if keep(found) {
			relations = append(relations, found)
		}
	}, args...)
	// In this order, a batch's rows lie together in the catalog's indexes.
	slices.SortFunc(relations, func(a, b relation) int { return cmp.Compare(a.oid, b.oid) })
	return relations, err
}

func tableKind(relkind []byte) checks.TableKind {
	switch string(relkind) {
	case "v":
		return checks.View
	case "m":
		return checks.MaterializedView
	case "f":
		return checks.ForeignTable
	}
	return checks.BaseTable
}
