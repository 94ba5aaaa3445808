package models

import (
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
)

// IncidentKind says what opened an incident. One kind never closes or lowers another.
type IncidentKind string

// The kinds of incident.
const (
	ChangeIncident      IncidentKind = "change"
	ExpectationIncident IncidentKind = "expectation"
	ReadErrorIncident   IncidentKind = "read_error"
)

// CloseReason says why an incident closed.
type CloseReason string

// The reasons.
const (
	Accepted        CloseReason = "accepted"
	Reverted        CloseReason = "reverted"
	Resolved        CloseReason = "resolved"
	NoLongerWatched CloseReason = "no longer watched"
)

// Incident is a warn, fail or error that stays open until someone accepts it or its cause goes away.
type Incident struct {
	ID        int64
	DatasetID int64
	Dataset   Dataset
	Kind      IncidentKind
	// RuleID is 0 for a read error, and TableID too when the whole source is down.
	RuleID  int64
	Rule    Rule
	TableID int64
	Table   Table
	// GroupID changes with each revision. It is 0 for an incident from before there were groups.
	GroupID int64

	// Level can rise from FirstLevel, and never falls.
	Level      checks.Status
	FirstLevel checks.Status
	Revision   int
	// BeforeID is the snapshot from before the incident opened, and AfterID the
	// latest. Either is 0 where there was no table.
	BeforeID       int64
	BeforeObjectID int64
	AfterID        int64
	// Detail is the latest revision's result, but with the whole difference as its changes.
	Detail checks.Result `gorm:"serializer:json;not null"`
	// Breaking is true if one of those changes is.
	Breaking bool
	// Cause is the latest step at a change incident's level. Later changes may have undone it.
	Cause     *IncidentRevision `gorm:"-"`
	OpenedAt  time.Time
	RevisedAt time.Time

	// Assignee is written only by Assign.
	Assignee string

	AcknowledgedBy   string
	AcknowledgedAt   *time.Time
	AcknowledgedNote string
	ClosedAt         *time.Time
	ClosedBy         string
	CloseReason      CloseReason
	Note             string

	// AnnouncedRevision is the last one that alerts told of. AlertDue is true
	// while a later revision, or the closing, waits to be told.
	AnnouncedRevision int
	AlertDue          bool
	// AnnouncedGroupID is the group that it was in at that revision.
	AnnouncedGroupID int64
}

// Open reports whether the incident is still open.
func (i Incident) Open() bool { return i.ClosedAt == nil }

// IncidentRevision is one step of an incident.
type IncidentRevision struct {
	IncidentID int64
	Revision   int
	ScanID     int64
	At         time.Time
	// Detail is that scan's result, with the changes since the step before.
	Detail checks.Result `gorm:"serializer:json;not null"`
}

const worstFirst = "CASE level WHEN 'fail' THEN 0 WHEN 'error' THEN 1 ELSE 2 END"

func withSubjects(query *gorm.DB) *gorm.DB {
	return query.Preload("Dataset.Source").Preload("Rule").Preload("Table")
}

// Incident loads an incident with its dataset, rule and table.
func (q Queries) Incident(id int64) (Incident, error) {
	incident, err := one[Incident](withSubjects(q.db).Where("id = ?", id), "incident")
	if err != nil {
		return incident, err
	}
	loaded := []Incident{incident}
	err = q.loadCauses(loaded)
	return loaded[0], err
}

// IncidentRevisions lists an incident's steps, newest first.
func (q Queries) IncidentRevisions(incidentID int64, page Page) (Paged[IncidentRevision], error) {
	return paged[IncidentRevision](q.db.Where("incident_id = ?", incidentID), "revision DESC", page)
}

// OpenIncidents lists a dataset's open incidents, worst first, with their rules and tables.
func (q Queries) OpenIncidents(datasetID int64) ([]Incident, error) {
	return q.withRulesAndTables(q.db.Where("dataset_id = ? AND closed_at IS NULL", datasetID))
}

// OpenIncidentIDs is OpenIncidents for a list too long to load at once.
func (q Queries) OpenIncidentIDs(datasetID int64) ([]int64, error) {
	query := q.db.Table("incidents").Select("id").Where("dataset_id = ? AND closed_at IS NULL", datasetID).Order(worstFirst + ", id")
	return scanRows(query, func(id *int64) []any { return []any{id} })
}

