package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/txn"
	"schemawatch/models"
)

// Ledger holds what a source's plans say of some tables, and what a scan has used of it.
type Ledger struct {
	sourceID int64
	// plans are those in force, newest first.
	plans   []models.Plan
	byTable map[string][]*entry
	changed []*entry
	// found counts, by plan, the changes that were found for the first time.
	found map[*models.Plan]int
}

// Load takes one query if the source has no plan in force.
func Load(q models.Queries, sourceID int64, now time.Time, tables []string) (l *Ledger, err error) {
	l = &Ledger{sourceID: sourceID, byTable: map[string][]*entry{}, found: map[*models.Plan]int{}}
	if l.plans, err = q.PlansInForce(sourceID, now); err != nil || len(l.plans) == 0 {
		return l, err
	}
	byID := make(map[int64]*models.Plan, len(l.plans))
	for i := range l.plans {
		byID[l.plans[i].ID] = &l.plans[i]
	}
	rows, err := q.PlannedTablesInForce(sourceID, now, tables)
	for _, row := range rows {
		// Outside a transaction, a plan may have been made between the two queries.
		if byID[row.PlanID] == nil {
			continue
		}
		e, err := newEntry(row, byID[row.PlanID])
		if err != nil {
			return l, fmt.Errorf("read plan %d: %w", row.PlanID, err)
		}
		l.byTable[row.Name] = append(l.byTable[row.Name], e)
	}
	return l, err
}

// Holds reports whether any plan is about a table.
func (l *Ledger) Holds(table string) bool { return len(l.byTable[table]) > 0 }

// Finding is some changes of a table.
type Finding struct {
	Table   string
	Changes []checks.Change
	// Schema is what the changes lead to, or nil for a drop.
	Schema *checks.Schema
	// IsNew is true if they lead from another table's schema, or from before the table was dropped.
	IsNew bool
}

// Use returns a scan's changes with the planned ones marked, and notes them as found at some time.
//
// Since is when the schema that they lead from was seen. Whoever last looked before a change was first
// found sees that same occurrence. Whoever looked later, and sees the change, sees it made again.
func (l *Ledger) Use(f Finding, since, at time.Time) []checks.Change {
	isFirst := func(foundAt *time.Time) bool { return foundAt == nil || !since.After(*foundAt) }
	changes := slices.Clone(f.Changes)
	plans := l.stackOf(f, isFirst)
	for i, c := range changes {
		for _, part := range plans.sumOf(c) {
			l.noteFound(part.entry, part.planned, at)
			changes[i].Planned = refTo(part.plan)
		}
	}
	// One occurrence uses up every plan that holds it.
	for _, m := range plans.matches {
		e := m.entry
		for i, c := range changes {
			planned := m.find(c)
			if planned != nil {
				l.noteFound(e, planned, at)
			}
			if planned != nil && isFirst(planned.FoundAt) || planned == nil && m.isStep(c, f.IsNew, isFirst) {
				changes[i].Planned = cmp.Or(c.Planned, refTo(e.plan))
			}
		}
		if e.SettledAt == nil && m.isSettled() {
			e.SettledAt = &at
			l.changed = append(l.changed, e)
		}
	}
	return changes
}

func (l *Ledger) noteFound(e *entry, planned *models.PlannedChange, at time.Time) {
	if planned.FoundAt == nil {
		planned.FoundAt = &at
		e.Waiting--
		l.found[e.plan]++
		l.changed = append(l.changed, e)
	}
}

// isStep reports whether a change is part of a planned add. A comparison shows a new table or column as one
// change. A scan may see a table arrive under a new name, or a column get its NOT NULL some time after it came.
func (m match) isStep(c checks.Change, isNew bool, isFirst func(foundAt *time.Time) bool) bool {
	add := m.added(c)
	if add != nil && isNew && add.Kind == checks.TableAdd {
		return isFirst(add.FoundAt)
	}
	return add != nil && add.FoundAt != nil && !c.Breaking && isFirst(m.SettledAt)
}

func refTo(plan *models.Plan) *checks.PlanRef { return &checks.PlanRef{ID: plan.ID, Note: plan.Note} }

// Save stores what Use has noted. The ledger must have been loaded in the same transaction.
func (l *Ledger) Save(tx txn.Tx) error {
	rows := lists.Map(lists.Unique(l.changed), func(e *entry) models.PlannedTable { return e.PlannedTable })
	if err := tx.SavePlannedTables(rows); err != nil {
		return err
	}
	tx.Actor = cmp.Or(tx.Actor, "Schemawatch")
	for _, plan := range slices.SortedFunc(maps.Keys(l.found), func(a, b *models.Plan) int { return cmp.Compare(a.ID, b.ID) }) {
		plan.Waiting -= l.found[plan]
		if err := tx.SavePlan(plan); err != nil {
			return err
		}
		detail := fmt.Sprintf("plan %d: %s found, %s to come", plan.ID, plain.Count(l.found[plan], "change", "changes"), plain.Number(plan.Waiting))
		if err := tx.Audit("plan.use", plan.Note, detail); err != nil {
			return err
		}
	}
	return nil
}
