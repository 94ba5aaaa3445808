package incident

import (
	"cmp"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/alike"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// Table is a table as one scan found it.
type Table struct {
	Row models.Table
	// Last is what the store saw before the scan. Now is zero if the table is gone or was not read.
	Last, Now spec.Version
	// ChangesSince lists the changes from an earlier version to Now.
	ChangesSince func(spec.Version) []checks.Change
}

// VersionBefore is the table as it was before an incident opened.
func VersionBefore(incident *models.Incident) spec.Version {
	return spec.Version{SnapshotID: incident.BeforeID, ObjectID: incident.BeforeObjectID}
}

// TrackChange takes a change rule's result for a table that changed, went or came back.
func (t *Tracker) TrackChange(table Table, rule *models.Rule, baseline spec.Version, result checks.Result) {
	planned, result := SplitPlanned(&rule.Spec, result)
	t.acceptPlanned(table, rule, baseline, planned, result.Changes)
	incident := t.markChecked(key{models.ChangeIncident, rule.ID, table.Row.ID})
	if incident == nil {
		if result.Status != checks.Pass {
			incident = t.start(models.ChangeIncident, *rule, table.Row, baseline)
			t.revise(incident, result, result.Changes, table.Now.SnapshotID)
			incident.Detail.Apart = planned.Changes
		}
		return
	}
	whole, apart := setApart(table.ChangesSince(VersionBefore(incident)), slices.Concat(incident.Detail.Apart, planned.Changes), result.Changes)
	switch {
	case !alike.AnyCounted(whole) && result.Status.Rank() <= incident.Level.Rank() && !hides(apart, incident.Detail.Changes):
		t.close(incident, models.Reverted)
	case len(planned.Changes) > 0 && !alike.AnyCounted(result.Changes):
		t.passBy(incident, whole, apart, table.Now.SnapshotID)
	default:
		t.revise(incident, result, whole, table.Now.SnapshotID)
		incident.Detail.Apart = apart
	}
}

// Withdraw closes the change incident of a table that went as if it had never come.
func (t *Tracker) Withdraw(table Table, rule *models.Rule) {
	if incident := t.markChecked(key{models.ChangeIncident, rule.ID, table.Row.ID}); incident != nil {
		t.close(incident, models.Reverted)
	}
}

// TrackPeers takes a same schema rule's result, whose changes lead from the reference to the table.
func (t *Tracker) TrackPeers(table Table, rule *models.Rule, reference spec.Version, result checks.Result) {
	incident := t.markChecked(key{models.ExpectationIncident, rule.ID, table.Row.ID})
	switch {
	case result.Status == checks.Pass && incident != nil:
		t.close(incident, models.Resolved)
	case result.Status != checks.Warn && result.Status != checks.Fail:
	case incident == nil:
		incident = t.start(models.ExpectationIncident, *rule, table.Row, reference)
		t.revise(incident, result, result.Changes, table.Now.SnapshotID)
	case result.Status.Rank() > incident.Level.Rank() || differsAnew(result, incident.Detail):
		incident.BeforeID = reference.SnapshotID
		t.revise(incident, result, result.Changes, table.Now.SnapshotID)
	case incident.BeforeID != reference.SnapshotID || incident.AfterID != table.Now.SnapshotID || incident.Detail.Message != result.Message:
		// A table that catches up in part, or a reference that gains a table, is worth no alert.
		incident.BeforeID, incident.AfterID, incident.Detail = reference.SnapshotID, table.Now.SnapshotID, result
		t.changed = append(t.changed, incident)
	}
}

// differsAnew reports whether a table is unlike its peers in a way that it was not before.
func differsAnew(now, before checks.Result) bool {
	if len(now.Changes) == 0 {
		return len(before.Changes) > 0 // It is missing altogether now.
	}
	type difference struct {
		kind          checks.ChangeKind
		column, after string
	}
	differenceOf := func(c checks.Change) difference {
		if c.Kind == checks.ColumnIndexChange {
			c.After = ""
		}
		return difference{c.Kind, c.Column, c.After}
	}
	known := lists.Set(lists.Map(before.Changes, differenceOf))
	return slices.ContainsFunc(now.Changes, func(c checks.Change) bool { return !c.Ignored && !known[differenceOf(c)] })
}

// Skipped says whether a failed expectation kept a table's change rules from running.
type Skipped struct {
	Any bool
	// Baseline is the first that one of those rules has.
	Baseline spec.Version
}

// TrackExpectation takes an expected schema rule's result.
func (t *Tracker) TrackExpectation(table Table, rule *models.Rule, result checks.Result, skipped Skipped) {
	incident := t.markChecked(key{models.ExpectationIncident, rule.ID, table.Row.ID})
	violated := result.Status == checks.Warn || result.Status == checks.Fail
	switch {
	case violated && incident == nil:
		before := cmp.Or(skipped.Baseline, table.Last, table.Now)
		result.Changes = table.ChangesSince(before)
		incident = t.start(models.ExpectationIncident, *rule, table.Row, before)
		t.revise(incident, result, result.Changes, table.Now.SnapshotID)
	case violated:
		t.reviseViolation(incident, table, result, skipped)
	case result.Status == checks.Pass && incident != nil:
		t.close(incident, models.Resolved)
	}
}

// reviseViolation adds a step only if there is something new to tell.
func (t *Tracker) reviseViolation(incident *models.Incident, table Table, step checks.Result, skipped Skipped) {
	var sinceRevised []checks.Change
	if incident.AfterID != table.Now.SnapshotID {
		sinceRevised = table.ChangesSince(spec.Version{SnapshotID: incident.AfterID, ObjectID: table.Last.ObjectID})
	}
	// Change rules that ran report the changes themselves.
	if step.Status == checks.Fail && skipped.Any {
		step.Changes = sinceRevised
	}
	worse := step.Status.Rank() > incident.Level.Rank()
	if len(step.Changes) > 0 || worse || !sameViolations(step.Violations, incident.Detail.Violations, sinceRevised) {
		t.revise(incident, step, table.ChangesSince(VersionBefore(incident)), table.Now.SnapshotID)
	}
}

// sameViolations ignores the actual type while the table has not changed, as a server upgrade can respell it.
func sameViolations(now, before []checks.Violation, changes []checks.Change) bool {
	return slices.EqualFunc(now, before, func(a, b checks.Violation) bool {
		if len(changes) == 0 {
			a.Actual = b.Actual
		}
		return a == b
	})
}

// TrackReadError takes why a table, or for the zero Table the whole source, could not be read.
// A new cause is no new revision: a timeout after refused connections is not worth a second alert.
func (t *Tracker) TrackReadError(table models.Table, cause string) {
	incident := t.markChecked(key{kind: models.ReadErrorIncident, tableID: table.ID})
	switch {
	case incident == nil:
		incident = t.start(models.ReadErrorIncident, models.Rule{}, table, spec.Version{})
		t.revise(incident, checks.Result{Status: checks.Error, Message: cause}, nil, 0)
	case incident.Detail.Message != cause:
		incident.Detail.Message = cause
		t.changed = append(t.changed, incident)
	}
}

// KeepReadError leaves a table's read error open, though this scan gave no Error for it.
func (t *Tracker) KeepReadError(table models.Table) {
	t.markChecked(key{kind: models.ReadErrorIncident, tableID: table.ID})
}