// IncidentsByID loads a few thousand incidents like OpenIncidents.
func (q Queries) IncidentsByID(ids []int64) ([]Incident, error) {
	return q.withRulesAndTables(q.db.Where("id IN ?", ids))
}

// OpenIncidentsOf lists a dataset's open incidents on some tables, without their rules, tables and causes.
func (q Queries) OpenIncidentsOf(datasetID int64, tableIDs []int64) ([]Incident, error) {
	// The plus keeps SQLite from walking all of the dataset's incidents in place of looking up the tables'.
	return eachBatch(tableIDs, func(batch []int64) ([]Incident, error) {
		return scanIncidents(q.db.Where("table_id IN ? AND +dataset_id = ? AND closed_at IS NULL", batch, datasetID))
	})
}

// TablesWithStandingIncidents lists the tables with an open incident that lasts only while its cause does.
func (q Queries) TablesWithStandingIncidents(datasetID int64) ([]int64, error) {
	query := q.db.Table("incidents").Select("table_id").
		Where("dataset_id = ? AND closed_at IS NULL AND kind IN ?", datasetID, []IncidentKind{ExpectationIncident, ReadErrorIncident})
	return scanRows(query, func(id *int64) []any { return []any{id} })
}

// IncidentsToAnnounce lists a dataset's incidents whose alert is due, like OpenIncidents.
func (q Queries) IncidentsToAnnounce(datasetID int64) ([]Incident, error) {
	return q.withRulesAndTables(q.db.Where("dataset_id = ? AND alert_due", datasetID))
}

func scanIncidents(query *gorm.DB) ([]Incident, error) {
	return scanRows(query.Table("incidents").Select(writeIncidents.columns+", assignee"), func(i *Incident) []any {
		return []any{
			&i.ID, &i.DatasetID, &i.Kind, &i.RuleID, &i.TableID, &i.Level, &i.FirstLevel, &i.Revision, &i.BeforeID, &i.BeforeObjectID, &i.AfterID,
			asJSON{&i.Detail}, &i.OpenedAt, &i.RevisedAt, &i.AcknowledgedBy, &i.AcknowledgedAt, &i.ClosedAt, &i.ClosedBy, &i.CloseReason, &i.Note,
			&i.AnnouncedRevision, &i.AlertDue, &i.AcknowledgedNote, &i.GroupID, &i.AnnouncedGroupID, &i.Breaking, &i.Assignee,
		}
	})
}

// withRulesAndTables loads in batches, as there may be more incidents than a statement takes parameters.
func (q Queries) withRulesAndTables(query *gorm.DB) ([]Incident, error) {
	incidents, err := scanIncidents(query.Order(worstFirst + ", id"))
	if err != nil {
		return nil, err
	}
	if err := q.loadCauses(incidents); err != nil {
		return nil, err
	}
	rules, tables := map[int64]*Rule{}, make(map[int64]*Table, len(incidents))
	noRule, noTable := new(Rule), new(Table)
	for i := range incidents {
		rules[incidents[i].RuleID], tables[incidents[i].TableID] = noRule, noTable
	}
	ruleRows, err := inBatches[Rule](q.db, "id", slices.Collect(maps.Keys(rules)))
	if err != nil {
		return nil, err
	}
	tableRows, err := inBatches[Table](q.db.Select("id, source_id, name"), "id", slices.Sorted(maps.Keys(tables)))
	for i := range ruleRows {
		rules[ruleRows[i].ID] = &ruleRows[i]
	}
	for i := range tableRows {
		tables[tableRows[i].ID] = &tableRows[i]
	}
	for i := range incidents {
		incidents[i].Rule, incidents[i].Table = *rules[incidents[i].RuleID], *tables[incidents[i].TableID]
	}
	return incidents, err
}

// StepsToAnnounce lists the latest step of each of those incidents.
func (q Queries) StepsToAnnounce(datasetID int64) ([]IncidentRevision, error) {
	return all[IncidentRevision](q.db.Where(
		"(incident_id, revision) IN (SELECT id, revision FROM incidents WHERE dataset_id = ? AND alert_due AND revision > 1)", datasetID))
}

