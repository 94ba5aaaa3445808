package models

import (
	"maps"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
)

// Table is a table of a source as the store last saw it. A name or pattern
// that has never matched anything is one too, with no snapshot, so that its
// Error has something to belong to.
type Table struct {
	ID       int64
	SourceID int64
	// Name is a checks.Selector's text, bare inside the default schema.
	Name       string
	SnapshotID int64
	Hash       []byte
	ObjectID   int64
	// Dropped tables keep their last snapshot.
	Dropped bool
	// ReadAt is when the read that last changed this row ended.
	ReadAt      *time.Time
	ColumnCount int
	// ColumnNames has one name a line, for search.
	ColumnNames string
	// LastWholeScanID is 0 unless the last scan could read the table only in part. Only RecordScan writes it.
	LastWholeScanID int64
}

// NoWholeScan is the LastWholeScanID of a table whose last whole read is not remembered.
const NoWholeScan = -1

type datasetTable struct {
	DatasetID int64
	TableID   int64
}

// Table loads a table.
func (q Queries) Table(id int64) (Table, error) {
	return one[Table](q.db.Where("id = ?", id), "table")
}

// TableFilter narrows a list of tables. Zero fields do not.
type TableFilter struct {
	SourceID  int64
	DatasetID int64
	// Search looks in table names and column names, and reads schema.table.column.
	Search string
}

// Tables lists tables by name.
func (q Queries) Tables(filter TableFilter, page Page) (Paged[Table], error) {
	itself := func(condition clause.Expr) clause.Expr { return condition }
	query := q.byTableOrColumn(q.db, filter.Search, "column_names", itself).Where(&Table{SourceID: filter.SourceID})
	if filter.DatasetID == 0 {
		const live = "snapshot_id <> 0 AND source_id NOT IN (SELECT id FROM sources WHERE deleted_at IS NOT NULL)"
		return paged[Table](query.Where(live), "name, id", page)
	}
	count, err := q.tableCount(filter.DatasetID)
	if err != nil {
		return Paged[Table]{}, err
	}
	held := "id IN (SELECT table_id FROM dataset_tables WHERE dataset_id = ?)"
	if count > fewTables {
		held = "EXISTS (SELECT 1 FROM dataset_tables WHERE dataset_id = ? AND table_id = tables.id LIMIT 1)"
	}
	query = query.Where(held, filter.DatasetID)
	if filter != (TableFilter{DatasetID: filter.DatasetID}) {
		return paged[Table](query, "name, id", page)
	}
	return Paged[Table]{Total: count}.filled(query, "name, id", page)
}

func (q Queries) tableCount(datasetID int64) (count int, err error) {
	err = q.db.Raw("SELECT table_count FROM datasets WHERE id = ?", datasetID).Scan(&count).Error
	return count, err
}

// Up to fewTables, it is quickest to look up a dataset's rows table by table and sort them.
// Past it, to walk all rows in order and skip those of other tables. SQLite cannot tell which.
const fewTables = 1000

const watchedTables = "SELECT COUNT(DISTINCT table_id) FROM dataset_tables"

// TablesOf loads a source's tables without their column names: all of them,
// or just those with some names, given in lower case and without a schema.
func (q Queries) TablesOf(sourceID int64, lowerNames ...string) ([]Table, error) {
	query := q.db.Where("source_id = ?", sourceID)
	if len(lowerNames) > 0 {
		query = query.Where("lower_name IN ?", lowerNames)
	}
	return scanTables(query)
}

// TablesNamed loads, like TablesOf, at least a source's tables that have some names in any letter case.
func (q Queries) TablesNamed(sourceID int64, names []string) ([]Table, error) {
	return eachBatch(lists.Unique(lists.Map(names, lowerName)), func(batch []string) ([]Table, error) { return q.TablesOf(sourceID, batch...) })
}

// TablesNamedExactly is TablesNamed without look-alikes and namesakes in other schemas.
func (q Queries) TablesNamedExactly(sourceID int64, names []string) ([]Table, error) {
	return eachBatch(names, func(batch []string) ([]Table, error) {
		return scanTables(q.db.Where("name IN ? AND +source_id = ?", batch, sourceID))
	})
}

// TablesByID loads some tables without their column names.
func (q Queries) TablesByID(ids []int64) ([]Table, error) {
	return eachBatch(ids, func(batch []int64) ([]Table, error) { return scanTables(q.db.Where("id IN ?", batch)) })
}

// TablesIn loads the tables that a dataset holds, without their column names.
func (q Queries) TablesIn(datasetID int64) ([]Table, error) {
	return scanTables(q.db.Where("id IN (SELECT table_id FROM dataset_tables WHERE dataset_id = ?)", datasetID))
}

