package mysql

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

const (
	readTries     = 3
	progressEvery = 500
)

// draft is a table while its parts arrive.
type draft struct {
	source.Table
	mayBePartitioned bool
	// keyColumns are those that COLUMNS marks PRI.
	keyColumns []string
	// gaps is true if the columns' positions show that some are left out.
	gaps bool
	// inconsistent is true if the table's parts disagree, as when DDL ran between two queries.
	inconsistent bool
}

// description is one batch of tables while it is read.
type description struct {
	*reader
	scope    scope
	ddl      *ddlCount
	drafts   []draft
	byName   map[checks.TableName]*draft
	texts    source.Interner
	progress func(int)
	// attributeLists holds each distinct list of a column's attributes.
	attributeLists map[string]checks.ColumnAttributes
}

// errDisturbed means that the server ended the snapshot to break a deadlock with DDL, or that the
// account's grants changed. That can hide columns from one query and the reason for it from the next.
var errDisturbed = errors.New("the read was disturbed")

// Read starts again when it is disturbed, with the tables that it has yet to hand over.
func (r *reader) Read(ctx context.Context, request source.Request) (_ []source.Table, err error) {
	r.grants, err = r.showGrants(ctx)
	if err != nil {
		return nil, err
	}
	handover := source.NewHandover(request)
	for range readTries {
		err := r.inSnapshot(ctx, func() error { return r.readRest(ctx, handover) })
		if !errors.Is(err, errDisturbed) {
			return nil, err
		}
	}
	return nil, source.SchemaChanging.Problem()
}

// inSnapshot has one only from MySQL 8 on.
func (r *reader) inSnapshot(ctx context.Context, read func() error) error {
	if !r.dictionary {
		return read()
	}
	if err := r.Exec(ctx, "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY"); err != nil {
		return err
	}
	return cmp.Or(read(), r.Exec(ctx, "ROLLBACK"))
}

