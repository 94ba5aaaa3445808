package incident

import "schemawatch/models"

// Refine swaps the snapshots of a rule's open incident for ones that say more of the same schemas. That is no revision.
func (t *Tracker) Refine(ruleID, tableID int64, better func(snapshotID int64) int64) {
	for _, kind := range []models.IncidentKind{models.ChangeIncident, models.ExpectationIncident} {
		incident := t.open[key{kind, ruleID, tableID}]
		if incident == nil {
			continue
		}
		if before, after := better(incident.BeforeID), better(incident.AfterID); before != incident.BeforeID || after != incident.AfterID {
			incident.BeforeID, incident.AfterID = before, after
			t.changed = append(t.changed, incident)
		}
	}
}
