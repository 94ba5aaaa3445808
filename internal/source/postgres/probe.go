package postgres

import (
	"context"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/source"
)

// Probe can trust the catalog, which shows every table to every role.
func (r *reader) Probe(ctx context.Context, tables []checks.TableName) ([]error, error) {
	var schemas []namespace
	var relations []relation
	err := r.inSnapshot(ctx, func() (err error) {
		schemas, err = r.schemas(ctx)
		if err == nil {
			relations, err = r.named(ctx, tables)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	exists := map[checks.TableName]bool{}
	for _, schema := range schemas {
		exists[checks.TableName{Schema: schema.name}] = true
	}
	for _, relation := range relations {
		exists[relation.name] = true
	}
	answers := make([]error, len(tables))
	for i, table := range tables {
		if !exists[checks.TableName{Schema: table.Schema}] {
			answers[i] = source.SchemaDropped(source.MissingSchema("schema", table.Schema))
		} else if !exists[table] {
			answers[i] = source.ErrDropped
		}
	}
	return answers, nil
}

func (r *reader) Schemas(ctx context.Context) (names []string, err error) {
	err = r.inSnapshot(ctx, func() error {
		schemas, err := r.schemas(ctx)
		names = slices.DeleteFunc(lists.Map(schemas, func(schema namespace) string { return schema.name }), r.isSystem)
		return err
	})
	return names, err
}

func (r *reader) NamesOf(ctx context.Context, objectIDs []int64) (map[int64]checks.TableName, error) {
	names := map[int64]checks.TableName{}
	if r.hologres {
		return names, nil
	}
	oids := numberArray(lists.Map(objectIDs, func(id int64) int { return int(id) }))
	return names, r.inSnapshot(ctx, func() error {
		relations, err := r.relations(ctx, "c.oid = ANY ($1::oid[])", func(relation) bool { return true }, oids)
		for _, relation := range relations {
			names[int64(relation.oid)] = relation.name
		}
		return err
	})
}

func (r *reader) Partitions(ctx context.Context) (names []checks.TableName, err error) {
	err = r.inSnapshot(ctx, func() error {
		relations, err := r.relations(ctx, "c.oid IN (SELECT inhrelid FROM pg_catalog.pg_inherits)", func(found relation) bool {
			return found.partition && !r.isSystem(found.name.Schema)
		})
		names = lists.Map(relations, func(found relation) checks.TableName { return found.name })
		return err
	})
	return names, err
}
