package models

import "slices"

// LastIDs are the highest ids in use in the tables that a scan fills in bulk.
type LastIDs struct {
	Table, Snapshot, Version, Change int64
}

// LastIDs lets the one writer number new rows itself.
func (q Queries) LastIDs() (ids LastIDs, err error) {
	const query = `SELECT (SELECT COALESCE(MAX(id), 0) FROM tables), (SELECT COALESCE(MAX(id), 0) FROM snapshots),
		(SELECT COALESCE(MAX(id), 0) FROM table_versions), (SELECT COALESCE(MAX(id), 0) FROM changes)`
	err = q.db.Raw(query).Row().Scan(&ids.Table, &ids.Snapshot, &ids.Version, &ids.Change)
	return ids, err
}

// ScanRecord is all that a scan adds to results, baselines and history.
type ScanRecord struct {
	Snapshots []Snapshot
	Tables    []Table
	Versions  []TableVersion
	Changes   []Change
	// Ended lists, by rule id, the tables whose current result the scan replaces or ends.
	Ended   map[int64][]int64
	Results []Result
	States  []RuleState
	// LastWholeScans lists tables by their new LastWholeScanID.
	LastWholeScans map[int64][]int64
}

// RecordScan stores what a scan found.
func (tx Tx) RecordScan(scanID int64, record *ScanRecord) error {
	for ruleID, tableIDs := range record.Ended {
		for batch := range slices.Chunk(tableIDs, batchSize) {
			err := tx.db.Exec("UPDATE results SET until_scan_id = ? WHERE rule_id = ? AND table_id IN ? AND until_scan_id = ?",
				scanID, ruleID, batch, stillCurrent).Error
			if err != nil {
				return err
			}
		}
	}
	for _, write := range []func() error{
		func() error { return writeSnapshots.run(tx, record.Snapshots) },
		func() error { return writeTables.run(tx, record.Tables) },
		func() error { return tx.setLastWholeScans(record.LastWholeScans) },
		func() error { return writeVersions.run(tx, record.Versions) },
		func() error { return writeChanges.run(tx, record.Changes) },
		func() error { return tx.countChanges(record.Changes) },
		func() error { return writeResults.run(tx, record.Results) },
		func() error { return writeStates.run(tx, record.States) },
	} {
		if err := write(); err != nil {
			return err
		}
	}
	return nil
}

func (tx Tx) setLastWholeScans(tablesByScan map[int64][]int64) error {
	for scanID, tableIDs := range tablesByScan {
		for batch := range slices.Chunk(tableIDs, batchSize) {
			if err := tx.db.Exec("UPDATE tables SET last_whole_scan_id = ? WHERE id IN ?", scanID, batch).Error; err != nil {
				return err
			}
		}
	}
	return nil
}
