// Package incident opens, revises and closes incidents: by what a scan finds,
// by a person's word, or because an edit stopped watching their table.
package incident

import (
	"cmp"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/alike"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

type key struct {
	kind            models.IncidentKind
	ruleID, tableID int64
}

// Tracker collects what one scan does to a dataset's incidents.
type Tracker struct {
	scan *models.Scan
	// all holds the incidents that were open before the scan, then those that it opened.
	all  []*models.Incident
	open map[key]*models.Incident
	// checked holds the incidents whose rule and table the scan has come across.
	checked map[*models.Incident]bool
	changed []*models.Incident
	steps   map[*models.Incident]checks.Result
}

// NewTracker starts from a dataset's open incidents.
func NewTracker(open []models.Incident, scan *models.Scan) *Tracker {
	t := &Tracker{
		scan: scan, open: make(map[key]*models.Incident, len(open)),
		checked: map[*models.Incident]bool{}, steps: map[*models.Incident]checks.Result{},
	}
	for i := range open {
		t.all = append(t.all, &open[i])
		t.open[key{open[i].Kind, open[i].RuleID, open[i].TableID}] = &open[i]
	}
	return t
}

// IsOpen reports whether a rule has an open incident of some kind for a table.
func (t *Tracker) IsOpen(kind models.IncidentKind, ruleID, tableID int64) bool {
	incident := t.open[key{kind, ruleID, tableID}]
	return incident != nil && incident.Open()
}

// markChecked returns the open incident, if there is one, so that Finish leaves it alone.
func (t *Tracker) markChecked(k key) *models.Incident {
	incident := t.open[k]
	if incident != nil {
		t.checked[incident] = true
	}
	return incident
}

func (t *Tracker) start(kind models.IncidentKind, rule models.Rule, table models.Table, before spec.Version) *models.Incident {
	incident := &models.Incident{
		DatasetID: t.scan.DatasetID, Kind: kind, RuleID: rule.ID, Rule: rule, TableID: table.ID, Table: table,
		OpenedAt: t.scan.StartedAt, BeforeID: before.SnapshotID, BeforeObjectID: before.ObjectID,
	}
	t.all = append(t.all, incident)
	t.checked[incident] = true
	return incident
}

// revise adds a step to an incident. Whole is the difference from before it opened.
func (t *Tracker) revise(incident *models.Incident, step checks.Result, whole []checks.Change, afterID int64) {
	incident.Revision++
	incident.FirstLevel = cmp.Or(incident.FirstLevel, step.Status)
	incident.Level = checks.Worst(cmp.Or(incident.Level, step.Status), step.Status)
	incident.AfterID, incident.RevisedAt, incident.AlertDue = afterID, t.scan.StartedAt, true
	incident.AcknowledgedBy, incident.AcknowledgedAt, incident.AcknowledgedNote = "", nil, ""
	incident.Detail = step
	incident.Detail.Changes = whole
	if incident.Kind == models.ChangeIncident && step.Status == incident.Level {
		incident.Cause = &models.IncidentRevision{Revision: incident.Revision, Detail: step}
	}
	t.steps[incident] = step
	t.changed = append(t.changed, incident)
}

func (t *Tracker) close(incident *models.Incident, reason models.CloseReason) {
	markClosed(incident, reason, "", t.scan.StartedAt)
	t.changed = append(t.changed, incident)
}

func markClosed(incident *models.Incident, reason models.CloseReason, by string, at time.Time) {
	incident.ClosedAt, incident.ClosedBy, incident.CloseReason, incident.AlertDue = &at, by, reason, true
}

// Finish closes the incidents whose rule or table the scan did not come across.
// A change incident outlives its table.
func (t *Tracker) Finish() {
	for _, incident := range t.all {
		switch {
		case t.checked[incident]:
		case incident.Kind == models.ReadErrorIncident:
			t.close(incident, models.Resolved)
		case incident.Kind == models.ExpectationIncident:
			t.close(incident, models.NoLongerWatched)
		}
	}
}

// Save stores the incidents that changed, with their new steps and groups.
func (t *Tracker) Save(tx models.Tx) error {
	t.changed = lists.Unique(t.changed)
	for _, incident := range t.changed {
		incident.Breaking = alike.Breaking(incident.Detail.Changes)
	}
	if err := t.nameTables(tx); err != nil {
		return err
	}
	if err := t.regroup(tx); err != nil {
		return err
	}
	if err := tx.SaveIncidents(t.changed...); err != nil {
		return err
	}
	revisions := make([]models.IncidentRevision, 0, len(t.steps))
	for _, incident := range t.changed {
		if step, ok := t.steps[incident]; ok {
			revisions = append(revisions, models.IncidentRevision{
				IncidentID: incident.ID, Revision: incident.Revision, ScanID: t.scan.ID, At: t.scan.StartedAt, Detail: step,
			})
		}
	}
	return tx.AddIncidentRevisions(revisions)
}
