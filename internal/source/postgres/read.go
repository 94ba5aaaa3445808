package postgres

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/source"
)

// maxBatchColumns keeps batches small, as their queries cost next to nothing beyond their rows.
const maxBatchColumns = 20000

func (r *reader) Read(ctx context.Context, request source.Request) ([]source.Table, error) {
	handover := source.NewHandover(request)
	return nil, r.inSnapshot(ctx, func() error { return r.readRest(ctx, handover) })
}

// readRest reads the tables that are yet to be handed over. A batch that DDL gets in the
// way of is left for the next snapshot, so that constant DDL cannot starve a large read.
func (r *reader) readRest(ctx context.Context, handover *source.Handover) error {
	relations, err := r.matching(ctx, handover.Selectors)
	relations = slices.DeleteFunc(relations, func(found relation) bool { return handover.Gave(found.name) })
	if err != nil || len(relations) == 0 {
		return err
	}
	links, err := r.readLinks(ctx, relations)
	if err != nil {
		return err
	}
	batches := inBatches(relations, handover.BatchSize)
	canGoOn := len(batches) > 1 && !r.hologres
	if canGoOn {
		if err := r.exec(ctx, "SAVEPOINT batch"); err != nil {
			return err
		}
	}
	var disturbed error
	types := typeCatalog{}
	for _, batch := range batches {
		tables, err := r.describe(ctx, batch, links, types)
		switch {
		case err == nil:
			err = handover.Give(tables)
		case canGoOn && isConcurrentDDL(err):
			disturbed, err = err, r.exec(ctx, "ROLLBACK TO batch")
		}
		if err != nil {
			return err
		}
	}
	return disturbed
}

func inBatches(relations []relation, mostTables int) (batches [][]relation) {
	start, columns := 0, 0
	for i, found := range relations {
		if columns += found.width; i+1-start == mostTables || columns >= maxBatchColumns || i+1 == len(relations) {
			batches, start, columns = append(batches, relations[start:i+1]), i+1, 0
		}
	}
	return batches
}

func oidArray(relations []relation) []byte {
	return numberArray(lists.Map(relations, func(found relation) int { return found.oid }))
}

// draft is a table while its parts arrive. Column ids are attnum.
type draft struct {
	*source.Table
	// types has an entry for each column.
	types []typeUse
	// width is at least the number of columns.
	width int
	// special is true if a column may have an attribute, and needsPrinting if one is generated.
	special, needsPrinting bool
	constraints            []rawConstraint
	// printed is nil if the table has no SQL, or that could not be printed.
	printed map[printedPart]string
}

// typeUse is a column's index into description.types, and its attstorage.
type typeUse struct {
	index   int32
	storage byte
}

func (d *draft) column(attnum int) *checks.Column {
	// Unless a column was dropped, an id is its place.
	if columns := d.Schema.Columns; attnum >= 1 && attnum <= len(columns) && columns[attnum-1].ID == attnum {
		return &columns[attnum-1]
	}
	at, found := slices.BinarySearchFunc(d.Schema.Columns, attnum, func(c checks.Column, id int) int { return cmp.Compare(c.ID, id) })
	if !found {
		return nil
	}
	return &d.Schema.Columns[at]
}

// description is one batch of tables while it is read.
type description struct {
	*reader
	oids   []byte
	drafts map[int]*draft
	// types are those of the columns, and typeIndex gives their places in it.
	types     []typeRef
	typeIndex map[typeRef]int32
	// catalog is shared by the batches of one snapshot.
	catalog typeCatalog
	texts   source.Interner
	// domains has the columns of each domain, by its oid.
	domains map[int][]domainUse
	// anyGenerated is true if one of the columns is generated.
	anyGenerated bool
}

func (r *reader) describe(ctx context.Context, relations []relation, links *links, catalog typeCatalog) ([]source.Table, error) {
	d := &description{
		reader: r, oids: oidArray(relations), drafts: make(map[int]*draft, len(relations)),
		typeIndex: map[typeRef]int32{}, catalog: catalog, texts: source.Interner{}, domains: map[int][]domainUse{},
	}
	collected := checks.Nullability | checks.Validation | checks.Defaults | checks.Comments | checks.PrimaryKey |
		checks.PartitionKey | checks.Definitions | checks.ViewQuery | checks.TableKinds
	if links.constraints != nil {
		collected |= allConstraints
	}
	if !r.hologres {
		collected |= checks.Dependents
	}
	tables := make([]source.Table, len(relations))
	for i, relation := range relations {
		tables[i] = source.Table{Name: relation.name, Schema: checks.Schema{
			Dialect: checks.Postgres, Kind: relation.kind, Subkind: relation.subkind, ObjectID: int64(relation.oid),
			Collected: collected, CollectedAttributes: allAttributes,
		}}
		d.drafts[relation.oid] = &draft{Table: &tables[i], width: relation.width, constraints: links.constraints[relation.oid]}
	}
	steps := []func(context.Context) error{d.readColumns, d.readValidation, d.readTypes, d.readDefaults, d.readComments, d.readAttributes, d.readSQL}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	for oid, table := range d.drafts {
		table.addLinks(links.byTable[oid], links.viewsOn)
		table.addConstraints()
		table.addSQL(r.major)
	}
	return tables, nil
}

// perTable runs a query whose first column is a table's oid.
func (d *description) perTable(ctx context.Context, query string, width int, each func(*draft, row)) error {
	var table *draft
	var oid []byte
	return d.query(ctx, query, width, func(row row) {
		if !bytes.Equal(row[0], oid) {
			table, oid = d.drafts[source.Number(row[0])], append(oid[:0], row[0]...)
		}
		if table != nil {
			each(table, row)
		}
	}, d.oids)
}

// perColumn runs a query that gives a table's oid, an attnum and a value.
func (d *description) perColumn(ctx context.Context, query string, each func(*checks.Column, []byte)) error {
	return d.perTable(ctx, query, 3, func(table *draft, row row) {
		if column := table.column(source.Number(row[1])); column != nil {
			each(column, row[2])
		}
	})
}
