package alike

import "schemawatch/checks"

// CauseRanks gives each table of some findings a rank, by which a cause comes before what it brought down: 2 if
// its changes hit another finding's table, 1 if it is also hit itself, as a view between two others is, and else 0.
func CauseRanks[T any](findings []T, of func(T) (table string, changes []checks.Change)) map[string]int {
	changed := map[string]bool{}
	for _, finding := range findings {
		if table, changes := of(finding); len(changes) > 0 {
			changed[table] = true
		}
	}
	ranks, isHit := map[string]int{}, map[string]bool{}
	for _, finding := range findings {
		table, changes := of(finding)
		for _, change := range changes {
			for _, hit := range change.Hits {
				if !change.Ignored && hit.Name != table && changed[hit.Name] {
					ranks[table], isHit[hit.Name] = 2, true
				}
			}
		}
	}
	for table := range ranks {
		if isHit[table] {
			ranks[table] = 1
		}
	}
	return ranks
}
