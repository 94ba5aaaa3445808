package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

// The server prints SQL that names columns only with a share lock on their table, as SELECT takes.
// So printQuery passes over the tables that are locked against that or are about to be, and the views on them.
//
// It prints the snapshot's expressions with the latest names. A table whose columns
// were renamed or dropped since the snapshot does not get its last row, which vouches for the others.
const (
	printQuery = `WITH locked AS (SELECT relation FROM pg_locks WHERE mode = 'AccessExclusiveLock' AND locktype = 'relation'
  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())),
free AS (SELECT t.oid FROM unnest($1::oid[]) AS t(oid) WHERE t.oid NOT IN (TABLE locked) AND (NOT EXISTS (TABLE locked) OR NOT EXISTS (
  SELECT FROM pg_rewrite w JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = w.oid
  WHERE w.ev_class = t.oid AND d.refclassid = 'pg_class'::regclass AND d.refobjid IN (TABLE locked))) OFFSET 0)
SELECT t.oid, p.* FROM free t, LATERAL (
  SELECT 'query', 0::oid, 0, pg_get_viewdef(t.oid, true) FROM pg_rewrite WHERE ev_class = t.oid AND rulename = '_RETURN'
  UNION ALL SELECT 'condition', oid, 0, pg_get_expr(conbin, conrelid, true) FROM pg_constraint WHERE conrelid = t.oid AND contype = 'c'
  UNION ALL SELECT CASE WHEN place = 0 THEN 'condition' ELSE 'index' END, indexrelid, place,
      CASE WHEN place = 0 THEN pg_get_expr(indpred, indrelid, true) ELSE pg_get_indexdef(indexrelid, place, true) END
    FROM pg_index, generate_series(0, indnatts) place WHERE indrelid = t.oid AND indisvalid AND (indisunique OR indisexclusion)
      AND CASE WHEN place = 0 THEN indpred IS NOT NULL ELSE indkey[place - 1] = 0 END
  UNION ALL SELECT 'generation', 0, adnum, pg_get_expr(adbin, adrelid, true) FROM pg_attrdef WHERE adrelid = t.oid AND %s
  UNION ALL SELECT 'whole', 0, 0, '' WHERE NOT EXISTS (
    SELECT FROM pg_attribute WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped AND CASE WHEN xmax::text <> '0' THEN
      (pg_identify_object_as_address('pg_class'::regclass, attrelid, attnum)).object_names[3] IS DISTINCT FROM attname::text END OFFSET 0)) p`
	isGeneration = `(SELECT attgenerated <> '' FROM pg_attribute WHERE attrelid = adrelid AND attnum = adnum)`
)

// printedPart says which SQL of a table a text is: that of a constraint or an index, and of a column or a part of the index.
type printedPart struct {
	kind       partKind
	oid, place int
}

type partKind string

const (
	queryPart      partKind = "query"
	conditionPart  partKind = "condition"
	indexPart      partKind = "index"
	generationPart partKind = "generation"
	wholePart      partKind = "whole"
)

const (
	// A view's locks last until its query ends, and the server has room for only so many.
	viewsPerPrinting = 100
	// printTries is for a lock that is asked for between the look at pg_locks and the printing.
	printTries = 3
)

// readSQL prints the queries, checks and other expressions of the tables that have any.
func (d *description) readSQL(ctx context.Context) error {
	var tables, views []int
	for oid, table := range d.drafts {
		switch {
		case table.isView():
			views = append(views, oid)
		case table.needsPrinting || slices.ContainsFunc(table.constraints, func(k rawConstraint) bool { return k.needsPrinting() }):
			tables = append(tables, oid)
		}
	}
	slices.Sort(tables)
	slices.Sort(views)
	for _, oids := range append(slices.Collect(slices.Chunk(views, viewsPerPrinting)), tables) {
		if err := d.print(ctx, oids); err != nil {
			return err
		}
	}
	return nil
}

func (d *description) print(ctx context.Context, oids []int) error {
	for try := 0; try < printTries && len(oids) > 0; try++ {
		texts := map[int]map[printedPart]string{}
		lost := map[int]bool{}
		err := d.optionally(ctx, func() error {
			return d.query(ctx, fmt.Sprintf(printQuery, d.since(12, isGeneration, "false")), 5, func(row row) {
				oid := source.Number(row[0])
				if texts[oid] == nil {
					texts[oid] = map[printedPart]string{}
				}
				texts[oid][printedPart{partKind(d.texts.Text(row[1])), source.Number(row[2]), source.Number(row[3])}] = d.texts.Text(row[4])
				// This is how something prints that was dropped after the snapshot began.
				lost[oid] = lost[oid] || row[4] == nil || strings.Contains(d.texts.Text(row[4]), "::???")
			}, numberArray(oids))
		})
		if err != nil && !errors.Is(err, errUnread) {
			return err
		}
		if isConcurrentDDL(err) {
			return errConcurrentDDL
		}
		if err == nil {
			for oid, printed := range texts {
				if _, whole := printed[printedPart{kind: wholePart}]; whole && !lost[oid] && d.drafts[oid] != nil {
					d.drafts[oid].printed = printed
				}
			}
		}
		if serverError(err).Code != lockNotAvailable {
			break
		}
	}
	return nil
}

func (d *draft) isView() bool {
	return d.Schema.Kind == checks.View || d.Schema.Kind == checks.MaterializedView
}

// addSQL puts the query and the generated columns' expressions in their places, or marks them as unknown.
func (d *draft) addSQL(major int) {
	schema := &d.Schema
	if d.isView() {
		query := d.printed[printedPart{kind: queryPart}]
		if schema.Query = strings.TrimSuffix(strings.TrimSpace(query), ";"); query == "" {
			schema.Collected &^= checks.ViewQuery
		}
	}
	if d.needsPrinting && d.printed == nil && schema.CollectedAttributes != nil {
		schema.CollectedAttributes = plainAttributes
	}
	for part, text := range d.printed {
		if column := d.column(part.place); part.kind == generationPart && column != nil {
			column.SetAttribute(checks.AttributeGeneration, text)
		}
	}
	if d.printed != nil || slices.ContainsFunc(schema.Constraints, func(k checks.Constraint) bool { return k.Condition != "" }) {
		schema.PrintedBy = strconv.Itoa(major)
	}
}
