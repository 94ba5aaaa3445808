package sqlite

import (
	"cmp"
	"context"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/source"
)

const (
	wantedObjects = ` FROM json_each(?) AS wanted CROSS JOIN sqlite_schema AS s ON s.rowid = wanted.value `

	definitionsQuery = `SELECT s.rowid, s.sql` + wantedObjects

	// sqlite_schema has no index by name, so the indexes' SQL is read apart.
	indexesQuery    = `SELECT name, sql FROM sqlite_schema WHERE type = 'index' AND sql LIKE 'CREATE UNIQUE%'`
	uniqueKeysQuery = `SELECT s.rowid, i.name, i.origin, i.partial, c.seqno, c.cid, c.name, c.coll` + wantedObjects + `
CROSS JOIN pragma_index_list(s.name, 'main') AS i CROSS JOIN pragma_index_xinfo(i.name, 'main') AS c WHERE i."unique" AND c.key`

	// A key that names no columns of its parent means the primary key. Asking a broken view for that would fail the query.
	ownForeignKeysQuery = `SELECT s.rowid, k.seq, k."table", k."from", k.on_delete, k.on_update, coalesce(k."to", CASE
	WHEN k."table" COLLATE NOCASE IN (SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0)
	THEN (SELECT name FROM pragma_table_info(k."table", 'main') WHERE pk = k.seq + 1) END)` + wantedObjects + `
CROSS JOIN pragma_foreign_key_list(s.name, 'main') AS k ORDER BY s.rowid, k.id, k.seq`
)

var collectedAttributes = []checks.AttributeName{
	checks.AttributeCollation, checks.AttributeGeneration, checks.AttributeGenerationStorage, checks.AttributeIdentity,
	checks.AttributeVisibility, checks.AttributeOptions,
}

// draft is a table whose columns have been read.
type draft struct {
	*checks.Schema
	definition
	// keyIsIndexed is false for an INTEGER PRIMARY KEY, which is the row's own number.
	keyIsIndexed bool
	unknown      checks.Attributes
}

// addFacts reads column attributes, constraints and the queries of views, with four queries for all.
func (r *reader) addFacts(ctx context.Context, byRowID map[string]*checks.Schema) error {
	drafts, rowIDs := make(map[string]*draft, len(byRowID)), jsonList(byRowID)
	err := r.session.Query(ctx, definitionsQuery, 2, func(row source.Row) {
		d, sql := &draft{Schema: byRowID[string(row[0])]}, string(row[1])
		if drafts[string(row[0])] = d; d.Kind == checks.View {
			d.Query = queryOf(sql)
			d.Collected |= checks.ViewQuery
			return
		}
		_, hasGenerated := lists.Find(d.Columns, func(c checks.Column) bool { return c.Attribute(checks.AttributeGenerationStorage) != "" })
		d.definition = parseTable(sql, hasGenerated)
	}, rowIDs)
	if err != nil {
		return err
	}
	if err := r.readUniqueKeys(ctx, drafts, rowIDs); err != nil {
		return err
	}
	if err := r.readOwnForeignKeys(ctx, drafts, rowIDs); err != nil {
		return err
	}
	for _, d := range drafts {
		d.finish()
	}
	return nil
}

func (r *reader) readUniqueKeys(ctx context.Context, drafts map[string]*draft, rowIDs string) error {
	indexes := map[string]string{}
	if err := r.session.Query(ctx, indexesQuery, 2, func(row source.Row) { indexes[string(row[0])] = string(row[1]) }); err != nil {
		return err
	}
	var names []string
	return r.session.Query(ctx, uniqueKeysQuery, 8, func(row source.Row) {
		d, place, name, collation := drafts[string(row[0])], source.Number(row[4]), string(row[6]), fold(string(row[7]))
		if string(row[2]) == "pk" {
			d.keyIsIndexed = true
			return
		}
		if place == 0 {
			d.Constraints, names = append(d.Constraints, checks.Constraint{Kind: checks.UniqueConstraint}), nil
		}
		key, isExpression := &d.Constraints[len(d.Constraints)-1], source.Number(row[5]) < 0
		var parts []string
		if isExpression || string(row[3]) == "1" {
			parts, key.Condition = parseIndex(indexes[string(row[1])])
		}
		switch {
		case isExpression && place >= len(parts):
			d.unknown |= checks.UniqueKeys
		case isExpression:
			key.Expressions = append(key.Expressions, parts[place])
		case collation != cmp.Or(d.collations[fold(name)], "binary"):
			key.Expressions = append(key.Expressions, `"`+strings.ReplaceAll(name, `"`, `""`)+`" collate `+collation)
		default:
			key.Columns = append(key.Columns, name)
		}
		if names = append(names, name); string(row[2]) == "u" {
			key.Options = d.optionsOf(clauseOn("unique", names...))
		}
	}, rowIDs)
}

func (d *draft) optionsOf(c clause) []string {
	if d.options[c] == "" {
		return nil
	}
	return []string{d.options[c]}
}

func (r *reader) readOwnForeignKeys(ctx context.Context, drafts map[string]*draft, rowIDs string) error {
	return r.session.Query(ctx, ownForeignKeysQuery, 7, func(row source.Row) {
		d := drafts[string(row[0])]
		if string(row[1]) == "0" {
			d.Constraints = append(d.Constraints, checks.Constraint{Kind: checks.ForeignKeyConstraint, References: dependentName(string(row[2]))})
		}
		key := &d.Constraints[len(d.Constraints)-1]
		key.Columns, key.ReferencedColumns = append(key.Columns, string(row[3])), append(key.ReferencedColumns, string(row[6]))
		key.Options = append(source.Actions(string(row[4]), string(row[5])), d.optionsOf(clauseOn("foreign", key.Columns...))...)
		if row[6] == nil {
			d.unknown |= checks.ForeignKeys
		}
	}, rowIDs)
}

func (d *draft) finish() {
	d.Collected |= checks.TableKinds | checks.UniqueKeys | checks.ForeignKeys | checks.CheckConstraints
	if d.Kind == checks.View {
		return
	}
	d.Subkind, d.CollectedAttributes = d.subkind, collectedAttributes
	for _, condition := range d.checks {
		d.Constraints = append(d.Constraints, checks.Constraint{Kind: checks.CheckConstraint, Condition: condition})
	}
	source.ForgetConstraints(d.Schema, d.unknown)
	checks.SortConstraints(d.Constraints)
	for i := range d.Columns {
		d.describe(&d.Columns[i])
	}
}

func (d *draft) describe(column *checks.Column) {
	name := fold(column.Name)
	if collation := d.collations[name]; collation != "binary" {
		column.SetAttribute(checks.AttributeCollation, collation)
	}
	column.SetAttribute(checks.AttributeGeneration, d.generations[name])
	var options []string
	if option := d.options[clauseOn("null", name)]; option != "" {
		options = append(options, "not null "+option)
	}
	if len(d.PrimaryKey) > 0 && d.PrimaryKey[0] == column.Name {
		if option := d.options[clauseOn("primary", d.PrimaryKey...)]; option != "" {
			options = append(options, "primary key "+option)
		}
		if d.autoincrement {
			column.SetAttribute(checks.AttributeIdentity, "autoincrement")
		} else if !d.keyIsIndexed && !strings.HasPrefix(d.subkind, "virtual") {
			column.SetAttribute(checks.AttributeIdentity, "rowid")
		}
	}
	column.SetAttribute(checks.AttributeOptions, strings.Join(options, ", "))
}
