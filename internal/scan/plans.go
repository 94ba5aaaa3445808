package scan

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/incident"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/lineage"
	"schemawatch/internal/plan"
	"schemawatch/internal/scan/catalog"
	"schemawatch/internal/wording"
)

// planned marks those of a table's changes that a plan announced. Since is when the schema that they lead from was seen.
func (e *evaluation) planned(t *catalog.Table, changes []checks.Change, since time.Time, isNew bool) []checks.Change {
	p := e.part
	if len(changes) == 0 {
		return changes
	}
	if p.plans == nil {
		// The first change asks for all of the part, so a scan that finds nothing asks nothing.
		names := lists.Map(p.busy, func(t *catalog.Table) string { return t.Label })
		ledger, err := plan.Load(p.q, e.read.dataset.SourceID, e.read.endedAt, names)
		p.plans, p.err = ledger, cmp.Or(p.err, err)
	}
	if !p.plans.Holds(t.Label) {
		return changes
	}
	return p.plans.Use(plan.Finding{Table: t.Label, Changes: changes, Schema: p.sample(t), IsNew: isNew}, since, e.read.endedAt)
}

// markPlanned leaves a result's status as it is. Only its incident goes by the marks.
func (e *evaluation) markPlanned(c *check) {
	if c.rule.Spec.Kind != checks.ChangeRule || len(c.result.Changes) == 0 {
		return
	}
	since := cmp.Or(c.state.BaselineAt, e.scan.PreviousAt, &e.scan.StartedAt)
	if isYoung(c.state) && c.result.Changes[0].Kind == checks.TableAdd {
		// The add counts only now, but happened before the grace.
		since = c.state.PendingSince
	}
	c.result.Changes = e.planned(c.t, c.result.Changes, *since, c.against != "" || c.state.Dropped)
}

// Draft is the comparison's changes, to be planned. It has no tables if nothing differs.
func (c Comparison) Draft() (plan.Draft, error) {
	switch {
	case c.SourceID == 0:
		return plan.Draft{}, problem.New(problem.BadInput,
			"A plan belongs to a saved source, and there is none named %s. Name the base as your datasets do, or give a dump of it with --dataset.", c.Base)
	case c.Message != "":
		return plan.Draft{}, problem.New(problem.BadInput, "Nothing was planned. %s", c.Message)
	case c.FamiliesOnly:
		return plan.Draft{}, problem.New(problem.BadInput, "A plan holds exact changes, which two different engines do not give. Compare sources of one engine.")
	}
	draft := plan.Draft{SourceID: c.SourceID}
	for _, t := range c.Tables {
		if len(t.Changes) > 0 {
			changes := lists.Map(t.Changes, func(c checks.Change) checks.Change { c.Planned = nil; return c })
			draft.Tables = append(draft.Tables, plan.Table{Name: t.Name, Changes: changes, Proposed: t.Proposed, Downstream: t.wholeDownstream})
		}
	}
	return draft, nil
}

// PassPlanned marks a comparison's planned changes, and leaves each change rule's verdict to the others.
func (s *Scanner) PassPlanned(ctx context.Context, c *Comparison) error {
	differing := lists.Keep(c.Tables, func(t TableComparison) bool { return len(t.Changes) > 0 })
	if c.SourceID == 0 || c.FamiliesOnly || len(differing) == 0 {
		return nil
	}
	forecast, err := plan.LoadForecast(s.Store.Read(ctx), c.SourceID, s.Store.Now(), lists.Map(differing, func(t TableComparison) string { return t.Name }))
	if err != nil || !slices.ContainsFunc(differing, func(t TableComparison) bool { return forecast.Holds(t.Name) }) {
		return err
	}
	c.Status = checks.Pass
	if c.Message != "" {
		c.Status = checks.Error
	}
	var budget lineage.Budget
	for i := range c.Tables {
		t := &c.Tables[i]
		if forecast.Holds(t.Name) && t.ReadError == "" {
			passTable(t, forecast)
			t.Downstream = c.downstreamOf(t, &budget)
		}
		if !t.aside {
			c.Status = checks.Worst(c.Status, t.Status)
		}
	}
	return nil
}

// downstreamOf keeps a break that fails the gate from being blamed for what a planned one beside it hits.
func (c *Comparison) downstreamOf(t *TableComparison, budget *lineage.Budget) *lineage.Impact {
	unplanned := lists.Keep(t.Changes, func(change checks.Change) bool { return change.Planned == nil })
	if t.wholeDownstream == nil || len(unplanned) == len(t.Changes) || !wording.BreaksUnplanned(unplanned) {
		return t.wholeDownstream
	}
	return budget.Fit(c.graph.Trace(lineage.Changed{Table: t.Name, Changes: unplanned}).BeyondViews())
}

func passTable(t *TableComparison, forecast plan.Forecast) {
	mark := func(changes []checks.Change) []checks.Change {
		return forecast.Mark(plan.Finding{Table: t.Name, Changes: changes, Schema: t.Proposed, IsNew: t.Base == nil})
	}
	t.Changes, t.Status = mark(t.Changes), checks.Pass
	for i := range t.Verdicts {
		v := &t.Verdicts[i]
		if v.Rule.Spec.Kind == checks.ChangeRule && (v.Status == checks.Warn || v.Status == checks.Fail) {
			v.Changes = mark(v.Changes)
			planned, rest := incident.SplitPlanned(&v.Rule.Spec, v.Result)
			if v.Status, v.Condition = rest.Status, rest.Condition; v.Status == checks.Pass {
				notes := lists.Map(incident.PlansOf(planned.Changes), func(p checks.PlanRef) string { return p.Note })
				v.Message = "Planned: " + strings.Join(lists.Unique(notes), "; ") + "."
			}
		}
		if !v.Already {
			t.Status = checks.Worst(t.Status, v.Status)
		}
	}
}

// Planned reports whether plans announced all of the table's changes.
func (c TableComparison) Planned() bool { return wording.AllPlanned(c.Changes) }
