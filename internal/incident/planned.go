package incident

import (
	"fmt"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/alike"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// A result with planned changes is taken apart. Those get an incident of their own, which is accepted as it
// opens and so is never announced. The rest goes on as if it were all that had happened.

// SplitPlanned gives what a change rule says of a result's planned changes alone, and of the others alone.
func SplitPlanned(rule *checks.Rule, result checks.Result) (planned, rest checks.Result) {
	only := func(wanted bool) checks.Result {
		part := result
		part.Changes = lists.Keep(result.Changes, func(c checks.Change) bool { return (c.Planned != nil) == wanted })
		part.Status, part.Condition = rule.Judge(part.Changes)
		return part
	}
	if planned = only(true); len(planned.Changes) == 0 {
		return planned, result
	}
	return planned, only(false)
}

// PlansOf lists the plans that announced some changes.
func PlansOf(changes []checks.Change) []checks.PlanRef {
	planned := lists.Keep(changes, func(c checks.Change) bool { return c.Planned != nil })
	return lists.Unique(lists.Map(planned, func(c checks.Change) checks.PlanRef { return *c.Planned }))
}

// acceptPlanned leaves alone any incident that is open on the table.
func (t *Tracker) acceptPlanned(table Table, rule *models.Rule, baseline spec.Version, planned checks.Result, others []checks.Change) {
	if planned.Status == checks.Pass {
		return
	}
	incident, plans := t.start(models.ChangeIncident, *rule, table.Row, baseline), PlansOf(planned.Changes)
	t.revise(incident, planned, planned.Changes, table.Now.SnapshotID)
	markClosed(incident, models.Accepted, strings.Join(lists.Map(plans, func(p checks.PlanRef) string { return fmt.Sprint("plan ", p.ID) }), ", "), t.scan.StartedAt)
	incident.Note = strings.Join(lists.Unique(lists.Map(plans, func(p checks.PlanRef) string { return p.Note })), "; ")
	incident.Detail.Apart = others
}

// setApart takes from an incident's whole difference the changes that were planned, in this step or an earlier one.
func setApart(whole, planned, unplanned []checks.Change) (own, apart []checks.Change) {
	plans := make(map[string]*checks.PlanRef, len(planned))
	for _, c := range planned {
		plans[alike.Identity(c)] = c.Planned
	}
	for _, c := range unplanned {
		delete(plans, alike.Identity(c))
	}
	if len(plans) == 0 {
		return whole, nil
	}
	for _, c := range whole {
		if c.Planned = plans[alike.Identity(c)]; c.Planned == nil {
			own = append(own, c)
		} else {
			apart = append(apart, c)
		}
	}
	return own, apart
}

// hides reports whether a planned drop took away what an incident is about. That does not revert it.
func hides(apart, own []checks.Change) bool {
	columns := lists.Set(lists.Map(own, func(c checks.Change) string { return c.Column }))
	return slices.ContainsFunc(apart, func(c checks.Change) bool {
		return c.Kind == checks.TableDelete || c.Kind == checks.ColumnDelete && (columns[c.Column] || columns[""])
	})
}

// passBy notes a step that was all planned. It is no revision, so nobody is told and an acknowledgement stays.
func (t *Tracker) passBy(incident *models.Incident, own, apart []checks.Change, afterID int64) {
	incident.Detail.Apart = apart
	if slices.Equal(lists.Map(own, alike.Identity), lists.Map(incident.Detail.Changes, alike.Identity)) {
		incident.AfterID, incident.Detail.Changes = afterID, own
	}
	t.changed = append(t.changed, incident)
}
