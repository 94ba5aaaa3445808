package postgres

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

const keysQuery = `SELECT k.conrelid, true, array_to_string(k.conkey, ' '), NULL, NULL
FROM unnest($1::oid[]) AS t(oid) JOIN pg_constraint k ON k.conrelid = t.oid WHERE k.contype = 'p'
UNION ALL
SELECT p.partrelid, false, p.partattrs::text, p.partexprs::text,
  CASE p.partstrat WHEN 'r' THEN 'range' WHEN 'l' THEN 'list' ELSE 'hash' END FROM pg_partitioned_table p`

// columnNames turns attnums with spaces between them into names.
func (d *draft) columnNames(attnums string) (names []string) {
	for attnum := range strings.FieldsSeq(attnums) {
		if column := d.column(source.Number([]byte(attnum))); column != nil {
			names = append(names, column.Name)
		}
	}
	return names
}

// link is a key or a dependent of a table, before its columns have names.
type link struct {
	attnums string
	// dependent is nil for a key.
	dependent *checks.Dependent
	primary   bool
	// expressions and strategy are those of a partition key.
	expressions, strategy string
}

// links are by table. They are read once for all batches, as they are small and their catalogs lack the indexes.
type links struct {
	byTable map[int][]link
	// constraints is nil if they cannot be read.
	constraints map[int][]rawConstraint
	viewsOn     source.ViewsOn
}

func (l *links) add(oid []byte, found link) {
	l.byTable[source.Number(oid)] = append(l.byTable[source.Number(oid)], found)
}

func (r *reader) readLinks(ctx context.Context, relations []relation) (*links, error) {
	all, oids, texts := &links{byTable: make(map[int][]link, len(relations))}, oidArray(relations), source.Interner{}
	err := r.query(ctx, keysQuery, 5, func(row row) {
		all.add(row[0], link{attnums: texts.Text(row[2]), primary: isTrue(row[1]), expressions: texts.Text(row[3]), strategy: texts.Text(row[4])})
	}, oids)
	if err == nil {
		all.constraints, err = r.readConstraints(ctx, oids)
	}
	if err != nil || r.hologres {
		return all, err
	}
	return all, r.readDependents(ctx, relations, oids, all)
}

func (d *draft) addLinks(links []link, viewsOn source.ViewsOn) {
	for _, l := range links {
		switch {
		case l.dependent != nil:
			l.dependent.Columns = slices.Compact(d.columnNames(l.attnums))
			d.Schema.Dependents = append(d.Schema.Dependents, *l.dependent)
		case l.primary:
			d.Schema.PrimaryKey = d.columnNames(l.attnums)
		default:
			d.Schema.PartitionKey, d.Schema.Subkind = d.partitionKey(l), "partitioned by "+l.strategy
		}
	}
	source.SortDependents(d.Schema.Dependents)
	d.Schema.Dependents = viewsOn.Follow(d.Schema.Dependents)
}

func (d *draft) partitionKey(l link) (key []string) {
	for attnum := range strings.FieldsSeq(l.attnums) {
		if names := d.columnNames(attnum); names != nil {
			key = append(key, names...)
		} else {
			key = append(key, d.expressionKey(l.expressions))
		}
	}
	return key
}

var usedColumn = regexp.MustCompile(`:varattno (\d+)`)

// expressionKey names only an expression's columns: printing the expression
// itself would wait for a lock on the table.
func (d *draft) expressionKey(tree string) string {
	var names []string
	for _, match := range usedColumn.FindAllStringSubmatch(tree, -1) {
		names = append(names, d.columnNames(match[1])...)
	}
	slices.Sort(names)
	return "expression(" + strings.Join(slices.Compact(names), ", ") + ")"
}
