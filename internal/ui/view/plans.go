package view

import (
	"fmt"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/ui/paths"
	"schemawatch/models"
)

// PlansLink leads to the list of plans.
var PlansLink = Link{Label: "Planned changes", Path: paths.Plans}

// Plans is the list of plans.
type Plans struct {
	Plans  []models.Plan
	Paging Paging
	// Any is false until a plan has been made.
	Any bool
	Now time.Time
}

// Plan is one plan with a page of its tables.
type Plan struct {
	models.Plan
	Tables []models.PlannedTable
	Paging Paging
	Now    time.Time
}

// PlanForm plans the changes of a comparison.
type PlanForm struct {
	Form
	// Packed is the comparison's draft. It is empty for one that is too large for a page.
	Packed          string
	Changes, Tables int
}

// Subject reads "3 changes in 2 tables".
func (f PlanForm) Subject() string {
	return plain.Count(f.Changes, "change", "changes") + " in " + plain.Count(f.Tables, "table", "tables")
}

// PlanTone colours a plan's state.
func PlanTone(state models.PlanState) Tone {
	switch state {
	case models.PlanWaiting:
		return ToneAccent
	case models.PlanDone:
		return TonePass
	default:
		return ToneNeutral
	}
}

// PlannedChanges lists those of a table's changes that scans have found, or else the others.
func PlannedChanges(t models.PlannedTable, found bool) []checks.Change {
	those := lists.Keep(t.Changes, func(c models.PlannedChange) bool { return (c.FoundAt != nil) == found })
	return lists.Map(those, func(c models.PlannedChange) checks.Change { return c.Change })
}

// CancelPlan asks before a plan is cancelled.
func CancelPlan(p models.Plan) Confirmation {
	return Confirmation{
		Title: fmt.Sprintf("Cancel the plan “%s”?", p.Note), Button: "Cancel plan", Cancel: paths.Plan(p.ID),
		Text: "Its changes will alert as usual, and no longer pass a comparison. The incidents that it has accepted stay closed.",
	}
}