func (r *reader) readRest(ctx context.Context, handover *source.Handover) error {
	listed, within, err := r.matching(ctx, handover.Selectors)
	if err != nil {
		return err
	}
	listed = slices.DeleteFunc(listed, func(table listedTable) bool { return handover.Gave(table.name) })
	if len(listed) == 0 {
		return r.checkGrants(ctx)
	}
	dependents, err := r.readDependents(ctx, listed, within)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(listed, handover.BatchSize) {
		if len(batch) < len(listed) {
			within = scopeOf(namesOf(batch))
		}
		tables, err := r.readBatch(ctx, batch, within, handover.Reading)
		if err != nil {
			return err
		}
		dependents.addTo(tables)
		if err := handover.Give(tables); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readBatch(ctx context.Context, listed []listedTable, within scope, progress func(int)) ([]source.Table, error) {
	drafts, err := r.readConsistent(ctx, listed, within, progress)
	if err != nil {
		return nil, err
	}
	tables, err := r.checkVisibility(ctx, drafts)
	if err != nil {
		return nil, err
	}
	if err := r.readTimestampDefaults(ctx, tables); err != nil {
		return nil, err
	}
	return tables, r.checkGrants(ctx)
}

// readConsistent reads again the tables whose parts disagree. Only MySQL 8 has a
// snapshot that spans queries.
func (r *reader) readConsistent(ctx context.Context, listed []listedTable, within scope, progress func(int)) ([]draft, error) {
	drafts, err := r.describe(ctx, listed, within, progress)
	for try := 1; try < readTries && err == nil && !r.dictionary; try++ {
		var names []checks.TableName
		drafts = slices.DeleteFunc(drafts, func(d draft) bool {
			if d.inconsistent {
				names = append(names, d.Name)
			}
			return d.inconsistent
		})
		if names == nil {
			break
		}
		slices.SortFunc(names, source.CompareNames)
		if listed, err = r.named(ctx, names); err != nil {
			return nil, err
		}
		var again []draft
		again, err = r.describe(ctx, listed, scopeOf(names), func(int) {})
		drafts = append(drafts, again...)
	}
	return drafts, err
}

func (r *reader) describe(ctx context.Context, listed []listedTable, within scope, progress func(int)) ([]draft, error) {
	if len(listed) == 0 {
		return nil, nil
	}
	d := &description{
		reader: r, scope: within, ddl: listed[0].ddl, drafts: make([]draft, len(listed)), byName: make(map[checks.TableName]*draft, len(listed)),
		texts: source.Interner{}, progress: progress, attributeLists: map[string]checks.ColumnAttributes{},
	}
	attributes, printedBy, seesChecks := r.collectedAttributes(), r.printedBy(), map[string]bool{}
	for i, table := range listed {
		d.drafts[i] = r.newDraft(table)
		schema := &d.drafts[i].Schema
		if schema.PrintedBy = printedBy; !table.view {
			schema.CollectedAttributes = attributes
		}
		if _, known := seesChecks[table.name.Schema]; !known {
			// MariaDB shows checks only under a grant on their whole database.
			seesChecks[table.name.Schema] = r.hasChecks() && (r.dictionary || seesDatabase(r.grants, table.name.Schema))
		}
		if !seesChecks[table.name.Schema] {
			schema.Collected &^= checks.CheckConstraints
		}
		d.byName[table.name] = &d.drafts[i]
	}
	for _, step := range []func(context.Context) error{d.readColumnsAndKeys, d.readPartitionKeys, d.readQueries} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return d.drafts, nil
}

func (r *reader) newDraft(table listedTable) draft {
	schema := checks.Schema{
		Dialect: r.dialect, Kind: checks.BaseTable, Subkind: table.subkind, FoldsNames: true,
		Collected: checks.Nullability | checks.Defaults | checks.Comments | checks.PrimaryKey | checks.PartitionKey | checks.TableKinds | constraints,
	}
	if table.unopened {
		schema.Collected &^= checks.TableKinds | checks.ForeignKeys | checks.CheckConstraints
	}
	if table.view {
		// A view has no defaults. Servers make some up, and each version its own.
		schema.Kind, schema.Collected = checks.View, schema.Collected&^checks.Defaults
	}
	if table.view && r.dictionary {
		// concat(a, b) may be NULL after CREATE VIEW, and is never NULL once its table has had a column added.
		schema.Collected &^= checks.Nullability
	}
	return draft{Table: source.Table{Name: table.name, Schema: schema}, mayBePartitioned: table.mayBePartitioned}
}

// perTable passes on the rows that belong to the tables being read.
func (d *description) perTable(ctx context.Context, q catalogQuery, s scope, each func(*draft, source.Row)) error {
	var table *draft
	return d.inScope(ctx, q, s, func(row source.Row) {
		if table == nil || table.Name.Name != string(row[1]) || table.Name.Schema != string(row[0]) {
			table = d.byName[checks.TableName{Schema: string(row[0]), Name: string(row[1])}]
		}
		if table != nil {
			each(table, row)
		}
	})
}

func (d *description) readColumns(ctx context.Context) error {
	var current *draft
	var columns []checks.Column
	started := 0
	// A table's rows mostly come together, so each gets one slice of the right size.
	flush := func() {
		if current != nil {
			current.Schema.Columns = append(current.Schema.Columns, columns...)
		}
		columns = columns[:0]
	}
	err := d.perTable(ctx, d.columnsQuery(), d.scope, func(table *draft, row source.Row) {
		if table != current {
			flush()
			current = table
			if table.Schema.Columns == nil {
				started++
				if started%progressEvery == 0 {
					d.progress(started - 1)
				}
			}
		}
		columns = append(columns, d.column(table, row))
		if string(row[8]) == "PRI" {
			table.keyColumns = append(table.keyColumns, d.texts.Text(row[3]))
		}
	})
	flush()
	for i := range d.drafts {
		d.drafts[i].orderColumns()
	}
	return err
}

// column keeps the position in ID until the columns are in order.
func (d *description) column(table *draft, row source.Row) checks.Column {
	column := checks.Column{
		ID: source.Number(row[2]), Name: d.texts.Text(row[3]), Type: d.texts.Text(row[4]), NotNull: string(row[5]) == "NO", Comment: d.texts.Text(row[7]),
	}
	// MariaDB quotes a text default, and writes the bare word for none.
	if table.Schema.Kind != checks.View && (d.dialect != checks.MariaDB || string(row[6]) != "NULL") {
		column.Default = d.texts.Pointer(row[6])
	}
	if table.Schema.Kind != checks.View {
		column.Attributes = d.attributes(row)
	}
	return column
}

func (d *draft) orderColumns() {
	columns := d.Schema.Columns
	source.SortByID(columns)
	for i := range columns {
		d.gaps = d.gaps || columns[i].ID != i+1
	}
	// Positions are not stable ids: dropping a column renumbers the rest.
	source.ForgetIDs(columns)
	if len(columns) > 0 {
		return
	}
	d.inconsistent, d.Err = true, brokenView()
	if d.Schema.Kind != checks.View {
		d.Err = source.Unavailable("The server lists the table but none of its columns: the account lacks rights on it, " +
			"or it is locked or damaged. Grant REFERENCES on its database, and try CHECK TABLE.")
	}
}
