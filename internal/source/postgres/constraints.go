package postgres

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

// An index that is not valid is still being built, or failed to be. A foreign key
// to a partitioned table has a copy for each partition, whose parent is on the same table.
const (
	indexesQuery = `SELECT i.indrelid, i.indexrelid, array_to_string((i.indkey::int2[])[0:%s - 1], ' '), i.indpred IS NOT NULL,
  i.indisunique AND NOT i.indisprimary, %s, NOT i.indimmediate,
  CASE WHEN NOT i.indimmediate THEN (SELECT bool_or(condeferred) FROM pg_constraint WHERE conrelid = i.indrelid AND conindid = i.indexrelid AND contype <> 'f') END,
  CASE WHEN i.indisexclusion THEN (SELECT string_agg(o.oprname, ' ' ORDER BY e.place)
    FROM pg_constraint k, unnest(k.conexclop) WITH ORDINALITY e(oid, place), pg_operator o
    WHERE k.conrelid = i.indrelid AND k.conindid = i.indexrelid AND o.oid = e.oid) END
FROM unnest($1::oid[]) AS t(oid) JOIN pg_index i ON i.indrelid = t.oid
WHERE i.indisvalid AND (i.indisunique AND NOT i.indisprimary OR i.indisexclusion)`

	constraintsQuery = `SELECT k.conrelid, k.oid, k.contype, array_to_string(k.conkey, ' '), NOT k.convalidated, %s,
  k.condeferrable, k.condeferred, k.confmatchtype, k.confupdtype, k.confdeltype, %s,
  CASE WHEN k.contype = 'f' THEN (SELECT to_json(ARRAY[n.nspname, c.relname] || ARRAY(
    SELECT (SELECT attname FROM pg_attribute WHERE attrelid = c.oid AND attnum = e.attnum) FROM unnest(k.confkey) WITH ORDINALITY e(attnum, place) ORDER BY place))
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = k.confrelid) END
FROM unnest($1::oid[]) AS t(oid) JOIN pg_constraint k ON k.conrelid = t.oid
WHERE k.contype IN ('c', 'f') AND %s`
	notACopy = `(k.conparentid = 0 OR (SELECT conrelid FROM pg_constraint WHERE oid = k.conparentid) <> k.conrelid)`
)

const allConstraints = checks.UniqueKeys | checks.ForeignKeys | checks.CheckConstraints

// rawConstraint is a constraint before its columns have names and its SQL is printed.
type rawConstraint struct {
	checks.Constraint
	// oid is that of the index, if there is one.
	oid int
	// attnums has 0 for each part of an index that is an expression.
	attnums string
	// operators are those of an exclusion, one for each part.
	operators []string
	// setColumns are the attnums of ON DELETE SET NULL (a).
	setColumns   string
	hasCondition bool
	// target is a foreign key's table.
	target checks.TableName
}

func (k *rawConstraint) needsPrinting() bool {
	return k.hasCondition || slices.Contains(strings.Fields(k.attnums), "0")
}

// readConstraints gives nil if they cannot be read.
func (r *reader) readConstraints(ctx context.Context, oids []byte) (map[int][]rawConstraint, error) {
	all, texts := map[int][]rawConstraint{}, source.Interner{}
	indexes := fmt.Sprintf(indexesQuery, r.since(11, "i.indnkeyatts", "i.indnatts"), r.since(15, "i.indnullsnotdistinct", "false"))
	others := fmt.Sprintf(constraintsQuery, r.since(18, "NOT k.conenforced", "false"),
		r.since(15, "array_to_string(k.confdelsetcols, ' ')", "NULL"), r.since(11, notACopy, "true"))
	err := r.optionally(ctx, func() error {
		err := r.query(ctx, indexes, 9, func(row row) {
			oid := source.Number(row[0])
			all[oid] = append(all[oid], indexConstraints(row, texts)...)
		}, oids)
		if err != nil {
			return err
		}
		return r.query(ctx, others, 13, func(row row) {
			oid := source.Number(row[0])
			all[oid] = append(all[oid], otherConstraint(row, texts))
		}, oids)
	})
	if errors.Is(err, errUnread) {
		return nil, nil
	}
	return all, err
}

