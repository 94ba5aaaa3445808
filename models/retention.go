package models

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"
)

// Cutoffs say how old things must be to go. A zero time keeps them for ever.
type Cutoffs struct {
	Now time.Time
	// Scans covers the scans that changed nothing, and the delivery log.
	Scans time.Time
	// History covers table versions, changes, closed incidents, expired plans and the audit log.
	History time.Time
}

// unusedSnapshots names every column that can point at a snapshot.
const unusedSnapshots = `DELETE FROM snapshots WHERE id IN (SELECT id FROM snapshots
	EXCEPT SELECT snapshot_id FROM tables
	EXCEPT SELECT baseline_id FROM rule_states
	EXCEPT SELECT snapshot_id FROM table_versions
	EXCEPT SELECT sample_id FROM results
	EXCEPT SELECT baseline_id FROM results
	EXCEPT SELECT before_id FROM incidents
	EXCEPT SELECT after_id FROM incidents)`

// CleanUp removes what is past its cutoff, and then what only that needed. It never removes an open incident
// or the scans of its steps, or a dataset's last scan. A table's baselines and latest version go only with the table.
func (s *Store) CleanUp(ctx context.Context, cutoffs Cutoffs) (removed int64, err error) {
	steps := []struct {
		statement string
		args      []any
	}{
		{"DELETE FROM runs WHERE state NOT IN ? AND queued_at < ?", []any{unfinished, cutoffs.Now.AddDate(0, 0, -1)}},
		{"DELETE FROM maintenance_windows WHERE ends_at < ?", []any{cutoffs.Now}},
		{"DELETE FROM new_secrets WHERE expires_at < ?", []any{cutoffs.Now}},
		{"DELETE FROM deliveries WHERE state <> ? AND queued_at < ?", []any{DeliveryPending, cutoffs.Scans}},
		{"DELETE FROM audit_entries WHERE at < ?", []any{cutoffs.History}},
		{"DELETE FROM plans WHERE expires_at < ?", []any{cutoffs.History}},
		{"DELETE FROM incidents WHERE closed_at < ? AND NOT alert_due", []any{cutoffs.History}},
		{`DELETE FROM incident_groups WHERE formed_at < ? AND NOT EXISTS (SELECT 1 FROM incidents WHERE group_id = incident_groups.id)
			AND id NOT IN (SELECT announced_group_id FROM incidents WHERE alert_due)`, []any{cutoffs.History}},
		{"DELETE FROM table_versions WHERE EXISTS (" + replacedBy + ")", []any{cutoffs.History}},
		{`DELETE FROM scans WHERE id IN (SELECT id FROM scans WHERE started_at < ?
			EXCEPT SELECT last_scan_id FROM datasets
			EXCEPT SELECT open_scan_id FROM datasets
			EXCEPT SELECT scan_id FROM runs
			EXCEPT SELECT scan_id FROM table_versions
			EXCEPT SELECT scan_id FROM incident_revisions)`, []any{cutoffs.Scans}},
		{`DELETE FROM results WHERE until_scan_id <> ? AND NOT EXISTS (SELECT 1 FROM scans
			WHERE scans.dataset_id = results.dataset_id AND scans.id >= results.scan_id AND scans.id < results.until_scan_id)`, []any{stillCurrent}},
		{unusedSnapshots, nil},
	}
	err = s.Write(ctx, func(tx Tx) (err error) {
		removed, err = tx.deleteChanges(cutoffs.History)
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("clean up the store: %w", err)
	}
	forgotten, err := s.forgetDroppedTables(ctx, cutoffs.History)
	if err != nil {
		return 0, fmt.Errorf("clean up the store: %w", err)
	}
	removed += forgotten
	for _, step := range steps {
		// A transaction each, so that scans get their turn in between.
		err := s.Write(ctx, func(tx Tx) error {
			result := tx.db.Exec(step.statement, step.args...)
			removed += result.RowsAffected
			return result.Error
		})
		if err != nil {
			return removed, fmt.Errorf("clean up the store: %w", err)
		}
	}
	return removed, nil
}

// forgetDroppedTables removes the tables that were dropped before a time, unless a dataset
// still names one, a rule has yet to report its drop, or an incident is about it.
func (s *Store) forgetDroppedTables(ctx context.Context, before time.Time) (removed int64, err error) {
	const forgettable = `dropped AND read_at < ?
		AND NOT EXISTS (SELECT 1 FROM dataset_tables WHERE table_id = tables.id)
		AND NOT EXISTS (SELECT 1 FROM incidents WHERE table_id = tables.id AND (closed_at IS NULL OR closed_at >= ? OR alert_due))
		AND NOT EXISTS (SELECT 1 FROM rule_states WHERE rule_id IN (SELECT id FROM rules) AND table_id = tables.id AND (` + activeState + `))`
	candidates := func(q Queries) *gorm.DB { return q.db.Table("tables").Where(forgettable, before, before) }
	var all []int64
	if err := candidates(s.Read(ctx)).Pluck("id", &all).Error; err != nil {
		return 0, err
	}
	for batch := range slices.Chunk(all, batchSize) {
		err := s.Write(ctx, func(tx Tx) error {
			// A table may have come back since the first look.
			var ids []int64
			if err := candidates(tx.Queries).Where("id IN ?", batch).Pluck("id", &ids).Error; err != nil {
				return err
			}
			for _, statement := range []string{
				"UPDATE sources SET history_revision = history_revision + 1 WHERE id IN (SELECT source_id FROM tables WHERE id IN ?)",
				"DELETE FROM incidents WHERE table_id IN ?",
				"DELETE FROM results WHERE rule_id IN (SELECT id FROM rules) AND table_id IN ?",
				"DELETE FROM rule_states WHERE rule_id IN (SELECT id FROM rules) AND table_id IN ?",
				"DELETE FROM table_versions WHERE table_id IN ?",
				"DELETE FROM tables WHERE id IN ?",
			} {
				if err := tx.db.Exec(statement, ids).Error; err != nil {
					return err
				}
			}
			removed += int64(len(ids))
			return nil
		})
		if err != nil {
			return removed, err
		}
	}
	return removed, nil
}
