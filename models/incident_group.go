package models

import (
	"slices"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/spec"
)

// IncidentGroup is the incidents that one scan opened, or revised, in the same way under one rule. An incident
// that is revised moves on to another group, so all that a group holds is what it held when it was formed.
type IncidentGroup struct {
	ID        int64
	DatasetID int64
	ScanID    int64
	// ParentID is the group that its incidents were in before this revision, or 0.
	ParentID int64
	RuleID   int64
	Kind     IncidentKind
	Level    checks.Status
	// Digest tells it from the scan's other groups.
	Digest string
	// Size counts all that ever joined. It grows only while a large scan is being recorded.
	Size     int
	FormedAt time.Time
}

var writeGroups = bulkWrite[*IncidentGroup]{
	table:   "incident_groups",
	columns: "id, dataset_id, scan_id, parent_id, rule_id, kind, level, digest, size, formed_at",
	key:     "id",
	values: func(row **IncidentGroup) []any {
		g := *row
		return []any{g.ID, g.DatasetID, g.ScanID, g.ParentID, g.RuleID, g.Kind, g.Level, g.Digest, g.Size, g.FormedAt}
	},
}

// JoinGroups adds some groups of one scan to those with the same digests that its earlier parts stored, and gives each its id.
func (tx Tx) JoinGroups(scanID int64, groups []*IncidentGroup) error {
	digests := lists.Map(groups, func(g *IncidentGroup) string { return g.Digest })
	stored, err := inBatches[IncidentGroup](tx.db.Where("scan_id = ?", scanID), "digest", digests)
	if err != nil {
		return err
	}
	earlier := make(map[string]IncidentGroup, len(stored))
	for _, group := range stored {
		earlier[group.Digest] = group
	}
	ids, err := tx.newIDs("incident_groups", len(groups)-len(earlier))
	if err != nil {
		return err
	}
	for _, group := range groups {
		if before, found := earlier[group.Digest]; found {
			group.ID, group.Size, group.FormedAt = before.ID, before.Size+group.Size, before.FormedAt
		} else {
			group.ID, ids = ids[0], ids[1:]
		}
	}
	return writeGroups.run(tx, groups)
}

// IncidentGroups loads those of some groups that exist.
func (q Queries) IncidentGroups(ids []int64) ([]IncidentGroup, error) {
	return inBatches[IncidentGroup](q.db.Order("id"), "id", ids)
}

// GroupSummary is how a group stands now.
type GroupSummary struct {
	IncidentGroup
	// Open includes the Acknowledged.
	Open, Acknowledged, Closed int
	Stragglers                 spec.Stragglers
}

// GroupSummary loads a group, with the names of a hundred stragglers at most.
func (q Queries) GroupSummary(id int64) (GroupSummary, error) {
	group, err := one[IncidentGroup](q.db.Where("id = ?", id), "group of incidents")
	if err != nil {
		return GroupSummary{}, err
	}
	summaries, err := q.summarise([]IncidentGroup{group}, 100)
	if err != nil {
		return GroupSummary{}, err
	}
	return *summaries[id], nil
}

// GroupSummaries loads, by id, those of some groups that more than one incident joined. Each names ten stragglers at most.
func (q Queries) GroupSummaries(ids []int64) (map[int64]*GroupSummary, error) {
	groups, err := inBatches[IncidentGroup](q.db.Where("size > 1"), "id", lists.Unique(ids))
	if err != nil {
		return nil, err
	}
	return q.summarise(groups, 10)
}

func (q Queries) summarise(groups []IncidentGroup, mostNames int) (map[int64]*GroupSummary, error) {
	summaries := make(map[int64]*GroupSummary, len(groups))
	for _, group := range groups {
		summaries[group.ID] = &GroupSummary{IncidentGroup: group}
	}
	const counts = "group_id, COUNT(*), COUNT(closed_at), COUNT(acknowledged_at) FILTER (WHERE closed_at IS NULL)"
	for ids := range slices.Chunk(lists.Map(groups, func(g IncidentGroup) int64 { return g.ID }), batchSize) {
		var id int64
		var total, closed, acknowledged int
		query := q.db.Table("incidents").Select(counts).Where("group_id IN ?", ids).Group("group_id")
		err := eachRow(query, []any{&id, &total, &closed, &acknowledged}, func() error {
			summaries[id].Open, summaries[id].Closed, summaries[id].Acknowledged = total-closed, closed, acknowledged
			return nil
		})
		if err != nil {
			return nil, err
		}
		if err := q.loadStragglers(summaries, ids, mostNames); err != nil {
			return nil, err
		}
	}
	return summaries, nil
}

// GroupMembers lists a group's incidents with their datasets, rules and tables: open ones first, then in the scan's order.
func (q Queries) GroupMembers(groupID int64, search string, page Page) (Paged[Incident], error) {
	query := q.ofTablesNamed(q.db.Table("incidents").Where("group_id = ?", groupID), search)
	list, err := counted[Incident](query, page)
	if err != nil {
		return list, err
	}
	const order = "closed_at IS NOT NULL, id"
	var ids []int64
	if err := query.Order(order).Offset(page.Offset()).Limit(page.Size).Pluck("id", &ids).Error; err != nil {
		return list, err
	}
	list.Items, err = q.IncidentsInOrder(ids)
	return list, err
}
