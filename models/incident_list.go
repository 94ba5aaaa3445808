package models

import (
	"encoding/json"

	"gorm.io/gorm"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
)

// IncidentState is how a list picks incidents by their state.
type IncidentState string

// The states. Acknowledged incidents are open ones too.
const (
	OpenState           IncidentState = "open"
	UnacknowledgedState IncidentState = "unacknowledged"
	AcknowledgedState   IncidentState = "acknowledged"
	ClosedState         IncidentState = "closed"
)

var stateConditions = map[IncidentState]string{
	OpenState:           "closed_at IS NULL",
	UnacknowledgedState: "closed_at IS NULL AND acknowledged_at IS NULL",
	AcknowledgedState:   "closed_at IS NULL AND acknowledged_at IS NOT NULL",
	ClosedState:         "closed_at IS NOT NULL",
}

// IncidentFilter narrows a list of incidents. Zero fields do not.
type IncidentFilter struct {
	State     IncidentState
	Kind      IncidentKind
	Level     checks.Status
	DatasetID int64
	RuleID    int64
	TableID   int64
	GroupID   int64
	// Grouped keeps those in a group that others joined too, and AfterGroupID those that left that group for later ones.
	Grouped      bool
	AfterGroupID int64
	BreakingOnly bool
	Assignee     string
	// Owner is the dataset's. Tag is the dataset's or the rule's.
	Owner string
	Tag   string
	// Search looks in table names.
	Search string
}

// Incidents lists incidents with their datasets, rules and tables: open ones
// first, of those the worst first, then the breaking, then the newest.
func (q Queries) Incidents(filter IncidentFilter, page Page) (Paged[Incident], error) {
	list, err := q.incidentPage(filter, page)
	if err != nil {
		return list, err
	}
	return list, q.loadCauses(list.Items)
}

const laterGroups = `WITH RECURSIVE later (id) AS (SELECT id FROM incident_groups WHERE parent_id = ? AND parent_id <> 0
	UNION ALL SELECT g.id FROM later JOIN incident_groups g ON g.parent_id = later.id AND g.parent_id <> 0) SELECT id FROM later`

// filteredIncidents applies all of a filter but its state.
func (q Queries) filteredIncidents(filter IncidentFilter) (*gorm.DB, error) {
	query := q.db.Model(&Incident{}).Where(&Incident{
		Kind: filter.Kind, Level: filter.Level, DatasetID: filter.DatasetID, RuleID: filter.RuleID, TableID: filter.TableID,
		GroupID: filter.GroupID, Breaking: filter.BreakingOnly,
	})
	if filter.Grouped {
		query = query.Where("+group_id IN (SELECT id FROM incident_groups WHERE size > 1)")
	}
	if filter.AfterGroupID != 0 {
		query = query.Where("group_id IN ("+laterGroups+")", filter.AfterGroupID)
	}
	if filter.Assignee != "" {
		// The second condition lets SQLite use the index of the assigned ones.
		query = query.Where("assignee = ? AND assignee <> ''", filter.Assignee)
	}
	if filter.Owner != "" {
		query = query.Where("dataset_id IN (SELECT id FROM datasets WHERE owner = ?)", filter.Owner)
	}
	if filter.Tag != "" {
		tagged, err := q.tagged(filter.Tag)
		if err != nil {
			return nil, err
		}
		query = query.Where(tagged)
	}
	return q.ofTablesNamed(query, filter.Search), nil
}

func (q Queries) incidentPage(filter IncidentFilter, page Page) (Paged[Incident], error) {
	query, err := q.filteredIncidents(filter)
	if err != nil {
		return Paged[Incident]{}, err
	}
	if condition, ok := stateConditions[filter.State]; ok {
		return paged[Incident](withSubjects(query).Where(condition), filter.State.order(), page)
	}
	list, err := counted[Incident](query, page)
	if err != nil {
		return list, err
	}
	first := func(state IncidentState) *gorm.DB {
		return query.Session(&gorm.Session{}).Where(stateConditions[state]).Order(state.order()).Limit(page.Offset() + page.Size)
	}
	const openFirst = "CASE WHEN closed_at IS NULL THEN " + worstFirst + " ELSE 3 END, (closed_at IS NULL AND breaking) DESC, " +
		"COALESCE(closed_at, revised_at) DESC, id DESC"
	return list.filled(withSubjects(q.union("incidents", first(OpenState), first(ClosedState))), openFirst, page)
}

