package models

import (
	"cmp"
	"slices"

	"gorm.io/gorm"

	"schemawatch/internal/lib/lists"
)

// IncidentEntry is a line of a list: an incident, or a group with one of its incidents as an example.
type IncidentEntry struct {
	Incident
	// Group is nil for an incident that stands alone.
	Group *GroupSummary
}

// Count is the number of incidents that the entry stands for. A group's open and closed ones are entries apart.
func (e IncidentEntry) Count() int {
	switch {
	case e.Group == nil:
		return 1
	case e.Open():
		return e.Group.Open
	default:
		return e.Group.Closed
	}
}

// IncidentEntries is Incidents with each group once. A search is for tables, so it lists them one by one.
func (q Queries) IncidentEntries(filter IncidentFilter, page Page) (list Paged[IncidentEntry], err error) {
	if filter.Search != "" || filter.TableID != 0 {
		found, err := q.Incidents(filter, page)
		entries := lists.Map(found.Items, func(i Incident) IncidentEntry { return IncidentEntry{Incident: i} })
		return Paged[IncidentEntry]{Items: entries, Total: found.Total, More: found.More}, err
	}
	ids, err := q.firstOfEachGroup(filter, page)
	if err != nil {
		return list, err
	}
	incidents, err := q.IncidentsInOrder(ids.Items)
	if err != nil {
		return list, err
	}
	groups, err := q.GroupSummaries(lists.Map(incidents, func(i Incident) int64 { return i.GroupID }))
	list.Total, list.More = ids.Total, ids.More
	for _, incident := range incidents {
		entry := IncidentEntry{incident, groups[incident.GroupID]}
		if entry.Count() < 2 && !filter.Grouped {
			entry.Group = nil
		}
		list.Items = append(list.Items, entry)
	}
	return list, err
}

// firstOfEachGroup gives a page of the ids of the incidents that stand for the entries.
func (q Queries) firstOfEachGroup(filter IncidentFilter, page Page) (Paged[int64], error) {
	query, err := q.filteredIncidents(filter)
	if err != nil {
		return Paged[int64]{}, err
	}
	states := []IncidentState{OpenState, ClosedState}
	if _, known := stateConditions[filter.State]; known {
		states = []IncidentState{filter.State}
	}
	var ids []int64
	listed := map[int64]bool{}
	full := func() bool { return page.Rough && len(ids) > page.roughEnd() }
	for _, state := range states {
		// Most lists have their fill long before their end, so each read starts again and goes much further.
		for limit, read := 2*page.roughEnd(), 0; !full(); limit, read = limit*64, 0 {
			var id, groupID int64
			rows := query.Session(&gorm.Session{}).Select("id, group_id").Where(stateConditions[state]).Order(state.order()).Limit(limit)
			err := eachRow(rows, []any{&id, &groupID}, func() error {
				// An incident in no group goes by its own id, below zero.
				if key := cmp.Or(groupID, -id); !listed[key] {
					listed[key], ids = true, append(ids, id)
				}
				read++
				return nil
			})
			if err != nil {
				return Paged[int64]{}, err
			}
			if read < limit {
				break
			}
		}
		if !filter.Grouped {
			clear(listed)
		}
	}
	list := PageOf(ids, page)
	if full() {
		list.Total, list.More = page.roughEnd(), true
	}
	return list, nil
}

// IncidentsInOrder loads some incidents with their datasets, rules, tables and causes.
func (q Queries) IncidentsInOrder(ids []int64) ([]Incident, error) {
	incidents, err := inBatches[Incident](withSubjects(q.db), "id", ids)
	if err != nil {
		return nil, err
	}
	places := make(map[int64]int, len(ids))
	for place, id := range ids {
		places[id] = place
	}
	slices.SortFunc(incidents, func(a, b Incident) int { return places[a.ID] - places[b.ID] })
	return incidents, q.loadCauses(incidents)
}
