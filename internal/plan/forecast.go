package plan

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/models"
)

// Forecast says which changes of a comparison are planned. It uses nothing up.
type Forecast struct {
	ledger *Ledger
	// stored has, as last scanned, the tables in which a planned change has been found. One that is gone is nil.
	stored map[string]*checks.Schema
}

// LoadForecast prepares for questions about some tables of a source.
func LoadForecast(q models.Queries, sourceID int64, now time.Time, tables []string) (Forecast, error) {
	ledger, err := Load(q, sourceID, now, tables)
	if err != nil {
		return Forecast{}, err
	}
	begun := lists.Keep(slices.Collect(maps.Keys(ledger.byTable)), func(name string) bool {
		return slices.ContainsFunc(ledger.byTable[name], func(e *entry) bool { return e.Waiting < len(e.Changes) })
	})
	rows, err := q.TablesNamedExactly(sourceID, begun)
	if err != nil {
		return Forecast{}, err
	}
	rows = lists.Keep(rows, func(row models.Table) bool { return !row.Dropped && row.SnapshotID != 0 })
	schemas, err := q.Schemas(lists.Map(rows, func(row models.Table) int64 { return row.SnapshotID })...)
	forecast := Forecast{ledger, make(map[string]*checks.Schema, len(rows))}
	for _, row := range rows {
		forecast.stored[row.Name] = schemas[row.SnapshotID]
	}
	return forecast, err
}

// Holds reports whether any plan is about a table.
func (f Forecast) Holds(table string) bool { return f.ledger.Holds(table) }

// Mark returns the changes with the planned ones marked.
func (f Forecast) Mark(finding Finding) []checks.Change {
	changes := slices.Clone(finding.Changes)
	plans := f.ledger.stackOf(finding, isToCome)
	for i, c := range changes {
		if parts := plans.sumOf(c); parts != nil {
			changes[i].Planned = refTo(parts[len(parts)-1].plan)
		}
	}
	for _, e := range f.ledger.byTable[finding.Table] {
		covers := f.coverOf(e, finding)
		for i, c := range changes {
			if covers(c) {
				changes[i].Planned = cmp.Or(c.Planned, refTo(e.plan))
			}
		}
	}
	return changes
}

// coverOf lets a change that was found stay planned until it is undone, as a job may be run again after its deploy.
func (f Forecast) coverOf(e *entry, finding Finding) func(checks.Change) bool {
	proposed, stored := e.beside(finding.Schema), e.beside(f.stored[finding.Table])
	return func(c checks.Change) bool {
		if planned := proposed.find(c); planned != nil {
			return planned.FoundAt == nil || !stored.isUndone(planned.Change)
		}
		return proposed.isStep(c, finding.IsNew, isToCome)
	}
}

func isToCome(foundAt *time.Time) bool { return foundAt == nil }

// covering finds the newest plan that holds all of a draft already.
func (f Forecast) covering(draft Draft) (models.Plan, bool) {
	covered := map[int64]int{}
	for _, t := range draft.Tables {
		for _, e := range f.ledger.byTable[t.Name] {
			if len(lists.Keep(t.Changes, f.coverOf(e, Finding{Table: t.Name, Schema: t.Proposed}))) == len(t.Changes) {
				covered[e.PlanID]++
			}
		}
	}
	return lists.Find(f.ledger.plans, func(plan models.Plan) bool { return covered[plan.ID] == len(draft.Tables) })
}
