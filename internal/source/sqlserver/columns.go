package sqlserver

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/source"
)

// columnsQuery takes the columns that only newer servers have. The joins to
// types are outer, since a CLR type has no base and an alias may be invisible.
// The base is joined by its user_type_id: sysname shares nvarchar's system id.
const columnsQuery = `SELECT c.object_id, c.column_id, c.name, c.is_nullable,
	ts.name, ut.name, bt.name, c.max_length, c.[precision], c.scale,
	c.xml_collection_id, c.is_xml_document, xs.name, xc.name,
	c.default_object_id, dc.definition, c.is_computed, cc.definition, CONVERT(nvarchar(max), ep.value), %s
FROM sys.objects AS o
JOIN sys.columns AS c ON c.object_id = o.object_id
LEFT JOIN sys.types AS ut ON ut.user_type_id = c.user_type_id
LEFT JOIN sys.schemas AS ts ON ts.schema_id = ut.schema_id
LEFT JOIN sys.types AS bt ON bt.user_type_id = c.system_type_id
LEFT JOIN sys.xml_schema_collections AS xc ON xc.xml_collection_id = c.xml_collection_id
LEFT JOIN sys.schemas AS xs ON xs.schema_id = xc.schema_id
LEFT JOIN sys.default_constraints AS dc ON dc.object_id = c.default_object_id
LEFT JOIN sys.computed_columns AS cc ON cc.object_id = c.object_id AND cc.column_id = c.column_id
LEFT JOIN sys.extended_properties AS ep ON ep.class = 1 AND ep.major_id = c.object_id
	AND ep.minor_id = c.column_id AND ep.name = N'MS_Description'
WHERE o.type IN ('U', 'V', 'ET') AND o.is_ms_shipped = 0`

// The places in a row of columnsQuery.
const (
	atObjectID = iota
	atColumnID
	atName
	atNullable
	atTypeSchema
	atTypeName
	atBaseType
	atLength
	atPrecision
	atScale
	atCollectionID
	atIsDocument
	atCollectionSchema
	atCollectionName
	atDefaultID
	atDefault
	atIsComputed
	atFormula
	atComment
	atGraphType
	atDimensions
	atVectorElement
	columnsWidth
)

// Index 0 is the heap and 1 the clustered index: the table itself.
const keysQuery = `SELECT i.object_id, ic.column_id, i.is_primary_key, ic.key_ordinal, i.index_id, ic.partition_ordinal
FROM sys.indexes AS i
JOIN sys.index_columns AS ic ON ic.object_id = i.object_id AND ic.index_id = i.index_id
WHERE (i.is_primary_key = 1 OR ic.partition_ordinal > 0)`

// draft is a table whose rows are still arriving.
type draft struct {
	columns []checks.Column
	// The keys map a column's id to its place.
	primaryKey, partitionKey map[int]int
	defaultsUnseen           bool
	typesUnseen              []string
	// attributes are by column id.
	attributes     map[int]checks.ColumnAttributes
	keys           map[constraintID]*draftConstraint
	subkind, query string
	unknown        checks.Attributes
}

func (r *reader) readColumns(ctx context.Context, objects []object, drafts map[int]*draft) error {
	var newer []string
	for _, name := range []string{"graph_type", "vector_dimensions", "vector_base_type_desc"} {
		if r.features[name] {
			newer = append(newer, "c."+name)
		} else {
			newer = append(newer, "NULL")
		}
	}
	texts := source.Interner{}
	return r.session.Query(ctx, fmt.Sprintf(columnsQuery, strings.Join(newer, ", "))+among("o.object_id", objects), columnsWidth, func(row source.Row) {
		if draft := drafts[source.Number(row[atObjectID])]; draft != nil {
			draft.add(row, texts)
		}
	})
}

func (d *draft) add(row source.Row, texts source.Interner) {
	column := checks.Column{
		ID: source.Number(row[atColumnID]), Name: texts.Text(row[atName]), NotNull: !isTrue(row[atNullable]), Comment: texts.Text(row[atComment]),
	}
	switch graphType := source.Number(row[atGraphType]); {
	case strings.HasPrefix(column.Name, "MSSQL_DroppedLedgerColumn_"):
		// A ledger table keeps a dropped column, under a new name.
		return
	case graphType == 2 || graphType == 5 || graphType == 8:
		// $node_id, $edge_id, $from_id and $to_id end in a suffix that each rebuild changes.
		if suffix := strings.LastIndex(column.Name, "_"); suffix > 0 {
			column.Name = column.Name[:suffix]
		}
	case graphType != 0:
		return
	case isTrue(row[atIsComputed]):
		column.Default = d.seen("AS ", row[atFormula], texts)
	case source.Number(row[atDefaultID]) != 0:
		column.Default = d.seen("", row[atDefault], texts)
	}
	spelled, definition, ok := spellType(row)
	if !ok {
		d.typesUnseen = append(d.typesUnseen, column.Name)
	}
	column.Type, column.Definition = texts.Text([]byte(spelled)), texts.Text([]byte(definition))
	d.columns = append(d.columns, column)
}

// seen notes an expression that is there but cannot be read: it is NULL without
// VIEW DEFINITION, and for a default bound with sp_bindefault.
func (d *draft) seen(prefix string, expression []byte, texts source.Interner) *string {
	if len(expression) == 0 {
		d.defaultsUnseen = true
		return nil
	}
	return texts.Pointer(append([]byte(prefix), expression...))
}

func (r *reader) readKeys(ctx context.Context, objects []object, drafts map[int]*draft) error {
	return r.session.Query(ctx, keysQuery+among("i.object_id", objects), 6, func(row source.Row) {
		draft, column := drafts[source.Number(row[0])], source.Number(row[1])
		if draft == nil {
			return
		}
		if draft.primaryKey == nil {
			draft.primaryKey, draft.partitionKey = map[int]int{}, map[int]int{}
		}
		if isTrue(row[2]) {
			draft.primaryKey[column] = source.Number(row[3])
		}
		if source.Number(row[4]) <= 1 {
			draft.partitionKey[column] = source.Number(row[5])
		}
	})
}

func (d *draft) finish(o object, foldsNames bool) source.Table {
	source.SortByID(d.columns)
	table := source.Table{Name: o.name, Schema: checks.Schema{
		Dialect: checks.SQLServer, Kind: o.kind, FoldsNames: foldsNames, ObjectID: int64(o.id), Columns: d.columns,
		Collected:  checks.Nullability | checks.Defaults | checks.Comments | checks.PrimaryKey | checks.PartitionKey | checks.Definitions,
		PrimaryKey: d.names(d.primaryKey), PartitionKey: d.names(d.partitionKey),
	}}
	d.finishFacts(&table.Schema, o.name)
	if d.defaultsUnseen {
		table.Schema.Collected &^= checks.Defaults
		for i := range d.columns {
			d.columns[i].Default = nil
		}
	}
	if len(d.typesUnseen) > 0 {
		table.Err = source.Unavailable("The account may not see the type of column %q. Grant it VIEW DEFINITION on the database.",
			slices.Min(d.typesUnseen))
	}
	return table
}

// names returns a key's columns in order. Place 0 is for a column that an index merely carries.
func (d *draft) names(places map[int]int) []string {
	var key []checks.Column
	for _, column := range d.columns {
		if places[column.ID] > 0 {
			key = append(key, column)
		}
	}
	slices.SortFunc(key, func(a, b checks.Column) int { return cmp.Compare(places[a.ID], places[b.ID]) })
	return lists.Map(key, func(c checks.Column) string { return c.Name })
}
