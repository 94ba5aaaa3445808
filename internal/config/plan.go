package config

import (
	"slices"

	"schemawatch/internal/lib/lists"
	"schemawatch/internal/rulefile"
	"schemawatch/models"
)

// Step is what applying files does to one source, channel, template, dataset or rule.
type Step struct {
	Kind   string
	Name   string
	Effect Effect
	// Fields and Rules are worked out only in a dry run.
	Fields []rulefile.Difference
	Rules  []Step
}

// addStep notes an edit of anything but a dataset.
func (tx *editTx) addStep(kind noun, name string, effect Effect, fields []rulefile.Difference) {
	if !tx.dryRun {
		fields = nil
	}
	tx.steps = append(tx.steps, Step{Kind: string(kind), Name: name, Effect: effect, Fields: fields})
}

func effectOf(existed, changed bool) Effect {
	switch {
	case !existed:
		return Created
	case changed:
		return Updated
	}
	return Unchanged
}

func projectDifference(before, after string) []rulefile.Difference {
	if before == after {
		return nil
	}
	return []rulefile.Difference{{Key: "project", Before: before, After: after}}
}

// plan lists the edit's steps. A dataset may be saved several times, as through its templates, and has one step for all.
func (tx *editTx) plan() []Step {
	last := map[int64]*draft{}
	for _, d := range tx.saved {
		last[d.dataset.ID] = d
	}
	steps := tx.steps
	for _, first := range tx.saved {
		d, pending := last[first.dataset.ID]
		if !pending {
			continue
		}
		delete(last, d.dataset.ID)
		whole := draft{dataset: d.dataset, rules: d.rules, stored: first.stored, storedRules: first.storedRules}
		if whole.changed() || whole.dataset.Project != whole.stored.Project {
			steps = append(steps, whole.step(tx.dryRun))
		}
	}
	return steps
}

func (d *draft) step(inFull bool) Step {
	existed := d.stored.ID != 0
	step := Step{Kind: string(aDataset), Name: d.dataset.Name, Effect: effectOf(existed, true)}
	if d.dataset.DeletedAt != nil {
		step.Effect = Deleted
	}
	if !inFull {
		return step
	}
	step.Fields = append(rulefile.DatasetDifferences(orNil(existed, d.stored.Spec()), d.dataset.Spec()), projectDifference(d.stored.Project, d.dataset.Project)...)
	stored, kept := rulesByID(d.storedRules), rulesByID(d.rules)
	for _, rule := range d.rules {
		before, existed := stored[rule.ID]
		if !existed || !sameJSON(before.Spec, rule.Spec) {
			fields := rulefile.RuleDifferences(orNil(existed, before.Spec), rule.Spec)
			step.Rules = append(step.Rules, Step{Kind: string(aRule), Name: rule.Spec.Title(), Effect: effectOf(existed, true), Fields: fields})
		}
	}
	for _, rule := range d.storedRules {
		if kept[rule.ID].ID == 0 {
			step.Rules = append(step.Rules, Step{Kind: string(aRule), Name: rule.Spec.Title(), Effect: Deleted})
		}
	}
	before, after := rulesAmong(d.storedRules, kept), rulesAmong(d.rules, stored)
	if !slices.EqualFunc(before, after, func(a, b models.Rule) bool { return a.ID == b.ID }) {
		step.Fields = append(step.Fields, rulefile.Difference{Key: "order of rules", Before: titlesOf(before), After: titlesOf(after)})
	}
	return step
}

func rulesAmong(rules []models.Rule, others map[int64]models.Rule) []models.Rule {
	return lists.Keep(rules, func(r models.Rule) bool { return others[r.ID].ID != 0 })
}

func titlesOf(rules []models.Rule) string {
	return rulefile.JoinList(lists.Map(rules, func(r models.Rule) string { return r.Spec.Title() }))
}

func orNil[T any](exists bool, value T) *T {
	if !exists {
		return nil
	}
	return &value
}
