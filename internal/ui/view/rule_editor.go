package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/config"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/ui/field"
	"schemawatch/internal/ui/paths"
	"schemawatch/internal/ui/ruleform"
	"schemawatch/models"
)

// RuleEditor is a rule, or a template, as it is being edited.
type RuleEditor struct {
	ruleform.Draft
	// Dataset is zero for a template. Stored has an ID of 0 for a new rule.
	Dataset models.Dataset
	Stored  models.Rule
	// Refused is set when a button to save or preview did nothing because of the draft's errors.
	Refused     bool
	SaveWarning SaveWarning
	Templates   []checks.Rule
	Columns     ruleform.Columns
	Replay      *RuleReplay
	Preview     *RulePreview
	// Qualytics is set while the YAML field holds a Qualytics payload.
	Qualytics *config.QualyticsRule
	// SavedAs is the template that was just made of the rule.
	SavedAs *models.Template
	Guided  bool
}

// Form names problems at their fields once a button was refused, and not while someone types.
func (e RuleEditor) Form() Form {
	if e.Refused {
		return Form{Values: e.Values, Problems: e.Problems, SaveWarning: e.SaveWarning}
	}
	return Form{Values: e.Values}
}

func (e RuleEditor) Path() string {
	if e.Stored.ID == 0 {
		return paths.NewRule(e.Dataset.ID)
	}
	return paths.Rule(e.Stored.ID)
}

func (e RuleEditor) Heading() Heading {
	h := Heading{Title: "New rule", Crumbs: []Link{DatasetsLink, {e.Dataset.Name, paths.Dataset(e.Dataset.ID, "rules")}}}
	if e.Stored.ID != 0 {
		h.Title = e.Stored.Spec.Title()
	}
	return h
}

// TemplateEditor is a saved template as it is being edited.
type TemplateEditor struct {
	Editor RuleEditor
	// Stored has an ID of 0 for a new template. Users counts the rules made from it.
	Stored models.Template
	Users  int
}

func (t TemplateEditor) Path() string {
	if t.Stored.ID == 0 {
		return paths.New(paths.Templates)
	}
	return paths.Template(t.Stored.ID)
}

func (t TemplateEditor) Heading() Heading {
	h := Heading{Title: "New template", Crumbs: []Link{RulesLink}}
	if t.Stored.ID != 0 {
		h.Title, h.Text = t.Stored.Name, fmt.Sprintf("Template %d · %s made from it", t.Stored.ID, plain.Count(t.Users, "rule", "rules"))
	}
	return h
}

// SplitConditions sets apart the conditions that are folded away.
func SplitConditions() (usual, more []checks.ConditionInfo) {
	for _, info := range checks.Conditions() {
		if info.TemplateName != "" || info.Condition == checks.WhenBreakingChange {
			usual = append(usual, info)
		} else {
			more = append(more, info)
		}
	}
	return usual, more
}

func (e RuleEditor) Level(info checks.ConditionInfo) string {
	return cmp.Or(e.Values.Get(ruleform.ConditionField(info.Condition)), ruleform.Off)
}

// CountOn counts the conditions that warn or fail.
func (e RuleEditor) CountOn(conditions []checks.ConditionInfo) int {
	return len(lists.Keep(conditions, func(info checks.ConditionInfo) bool { return e.Level(info) != ruleform.Off }))
}

// Customises reports whether any of the conditions is on, and not just as the suggested rule has it.
func (e RuleEditor) Customises(conditions []checks.ConditionInfo) bool {
	suggested := RuleEditor{Draft: ruleform.Of(checks.SuggestedRule())}
	return slices.ContainsFunc(conditions, func(info checks.ConditionInfo) bool {
		return e.Level(info) != ruleform.Off && e.Level(info) != suggested.Level(info)
	})
}

func (e RuleEditor) FillsAny(names ...field.Key) bool {
	return slices.ContainsFunc(names, func(name field.Key) bool { return strings.TrimSpace(e.Values.Get(name)) != "" })
}
