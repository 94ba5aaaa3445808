package models

import (
	"database/sql"

	"gorm.io/gorm"
)

// historyOf queries a table's versions, and those that it had under its former names.
func (q Queries) historyOf(tableID int64) *gorm.DB {
	// Each step goes back from a rename to the name before it. That name may have had other tables since.
	const former = `WITH RECURSIVE former (table_id, until_scan_id) AS (
			SELECT renamed_from_id, scan_id FROM table_versions WHERE table_id = @id AND renamed_from_id <> 0
			UNION SELECT v.renamed_from_id, v.scan_id FROM table_versions v
				JOIN former ON v.table_id = former.table_id AND v.scan_id < former.until_scan_id WHERE v.renamed_from_id <> 0)
		SELECT id FROM table_versions WHERE table_id = @id
		UNION SELECT v.id FROM table_versions v JOIN former ON v.table_id = former.table_id AND v.scan_id < former.until_scan_id`
	return q.db.Where("id IN (?)", q.db.Raw(former, sql.Named("id", tableID)))
}

// History lists all of a table's versions, oldest first.
func (q Queries) History(tableID int64) ([]TableVersion, error) {
	return all[TableVersion](q.historyOf(tableID).Order("id"))
}
