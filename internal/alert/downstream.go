package alert

import (
	"schemawatch/internal/lineage"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

const (
	// keptNodes is more than any channel has room for.
	keptNodes = 100
	// tracedMembers bounds the incidents of one group that are traced by themselves. The group's own trace has them all.
	tracedMembers = 100
)

// addDownstream notes what each open incident hits, and what any member of each group does.
func addDownstream(q models.Queries, sourceID int64, items []models.AlertItem, groups map[int64]spec.AlertGroup) error {
	graph, err := q.Lineage(sourceID)
	if err != nil || len(graph.Projects) == 0 {
		return err
	}
	// The store's write lock is held, so the walks end where no message would have room for them.
	var budget lineage.Budget
	members := map[int64][]lineage.Changed{}
	for i := range items {
		event := &items[i].Event
		if event.Type == spec.Closed {
			continue
		}
		changed := lineage.Changed{Table: event.Table, Changes: event.Changes}
		members[event.GroupID] = append(members[event.GroupID], changed)
		if !budget.Spent() && (event.GroupID == 0 || len(members[event.GroupID]) <= tracedMembers) {
			event.Downstream = budget.Fit(graph.Trace(changed).BeyondViews()).First(keptNodes)
		}
	}
	budget = lineage.Budget{}
	for _, item := range items {
		id := item.Event.GroupID
		if group, found := groups[id]; found && len(members[id]) > 1 && !budget.Spent() {
			group.Downstream = budget.Fit(graph.Trace(members[id]...).BeyondViews()).First(keptNodes)
			groups[id], members[id] = group, nil
		}
	}
	return nil
}
