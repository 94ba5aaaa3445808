package models

import (
	"cmp"
	"math"
	"slices"
	"time"

	"gorm.io/gorm"

	"schemawatch/checks"
)

// TableVersion is a table's schema from the scan that first saw it so.
// History belongs to the table, whichever rules and datasets watch it.
type TableVersion struct {
	ID      int64
	TableID int64
	ScanID  int64
	// SnapshotID is 0 for the version that says the table was dropped.
	SnapshotID int64
	ObjectID   int64
	SeenAt     time.Time
	// RenamedFromID is the table whose history goes on in this version, or 0.
	RenamedFromID int64
}

// Change is one difference between a table's version and the one before it.
type Change struct {
	ID        int64
	VersionID int64
	TableID   int64
	Table     Table
	Detail    checks.Change `gorm:"serializer:json;not null"`
	SeenAt    time.Time
}

// TableVersion loads a version of a table.
func (q Queries) TableVersion(tableID, id int64) (TableVersion, error) {
	return one[TableVersion](q.historyOf(tableID).Where("id = ?", id), "version of this table")
}

// TableVersions lists a table's versions, newest first.
func (q Queries) TableVersions(tableID int64, page Page) (Paged[TableVersion], error) {
	return paged[TableVersion](q.historyOf(tableID), "id DESC", page)
}

// VersionBefore finds the version that a later one replaced.
func (q Queries) VersionBefore(version TableVersion) (TableVersion, bool, error) {
	if version.RenamedFromID != 0 {
		return maybe[TableVersion](q.db.Where("table_id = ? AND scan_id < ?", version.RenamedFromID, version.ScanID).Order("id DESC"))
	}
	return maybe[TableVersion](q.db.Where("table_id = ? AND id < ?", version.TableID, version.ID).Order("id DESC"))
}

// replacedBy finds the versions that had replaced a table's version by some time.
const replacedBy = "SELECT 1 FROM table_versions later WHERE later.table_id = table_versions.table_id AND later.id > table_versions.id AND later.seen_at <= ?"

// VersionsSince lists, oldest first, the versions that some tables have had
// since a time, starting with the one that each had then.
func (q Queries) VersionsSince(tableIDs []int64, since time.Time) ([]TableVersion, error) {
	return inBatches[TableVersion](q.db.Where("NOT EXISTS ("+replacedBy+")", since).Order("id"), "table_id", tableIDs)
}

// HasMoreVersions reports whether a dataset's tables have had more than some number of versions since a time.
func (q Queries) HasMoreVersions(datasetID int64, since time.Time, number int) (bool, error) {
	const recent = "table_id IN (SELECT table_id FROM dataset_tables WHERE dataset_id = ?) AND seen_at > ?"
	_, found, err := maybe[TableVersion](q.db.Where(recent, datasetID, since).Offset(number))
	return found, err
}

// ChangesIn lists the changes that made some versions, without their tables.
func (q Queries) ChangesIn(versions []TableVersion) (map[int64][]checks.Change, error) {
	changes := make(map[int64][]checks.Change, len(versions))
	// A batch reads all the changes of its tables, so a table's versions go together.
	byTable := slices.SortedFunc(slices.Values(versions), func(a, b TableVersion) int { return cmp.Compare(a.TableID, b.TableID) })
	for batch := range slices.Chunk(byTable, batchSize) {
		var tableIDs, versionIDs []int64
		for _, version := range batch {
			tableIDs, versionIDs = append(tableIDs, version.TableID), append(versionIDs, version.ID)
		}
		rows, err := all[Change](q.db.Select("version_id, detail").Where("table_id IN ? AND version_id IN ?", slices.Compact(tableIDs), versionIDs).Order("id"))
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			changes[row.VersionID] = append(changes[row.VersionID], row.Detail)
		}
	}
	return changes, nil
}

// ChangeFilter narrows a list of changes. Zero fields do not.
type ChangeFilter struct {
	SourceID     int64
	DatasetID    int64
	TableID      int64
	Kind         checks.ChangeKind
	BreakingOnly bool
	// Search looks in table names and column names.
	Search       string
	Since, Until time.Time
}