// order is that of the state's index.
func (s IncidentState) order() string {
	if s == ClosedState {
		return "closed_at DESC, id DESC"
	}
	return worstFirst + ", breaking DESC, revised_at DESC, id DESC"
}

// OpenIncidentsOn gives just the table and level of a dataset's open incidents on some tables, or on its whole source.
func (q Queries) OpenIncidentsOn(datasetID int64, tables []Table) ([]Incident, error) {
	ids := []int64{0}
	for _, table := range tables {
		ids = append(ids, table.ID)
	}
	return inBatches[Incident](q.db.Select("table_id, level").Where("dataset_id = ? AND closed_at IS NULL", datasetID), "table_id", ids)
}

func (q Queries) tagged(tag string) (*gorm.DB, error) {
	quoted, err := json.Marshal(tag)
	if err != nil {
		return nil, err
	}
	ruleTags := "json_extract(spec, '$.tags')"
	if q.db.Name() == "postgres" {
		ruleTags = "(spec::json ->> 'tags')"
	}
	datasets := containing(q.db.Table("datasets").Select("id"), string(quoted), "tags")
	rules := containing(q.db.Table("rules").Select("id"), string(quoted), ruleTags)
	return q.db.Where("dataset_id IN (?) OR rule_id IN (?)", datasets, rules), nil
}

// IncidentCount is the number of a dataset's open incidents of one kind and level.
type IncidentCount struct {
	DatasetID int64
	Kind      IncidentKind
	Level     checks.Status
	Count     int
}

// OpenIncidentCounts counts the open incidents.
func (q Queries) OpenIncidentCounts() ([]IncidentCount, error) {
	return all[IncidentCount](q.db.Model(&Incident{}).Select("dataset_id, kind, level, COUNT(*) AS count").
		Where("closed_at IS NULL").Group("dataset_id, kind, level"))
}

// TableStates counts the watched tables by their worst open incident.
type TableStates struct {
	Failing, Unreadable, Warning, Healthy int
	// Unscanned tables are in a dataset, but no scan has looked at them yet.
	Unscanned int
	// Missing tables are gone, but within their dataset's grace.
	Missing int
}

// awaitedTables selects the tables that are missing within a grace. It visits only the datasets where one runs.
const awaitedTables = `FROM datasets d CROSS JOIN rules r CROSS JOIN rule_states s
	WHERE d.grace_ends_at IS NOT NULL AND d.deleted_at IS NULL AND r.dataset_id = d.id AND s.rule_id = r.id
		AND s.missing_since IS NOT NULL AND NOT s.dropped AND s.result_scan_id <> 0`

// MissingTables picks the ids of those of some tables that are missing within a dataset's grace.
func (q Queries) MissingTables(datasetID int64, tables []Table) ([]int64, error) {
	return eachBatch(lists.Map(tables, func(t Table) int64 { return t.ID }), func(batch []int64) (ids []int64, err error) {
		err = q.db.Raw("SELECT DISTINCT s.table_id "+awaitedTables+" AND d.id = ? AND s.table_id IN ?", datasetID, batch).Scan(&ids).Error
		return ids, err
	})
}

// TableStates counts each table once, however many datasets hold it.
func (q Queries) TableStates() (states TableStates, err error) {
	// Only the tables that are not healthy are visited. One that was dropped can have an incident, and be in no dataset.
	const query = `
		SELECT COUNT(*) FILTER (WHERE state = 0) AS failing, COUNT(*) FILTER (WHERE state = 1) AS unreadable,
			COUNT(*) FILTER (WHERE state = 2) AS warning, COUNT(*) FILTER (WHERE state = 3 AND held) AS unscanned,
			COUNT(*) FILTER (WHERE state = 4 AND held) AS missing,
			(` + watchedTables + `) - COUNT(*) FILTER (WHERE held) AS healthy
		FROM (SELECT MIN(state) AS state, EXISTS (SELECT 1 FROM dataset_tables WHERE table_id = states.table_id) AS held FROM (
			SELECT table_id, ` + worstFirst + ` AS state FROM incidents WHERE closed_at IS NULL AND table_id <> 0
			UNION ALL
			SELECT table_id, 1 FROM dataset_tables
				WHERE dataset_id IN (SELECT dataset_id FROM incidents WHERE closed_at IS NULL AND table_id = 0)
			UNION ALL
			SELECT id, 3 FROM tables WHERE snapshot_id = 0
			UNION ALL
			SELECT s.table_id, 4 ` + awaitedTables + `
		) states GROUP BY table_id) worst`
	err = q.db.Raw(query).Scan(&states).Error
	return states, err
}
