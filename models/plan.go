package models

import (
	"time"

	"gorm.io/gorm"

	"schemawatch/checks"
)

// Plan announces some changes of a source's tables as intended.
type Plan struct {
	ID          int64
	SourceID    int64
	Source      Source
	Note, Link  string
	CreatedBy   string
	CreatedAt   time.Time
	ExpiresAt   time.Time
	CancelledBy string
	CancelledAt *time.Time
	TableCount  int
	ChangeCount int
	// Waiting counts the changes that no scan has found yet.
	Waiting int
}

// PlanState is how far a plan has come.
type PlanState string

// The states of a plan.
const (
	PlanWaiting   PlanState = "waiting"
	PlanDone      PlanState = "done"
	PlanExpired   PlanState = "expired"
	PlanCancelled PlanState = "cancelled"
)

// State is the plan's at some time.
func (p Plan) State(now time.Time) PlanState {
	switch {
	case p.CancelledAt != nil:
		return PlanCancelled
	case p.Waiting == 0:
		return PlanDone
	case !p.InForce(now):
		return PlanExpired
	}
	return PlanWaiting
}

// InForce stays true for a plan that is done, as some datasets may scan later than others.
func (p Plan) InForce(now time.Time) bool { return p.CancelledAt == nil && p.ExpiresAt.After(now) }

const planInForce = "cancelled_at IS NULL AND expires_at > ?"

// PlannedTable is what a plan holds for one table.
type PlannedTable struct {
	PlanID int64
	// Name is as a Table's.
	Name    string
	Changes []PlannedChange `gorm:"serializer:json;not null"`
	// Proposed encodes the schema that the changes lead to. It is empty for a drop.
	Proposed []byte
	// Watched is true if a dataset covered the table when the plan was made.
	Watched  bool
	Breaking bool
	Waiting  int
	// SettledAt is when a scan first found all that the plan adds to the table just as proposed.
	SettledAt *time.Time
}

// PlannedChange is one change of a plan. Its JSON is stored.
type PlannedChange struct {
	checks.Change
	// FoundAt is the end of the read in which a scan first found the change.
	FoundAt *time.Time `json:"found_at,omitempty"`
}

func (q Queries) plans() *gorm.DB {
	return q.db.Preload("Source").Where("source_id IN (SELECT id FROM sources WHERE deleted_at IS NULL)")
}

// Plan loads a plan with its source.
func (q Queries) Plan(id int64) (Plan, error) {
	return one[Plan](q.plans().Where("id = ?", id), "plan")
}

// PlanFilter narrows a list of plans. Zero fields do not.
type PlanFilter struct {
	SourceID int64
	// WaitingAt keeps the plans that are waiting at that time.
	WaitingAt time.Time
}

// Plans lists plans with their sources, newest first.
func (q Queries) Plans(filter PlanFilter, page Page) (Paged[Plan], error) {
	query := q.plans().Where(&Plan{SourceID: filter.SourceID})
	if !filter.WaitingAt.IsZero() {
		query = query.Where("waiting > 0 AND "+planInForce, filter.WaitingAt)
	}
	return paged[Plan](query, "id DESC", page)
}

// PlansInForce lists a source's plans that are neither cancelled nor expired, newest first.
func (q Queries) PlansInForce(sourceID int64, now time.Time) ([]Plan, error) {
	return all[Plan](q.db.Where("source_id = ? AND "+planInForce, sourceID, now).Order("id DESC"))
}

// PlannedTablesInForce loads what those plans hold for some tables, the newest plan's first.
func (q Queries) PlannedTablesInForce(sourceID int64, now time.Time, names []string) ([]PlannedTable, error) {
	query := q.db.Where("plan_id IN (SELECT id FROM plans WHERE source_id = ? AND "+planInForce+")", sourceID, now)
	return inBatches[PlannedTable](query.Order("plan_id DESC"), "name", names)
}

// PlannedTables lists a plan's tables without their schemas: first those with something to come, and of those the breaking ones.
func (q Queries) PlannedTables(planID int64, search string, page Page) (Paged[PlannedTable], error) {
	query := containing(q.db.Omit("proposed").Where("plan_id = ?", planID), search, "name")
	return paged[PlannedTable](query, "waiting = 0, breaking DESC, name", page)
}

// SavePlan adds or replaces a plan, without its tables.
func (tx Tx) SavePlan(plan *Plan) error { return tx.db.Omit("Source").Save(plan).Error }

// SavePlannedTables adds or replaces tables of plans.
func (tx Tx) SavePlannedTables(tables []PlannedTable) error {
	return bulkWrite[PlannedTable]{
		table: "planned_tables", columns: "plan_id, name, changes, proposed, watched, breaking, waiting, settled_at", key: "plan_id, name",
		values: func(t *PlannedTable) []any {
			return []any{t.PlanID, t.Name, asJSON{&t.Changes}, t.Proposed, t.Watched, t.Breaking, t.Waiting, t.SettledAt}
		},
	}.run(tx, tables)
}