// indexConstraints gives two for a key WITHOUT OVERLAPS, which is both unique and an exclusion.
func indexConstraints(row row, texts source.Interner) (list []rawConstraint) {
	k := rawConstraint{oid: source.Number(row[1]), attnums: texts.Text(row[2]), hasCondition: isTrue(row[3])}
	if isTrue(row[5]) {
		k.Options = []string{"nulls not distinct"}
	}
	k.Options = append(k.Options, deferral(row[6], row[7])...)
	if isTrue(row[4]) {
		k.Kind = checks.UniqueConstraint
		list = append(list, k)
	}
	if row[8] != nil {
		k.Kind, k.operators = checks.ExclusionConstraint, strings.Fields(string(row[8]))
		list = append(list, k)
	}
	return list
}

func deferral(deferrable, deferred []byte) []string {
	switch {
	case isTrue(deferred):
		return []string{"deferrable initially deferred"}
	case isTrue(deferrable):
		return []string{"deferrable"}
	}
	return nil
}

var actions = map[string]string{"r": "restrict", "c": "cascade", "n": "set null", "d": "set default"}

func otherConstraint(row row, texts source.Interner) rawConstraint {
	k := rawConstraint{oid: source.Number(row[1])}
	k.Unvalidated, k.Unenforced = isTrue(row[4]) && !isTrue(row[5]), isTrue(row[5])
	if string(row[2]) == "c" {
		k.Kind, k.hasCondition = checks.CheckConstraint, true
		return k
	}
	k.Kind, k.attnums, k.setColumns = checks.ForeignKeyConstraint, texts.Text(row[3]), texts.Text(row[11])
	if string(row[8]) == "f" {
		k.Options = []string{"match full"}
	}
	k.Options = append(k.Options, deferral(row[6], row[7])...)
	for i, event := range []string{"on update ", "on delete "} {
		if action := actions[string(row[9+i])]; action != "" {
			k.Options = append(k.Options, event+action)
		}
	}
	var names []string
	if json.Unmarshal(row[12], &names) == nil && len(names) > 2 {
		k.target, k.ReferencedColumns = checks.TableName{Schema: names[0], Name: names[1]}, names[2:]
	}
	return k
}

// addConstraints leaves out every constraint of a kind of which one lacks its SQL, so that the kind is unknown.
func (d *draft) addConstraints() {
	schema := &d.Schema
	for i := range d.constraints {
		if k := &d.constraints[i]; d.printed != nil || !k.needsPrinting() {
			schema.Constraints = append(schema.Constraints, d.complete(k))
		} else {
			schema.Collected &^= collectedAs(k.Kind)
		}
	}
	schema.Constraints = slices.DeleteFunc(schema.Constraints, func(k checks.Constraint) bool { return !schema.Collected.Has(collectedAs(k.Kind)) })
	checks.SortConstraints(schema.Constraints)
	// REINDEX CONCURRENTLY has two of an index for a while.
	schema.Constraints = slices.CompactFunc(schema.Constraints, func(a, b checks.Constraint) bool { return a.String() == b.String() })
	if len(schema.Constraints) == 0 {
		schema.Constraints = nil
	}
}

func collectedAs(kind checks.ConstraintKind) checks.Attributes {
	switch kind {
	case checks.UniqueConstraint:
		return checks.UniqueKeys
	case checks.ForeignKeyConstraint:
		return checks.ForeignKeys
	default:
		return checks.CheckConstraints
	}
}

func (d *draft) complete(raw *rawConstraint) checks.Constraint {
	k := raw.Constraint
	k.Condition = d.printed[printedPart{conditionPart, raw.oid, 0}]
	for i, attnum := range strings.Fields(raw.attnums) {
		names, expression := d.columnNames(attnum), d.printed[printedPart{indexPart, raw.oid, i + 1}]
		switch {
		case i < len(raw.operators):
			if names != nil {
				expression = quoteField(names[0])
			}
			k.Expressions = append(k.Expressions, expression+" with "+raw.operators[i])
		case names != nil:
			k.Columns = append(k.Columns, names...)
		default:
			k.Expressions = append(k.Expressions, expression)
		}
	}
	if k.Kind == checks.ForeignKeyConstraint {
		k.References = raw.target.Relative(d.Name.Schema).String()
	}
	if raw.setColumns != "" {
		k.Options = append(slices.Clip(k.Options), "("+strings.Join(d.columnNames(raw.setColumns), ", ")+")")
	}
	return k
}