// DueIncidentIDs lists some of a dataset's incidents whose alert is due.
func (q Queries) DueIncidentIDs(datasetID int64, most int) (ids []int64, err error) {
	err = q.db.Table("incidents").Where("dataset_id = ? AND alert_due", datasetID).Limit(most).Pluck("id", &ids).Error
	return ids, err
}

// LatestSteps gives, by id, the latest step of those among a few thousand incidents that were revised.
func (q Queries) LatestSteps(ids []int64) (map[int64]checks.Result, error) {
	rows, err := all[IncidentRevision](q.db.Where("(incident_id, revision) IN (SELECT id, revision FROM incidents WHERE id IN ? AND revision > 1)", ids))
	steps := make(map[int64]checks.Result, len(rows))
	for _, row := range rows {
		steps[row.IncidentID] = row.Detail
	}
	return steps, err
}

// DatasetsWithAlertsDue lists the datasets that have something left to announce, and no open scan to wait for.
func (q Queries) DatasetsWithAlertsDue() (ids []int64, err error) {
	err = q.db.Table("datasets").Where(`(open_scan_id = 0 OR deleted_at IS NOT NULL) AND (id IN (SELECT dataset_id FROM alert_drafts)
		OR EXISTS (SELECT 1 FROM incidents WHERE dataset_id = datasets.id AND alert_due))`).Pluck("id", &ids).Error
	return ids, err
}

// SaveIncidents adds or replaces incidents, and gives new ones their ids.
func (tx Tx) SaveIncidents(incidents ...*Incident) error {
	fresh := lists.Keep(incidents, func(i *Incident) bool { return i.ID == 0 })
	ids, err := tx.newIDs("incidents", len(fresh))
	if err != nil {
		return err
	}
	// Those that close must make way for any that open on the same table.
	ordered := append(lists.Keep(incidents, func(i *Incident) bool { return i.ID != 0 }), fresh...)
	for i, incident := range fresh {
		incident.ID = ids[i]
	}
	return writeIncidents.run(tx, ordered)
}

var writeIncidents = bulkWrite[*Incident]{
	table: "incidents",
	columns: "id, dataset_id, kind, rule_id, table_id, level, first_level, revision, before_id, before_object_id, after_id, " +
		"detail, opened_at, revised_at, acknowledged_by, acknowledged_at, closed_at, closed_by, close_reason, note, " +
		"announced_revision, alert_due, acknowledged_note, group_id, announced_group_id, breaking",
	key: "id",
	values: func(row **Incident) []any {
		i := *row
		return []any{
			i.ID, i.DatasetID, i.Kind, i.RuleID, i.TableID, i.Level, i.FirstLevel, i.Revision, i.BeforeID, i.BeforeObjectID, i.AfterID,
			asJSON{&i.Detail}, i.OpenedAt, i.RevisedAt, i.AcknowledgedBy, i.AcknowledgedAt, i.ClosedAt, i.ClosedBy, i.CloseReason, i.Note,
			i.AnnouncedRevision, i.AlertDue, i.AcknowledgedNote, i.GroupID, i.AnnouncedGroupID, i.Breaking,
		}
	},
}

// AddIncidentRevisions stores steps of incidents.
func (tx Tx) AddIncidentRevisions(revisions []IncidentRevision) error {
	return bulkWrite[IncidentRevision]{
		table:   "incident_revisions",
		columns: "incident_id, revision, scan_id, at, detail",
		values: func(r *IncidentRevision) []any {
			return []any{r.IncidentID, r.Revision, r.ScanID, r.At, asJSON{&r.Detail}}
		},
	}.run(tx, revisions)
}

const markAnnounced = "UPDATE incidents SET announced_revision = revision, announced_group_id = group_id, alert_due = FALSE"

// MarkAnnounced notes that all of a dataset's due alerts are on their way.
func (tx Tx) MarkAnnounced(datasetID int64) error {
	return tx.db.Exec(markAnnounced+" WHERE dataset_id = ? AND alert_due", datasetID).Error
}

// MarkIncidentsAnnounced is MarkAnnounced for a few thousand incidents.
func (tx Tx) MarkIncidentsAnnounced(ids []int64) error {
	return tx.db.Exec(markAnnounced+" WHERE id IN ?", ids).Error
}
