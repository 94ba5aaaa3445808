package models

import (
	"slices"
	"time"

	"gorm.io/gorm"
)

// IncidentHead is as much of an incident as it takes to act on it.
type IncidentHead struct {
	ID, DatasetID int64
	Kind          IncidentKind
	Revision      int
	// CloseReason is empty while it is open.
	CloseReason CloseReason
	// Subject is its table's name, or its dataset's.
	Subject string
}

// IncidentHeads loads, by id, those of some incidents that exist.
func (q Queries) IncidentHeads(ids []int64) (map[int64]IncidentHead, error) {
	const columns = `id, dataset_id, kind, revision, close_reason, COALESCE(
		(SELECT name FROM tables WHERE id = incidents.table_id), (SELECT name FROM datasets WHERE id = incidents.dataset_id)) AS subject`
	rows, err := inBatches[IncidentHead](q.db.Table("incidents").Select(columns), "id", ids)
	heads := make(map[int64]IncidentHead, len(rows))
	for _, row := range rows {
		heads[row.ID] = row
	}
	return heads, err
}

// OpenAmong returns those of some incidents that are open.
func (q Queries) OpenAmong(ids []int64) ([]int64, error) {
	return eachBatch(ids, func(batch []int64) (open []int64, err error) {
		err = q.db.Table("incidents").Where("id IN ? AND close_reason = ''", batch).Pluck("id", &open).Error
		return open, err
	})
}

// MemberIDs lists some of the incidents of a few groups that are in a state.
func (q Queries) MemberIDs(groupIDs []int64, state IncidentState, most int) (ids []int64, err error) {
	if len(groupIDs) > 0 {
		err = q.db.Table("incidents").Where("group_id IN ?", groupIDs).Where(stateConditions[state]).Limit(most).Pluck("id", &ids).Error
	}
	return ids, err
}

// twins queries the open incidents that other rules have for the very change that the seen ones are about.
// One with more revisions has seen something in between that they do not show.
func (q Queries) twins() *gorm.DB {
	// The pluses and the CROSS JOIN keep SQLite to looking up each table's incidents.
	return q.db.Table("incidents seen CROSS JOIN incidents twin").Where(`twin.table_id = seen.table_id AND twin.id <> seen.id
		AND twin.close_reason = '' AND seen.kind = 'change' AND twin.kind = 'change'
		AND +twin.before_id = seen.before_id AND +twin.after_id = seen.after_id AND twin.revision <= seen.revision`)
}

// Twins lists the open incidents for the same change of the same table as some others, with only their ids and datasets.
func (q Queries) Twins(ids []int64) ([]IncidentHead, error) {
	return eachBatch(ids, func(batch []int64) ([]IncidentHead, error) {
		return scanRows(q.twins().Select("DISTINCT twin.id, twin.dataset_id").Where("seen.id IN ?", batch),
			func(h *IncidentHead) []any { return []any{&h.ID, &h.DatasetID} })
	})
}

// TwinCount is how many twins one rule has.
type TwinCount struct {
	RuleID    int64
	Rule      Rule
	DatasetID int64
	Dataset   Dataset
	Count     int
}

// TwinsOfIncident counts an incident's twins by rule.
func (q Queries) TwinsOfIncident(id int64) ([]TwinCount, error) {
	return countTwins(q.twins().Where("seen.id = ? AND seen.close_reason = ''", id))
}

// TwinsOfGroup counts the twins of a group's open incidents by rule.
func (q Queries) TwinsOfGroup(id int64) ([]TwinCount, error) {
	return countTwins(q.twins().Where("seen.group_id = ? AND seen.closed_at IS NULL", id))
}

func countTwins(twins *gorm.DB) ([]TwinCount, error) {
	return all[TwinCount](twins.Select("twin.rule_id, twin.dataset_id, COUNT(*) AS count").
		Group("twin.dataset_id, twin.rule_id").Order("twin.dataset_id, twin.rule_id").Preload("Rule").Preload("Dataset"))
}

// AcceptIncidents closes open incidents as intended.
func (tx Tx) AcceptIncidents(ids []int64, by, note string, at time.Time) error {
	const statement = "UPDATE incidents SET closed_at = ?, closed_by = ?, close_reason = ?, note = ?, alert_due = TRUE WHERE id IN ?"
	for batch := range slices.Chunk(ids, batchSize) {
		if err := tx.db.Exec(statement, at, by, Accepted, note, batch).Error; err != nil {
			return err
		}
	}
	return nil
}

// AcknowledgeIncidents notes that someone is looking into the present revision of some incidents.
func (tx Tx) AcknowledgeIncidents(ids []int64, by, note string, at time.Time) error {
	const mark = "UPDATE incidents SET acknowledged_at = ?, acknowledged_by = ?, acknowledged_note = ? WHERE id IN ?"
	const keep = `INSERT INTO acknowledgements (incident_id, revision, actor, at, note)
		SELECT id, revision, acknowledged_by, acknowledged_at, acknowledged_note FROM incidents WHERE id IN ?`
	for batch := range slices.Chunk(ids, batchSize) {
		if err := tx.db.Exec(mark, at, by, note, batch).Error; err != nil {
			return err
		}
		if err := tx.db.Exec(keep, batch).Error; err != nil {
			return err
		}
	}
	return nil
}
