package models

import (
	"slices"

	"github.com/maruel/natural"

	"schemawatch/internal/lib/lists"
)

// Straggler is a table that the migration behind a group missed. It counts for as long as it keeps its snapshot.
type Straggler struct {
	GroupID, TableID, SnapshotID int64
}

// Namesakes are a group's incidents on tables of one name, in several schemas.
type Namesakes struct {
	GroupID, RuleID int64
	LowerName       string
	Count           int
	// IncidentID is one of them.
	IncidentID int64
}

// NamesakesIn lists those in a scan's groups of change incidents.
func (q Queries) NamesakesIn(scanID int64) ([]Namesakes, error) {
	const query = `SELECT g.id AS group_id, g.rule_id, t.lower_name, COUNT(*) AS count, MIN(i.id) AS incident_id
		FROM incident_groups g CROSS JOIN incidents i CROSS JOIN tables t
		WHERE g.scan_id = ? AND g.size > 1 AND g.kind = ? AND i.group_id = g.id AND t.id = i.table_id
		GROUP BY g.id, g.rule_id, t.lower_name HAVING COUNT(*) > 1`
	var found []Namesakes
	err := q.db.Raw(query, scanID, ChangeIncident).Scan(&found).Error
	return found, err
}

// WatchedNamesake is a table that exists and that a rule watches.
type WatchedNamesake struct {
	TableID, SnapshotID int64
	Name, LowerName     string
	// GroupID is that of its open change incident under the rule, or 0.
	GroupID int64
}

// WatchedNamesakes lists the tables with some names, given in lower case and without a schema, that a rule watches.
func (q Queries) WatchedNamesakes(sourceID, ruleID int64, lowerNames []string) ([]WatchedNamesake, error) {
	// The plus keeps SQLite from walking all of the rule's incidents for each table.
	const query = `SELECT t.id, t.snapshot_id, t.name, t.lower_name, COALESCE((SELECT group_id FROM incidents
			WHERE table_id = t.id AND +rule_id = s.rule_id AND kind = ? AND closed_at IS NULL), 0)
		FROM tables t CROSS JOIN rule_states s
		WHERE t.source_id = ? AND t.lower_name IN ? AND NOT t.dropped AND t.snapshot_id <> 0
			AND s.rule_id = ? AND s.table_id = t.id AND s.result_scan_id <> 0`
	return eachBatch(lists.Unique(lowerNames), func(batch []string) ([]WatchedNamesake, error) {
		return scanRows(q.db.Raw(query, ChangeIncident, sourceID, batch, ruleID), func(t *WatchedNamesake) []any {
			return []any{&t.TableID, &t.SnapshotID, &t.Name, &t.LowerName, &t.GroupID}
		})
	})
}

// AddStragglers stores stragglers.
func (tx Tx) AddStragglers(stragglers []Straggler) error {
	return bulkWrite[Straggler]{
		table: "stragglers", columns: "group_id, table_id, snapshot_id", key: "group_id, table_id",
		values: func(s *Straggler) []any { return []any{s.GroupID, s.TableID, s.SnapshotID} },
	}.run(tx, stragglers)
}

func (q Queries) loadStragglers(summaries map[int64]*GroupSummary, groupIDs []int64, mostNames int) error {
	// Shorter names go first, so that t2 is picked before t10.
	const query = `SELECT group_id, name, total FROM (
		SELECT s.group_id, t.name, COUNT(*) OVER (PARTITION BY s.group_id) AS total,
			ROW_NUMBER() OVER (PARTITION BY s.group_id ORDER BY LENGTH(t.name), t.name) AS place
		FROM stragglers s CROSS JOIN tables t
		WHERE s.group_id IN ? AND t.id = s.table_id AND t.snapshot_id = s.snapshot_id AND NOT t.dropped
			AND EXISTS (SELECT 1 FROM dataset_tables WHERE table_id = t.id)
		) ranked WHERE place <= ? ORDER BY group_id, place`
	var id int64
	var name string
	var total int
	return eachRow(q.db.Raw(query, groupIDs, mostNames), []any{&id, &name, &total}, func() error {
		stragglers := &summaries[id].Stragglers
		stragglers.Count, stragglers.Tables = total, append(stragglers.Tables, name)
		slices.SortFunc(stragglers.Tables, natural.Compare)
		return nil
	})
}