func (q Queries) changes(filter ChangeFilter) *gorm.DB {
	query := ofKind(q.db.Model(&Change{}), filter).Where(&Change{TableID: filter.TableID})
	if filter.SourceID != 0 {
		query = query.Where("table_id IN (SELECT id FROM tables WHERE source_id = ?)", filter.SourceID)
	}
	if filter.DatasetID != 0 {
		query = q.ofDataset(query, filter.DatasetID)
	}
	if !filter.Since.IsZero() {
		query = query.Where("seen_at >= ?", filter.Since)
	}
	if !filter.Until.IsZero() {
		query = query.Where("seen_at < ?", filter.Until)
	}
	return q.byTableOrColumn(query, filter.Search, "column_name", inTables)
}

func (q Queries) ofDataset(changes *gorm.DB, datasetID int64) *gorm.DB {
	table := "table_id"
	if count, err := q.tableCount(datasetID); err != nil {
		_ = changes.AddError(err)
	} else if count > fewTables {
		// Adding 0 keeps SQLite from using the index on table_id. See fewTables.
		table += " + 0"
	}
	return changes.Where(table+" IN ("+rememberedTables+")", datasetID)
}

// holdsMost reports whether a dataset holds more than half of all tables.
func (q Queries) holdsMost(datasetID int64) (most bool, err error) {
	if datasetID != 0 {
		err = q.db.Raw("SELECT COUNT(*) > 0 FROM datasets WHERE id = ? AND 2 * table_count > (SELECT MAX(id) FROM tables)", datasetID).Scan(&most).Error
	}
	return most, err
}

func (f ChangeFilter) inAnyDataset() ChangeFilter {
	f.DatasetID = 0
	return f
}

// rememberedTables are those of a dataset. Its rules' states, unlike dataset_tables, still name those that were dropped.
const rememberedTables = "SELECT table_id FROM rule_states JOIN rules ON rules.id = rule_id WHERE dataset_id = ?"

// Changes lists changes with their tables, newest first.
func (q Queries) Changes(filter ChangeFilter, page Page) (list Paged[Change], err error) {
	most, err := q.holdsMost(filter.DatasetID)
	if err != nil {
		return list, err
	}
	if most && page.Rough {
		// Few changes are visited, so asking about each beats listing the dataset's tables.
		held := q.changes(filter.inAnyDataset()).Where("EXISTS ("+rememberedTables+" AND table_id = changes.table_id LIMIT 1)", filter.DatasetID)
		return paged[Change](held.Preload("Table"), "id DESC", page)
	}
	query := q.changes(filter).Preload("Table")
	counts, kept := q.changeCounts(filter)
	if !kept {
		return paged[Change](query, "id DESC", page)
	}
	var first, last int64
	if err = counts.Select(sumOf("total")+", COALESCE(MIN(first_id), 0), COALESCE(MAX(last_id), 0)").Row().Scan(&list.Total, &first, &last); err != nil {
		return list, err
	}
	return list.filled(query.Where("id BETWEEN ? AND ?", first, last), "id DESC", page)
}

// EachChange visits changes with their tables, newest first, holding few in memory.
func (q Queries) EachChange(filter ChangeFilter, each func(Change) error) error {
	for before := int64(math.MaxInt64); ; {
		batch, err := all[Change](q.changes(filter).Preload("Table").Where("id < ?", before).Order("id DESC").Limit(batchSize))
		if err != nil || len(batch) == 0 {
			return err
		}
		for _, change := range batch {
			if err := each(change); err != nil {
				return err
			}
			before = change.ID
		}
	}
}

var writeVersions = bulkWrite[TableVersion]{
	table:   "table_versions",
	columns: "id, table_id, scan_id, snapshot_id, object_id, seen_at, renamed_from_id",
	values: func(v *TableVersion) []any {
		return []any{v.ID, v.TableID, v.ScanID, v.SnapshotID, v.ObjectID, v.SeenAt, v.RenamedFromID}
	},
}

var writeChanges = bulkWrite[Change]{
	table:   "changes",
	columns: "id, version_id, table_id, kind, column_name, breaking, detail, seen_at",
	values: func(c *Change) []any {
		return []any{c.ID, c.VersionID, c.TableID, string(c.Detail.Kind), c.Detail.Column, c.Detail.Breaking, asJSON{&c.Detail}, c.SeenAt}
	},
}
