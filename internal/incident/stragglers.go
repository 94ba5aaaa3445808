package incident

import (
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/alike"
	"schemawatch/internal/lib/lists"
	"schemawatch/models"
)

// schemasAtOnce bounds the schemas in memory.
const schemasAtOnce = 500

// suspect is a table that stayed out of a group which most tables of its name are in.
type suspect struct {
	models.WatchedNamesake
	rest models.Namesakes
}

// FindStragglers notes the tables that the migrations behind a recorded scan's groups missed.
func FindStragglers(tx models.Tx, sourceID, scanID int64) error {
	all, err := tx.NamesakesIn(scanID)
	if err != nil {
		return err
	}
	for _, ofRule := range alike.Gather(all, func(n models.Namesakes) int64 { return n.RuleID }) {
		suspects, err := suspectsOf(tx, sourceID, ofRule)
		if err != nil {
			return err
		}
		for batch := range slices.Chunk(suspects, schemasAtOnce) {
			if err := keepThoseBehind(tx, batch); err != nil {
				return err
			}
		}
	}
	return nil
}

func suspectsOf(tx models.Tx, sourceID int64, ofRule []models.Namesakes) (suspects []suspect, err error) {
	watched, err := tx.WatchedNamesakes(sourceID, ofRule[0].RuleID, lists.Map(ofRule, func(n models.Namesakes) string { return n.LowerName }))
	// Only the largest group of a name can hold most of its tables.
	largest, outside := map[string]models.Namesakes{}, map[string]int{}
	for _, namesakes := range ofRule {
		if namesakes.Count > largest[namesakes.LowerName].Count {
			largest[namesakes.LowerName] = namesakes
		}
	}
	for _, table := range watched {
		if rest := largest[table.LowerName]; table.GroupID != rest.GroupID {
			suspects = append(suspects, suspect{table, rest})
			outside[table.LowerName]++
		}
	}
	return slices.DeleteFunc(suspects, func(s suspect) bool { return outside[s.LowerName] >= s.rest.Count }), err
}

// keepThoseBehind looks at the columns, as a table may have been migrated before the rest, or together with something else.
func keepThoseBehind(tx models.Tx, suspects []suspect) error {
	incidents, err := tx.IncidentsByID(lists.Unique(lists.Map(suspects, func(s suspect) int64 { return s.rest.IncidentID })))
	if err != nil {
		return err
	}
	steps, err := tx.LatestSteps(lists.Map(incidents, func(i models.Incident) int64 { return i.ID }))
	if err != nil {
		return err
	}
	examples, snapshotIDs := map[int64]models.Incident{}, lists.Map(suspects, func(s suspect) int64 { return s.SnapshotID })
	for _, incident := range incidents {
		if step, revised := steps[incident.ID]; revised {
			incident.Detail = step
		}
		examples[incident.ID], snapshotIDs = incident, append(snapshotIDs, incident.AfterID)
	}
	schemas, err := tx.Schemas(lists.Unique(snapshotIDs)...)
	if err != nil {
		return err
	}
	var stragglers []models.Straggler
	for _, s := range suspects {
		example := examples[s.rest.IncidentID]
		if alike.Lacks(s.Name, checks.Diff(schemas[s.SnapshotID], schemas[example.AfterID]), example.Table.Name, example.Detail.Changes) {
			stragglers = append(stragglers, models.Straggler{GroupID: s.rest.GroupID, TableID: s.TableID, SnapshotID: s.SnapshotID})
		}
	}
	return tx.AddStragglers(stragglers)
}