// TakesTableName reports whether the store can hold a name. PostgreSQL indexes only those that it can compress enough.
func (tx Tx) TakesTableName(name string) bool {
	const alwaysFits = 1000
	if len(name) <= alwaysFits {
		return true
	}
	tx.db.SavePoint("name")
	defer tx.db.RollbackTo("name")
	return tx.SaveTables([]Table{{ID: -1, Name: name}}) == nil
}

func scanTables(query *gorm.DB) ([]Table, error) {
	const columns = "id, source_id, name, snapshot_id, hash, object_id, dropped, read_at, column_count, last_whole_scan_id"
	return scanRows(query.Table("tables").Select(columns), func(t *Table) []any {
		return []any{&t.ID, &t.SourceID, &t.Name, &t.SnapshotID, &t.Hash, &t.ObjectID, &t.Dropped, &t.ReadAt, &t.ColumnCount, &t.LastWholeScanID}
	})
}

// TableIDsOf lists the tables that a dataset holds.
func (q Queries) TableIDsOf(datasetID int64) ([]int64, error) {
	return scanRows(q.db.Table("dataset_tables").Select("table_id").Where("dataset_id = ?", datasetID),
		func(id *int64) []any { return []any{id} })
}

// ExistingTableNames gives the sorted names of those among some tables that a scan has read and that are not dropped.
func (q Queries) ExistingTableNames(ids []int64) (names []string, err error) {
	for batch := range slices.Chunk(ids, batchSize) {
		var some []string
		if err := q.db.Model(&Table{}).Where("id IN ? AND snapshot_id <> 0 AND NOT dropped", batch).Pluck("name", &some).Error; err != nil {
			return nil, err
		}
		names = append(names, some...)
	}
	slices.Sort(names)
	return names, nil
}

// TablesEverIn lists, by name, the tables that a dataset holds or that its rules remember.
func (q Queries) TablesEverIn(dataset Dataset) ([]Table, error) {
	const everIn = "id IN (SELECT table_id FROM dataset_tables WHERE dataset_id = ? UNION " + rememberedTables + ")"
	return scanTables(q.db.Where("source_id = ? AND "+everIn, dataset.SourceID, dataset.ID, dataset.ID).Order("name"))
}

// SaveTables adds or replaces tables. New ones take their ids from LastIDs.
func (tx Tx) SaveTables(tables []Table) error { return writeTables.run(tx, tables) }

// RenameTables gives some of a source's tables, by id, the names that another
// default schema makes for them. One may take the name that another gives up.
func (tx Tx) RenameTables(sourceID int64, names map[int64]string) error {
	if len(names) == 0 {
		return nil
	}
	// Names must be unique after every statement, so the old ones first get a dot in front, which no real name has.
	for batch := range slices.Chunk(slices.Collect(maps.Keys(names)), batchSize) {
		if err := tx.db.Exec("UPDATE tables SET name = '.' || name WHERE id IN ?", batch).Error; err != nil {
			return err
		}
	}
	for id, name := range names {
		if err := tx.db.Exec("UPDATE tables SET name = ? WHERE id = ?", name, id).Error; err != nil {
			return err
		}
	}
	return tx.db.Exec(`UPDATE results SET table_name = (SELECT name FROM tables WHERE id = table_id)
		WHERE until_scan_id = ? AND table_id IN (SELECT id FROM tables WHERE source_id = ?)`, stillCurrent, sourceID).Error
}

// ChangeDatasetTables puts tables into a dataset and takes others out.
func (tx Tx) ChangeDatasetTables(datasetID int64, added, removed []int64) error {
	for batch := range slices.Chunk(removed, batchSize) {
		if err := tx.db.Where("dataset_id = ? AND table_id IN ?", datasetID, batch).Delete(&datasetTable{}).Error; err != nil {
			return err
		}
	}
	return bulkWrite[int64]{
		table:   "dataset_tables",
		columns: "dataset_id, table_id",
		values:  func(tableID *int64) []any { return []any{datasetID, *tableID} },
	}.run(tx, added)
}

var writeTables = bulkWrite[Table]{
	table:   "tables",
	columns: "id, source_id, name, lower_name, snapshot_id, hash, object_id, dropped, read_at, column_count, column_names",
	key:     "id",
	values: func(t *Table) []any {
		return []any{t.ID, t.SourceID, t.Name, lowerName(t.Name), t.SnapshotID, t.Hash, t.ObjectID, t.Dropped, t.ReadAt, t.ColumnCount, t.ColumnNames}
	},
}

// lowerName is a table's own name, without schema or quotes, in lower case.
func lowerName(name string) string {
	if selector, err := checks.ParseSelector(name); err == nil {
		name = selector.Name.Text
	}
	return strings.ToLower(name)
}
