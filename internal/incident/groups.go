package incident

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"schemawatch/checks"
	"schemawatch/internal/alike"
	"schemawatch/models"
)

// regroup puts each incident that the scan opened or revised with the others to which it did the same.
func (t *Tracker) regroup(tx models.Tx) error {
	var groups []*models.IncidentGroup
	byDigest := map[string]*models.IncidentGroup{}
	joins := make(map[*models.Incident]*models.IncidentGroup, len(t.steps))
	for _, incident := range t.changed {
		step, revised := t.steps[incident]
		// One from before there were groups stays alone, as it may have an alert of its own to resolve.
		if !revised || joins[incident] != nil || incident.ID != 0 && incident.GroupID == 0 {
			continue
		}
		digest := digestOf(incident, step)
		if byDigest[digest] == nil {
			byDigest[digest] = &models.IncidentGroup{
				DatasetID: incident.DatasetID, ScanID: t.scan.ID, ParentID: incident.GroupID, RuleID: incident.RuleID,
				Kind: incident.Kind, Level: incident.Level, Digest: digest, FormedAt: t.scan.StartedAt,
			}
			groups = append(groups, byDigest[digest])
		}
		joins[incident] = byDigest[digest]
		joins[incident].Size++
	}
	err := tx.JoinGroups(t.scan.ID, groups)
	for incident, group := range joins {
		incident.GroupID = group.ID
	}
	return err
}

// digestOf takes in the group that an incident comes from, so that all in a group have the same history too.
func digestOf(incident *models.Incident, step checks.Result) string {
	key := fmt.Appendln(nil, incident.GroupID, incident.Kind, incident.RuleID, incident.Level, incident.TableID == 0)
	key = append(key, alike.Key(incident.Table.Name, incident.Detail)...)
	if incident.Revision > 1 {
		key = fmt.Appendln(key, step.Status, alike.Key(incident.Table.Name, step))
	}
	sum := sha256.Sum256(key)
	return hex.EncodeToString(sum[:16])
}

// nameTables gives the revised incidents their tables, without which they were loaded.
func (t *Tracker) nameTables(tx models.Tx) error {
	var ids []int64
	for incident := range t.steps {
		if incident.Table.ID != incident.TableID {
			ids = append(ids, incident.TableID)
		}
	}
	rows, err := tx.TablesByID(ids)
	tables := make(map[int64]models.Table, len(rows))
	for _, row := range rows {
		tables[row.ID] = row
	}
	for incident := range t.steps {
		if row, found := tables[incident.TableID]; found {
			incident.Table = row
		}
	}
	return err
}
