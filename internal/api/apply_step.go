package api

import (
	"schemawatch/internal/config"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/rulefile"
)

// ApplyStep is what applying files does to one thing.
type ApplyStep struct {
	Kind   string        `json:"kind" enum:"source,channel,template,dataset"`
	Name   string        `json:"name"`
	Effect config.Effect `json:"effect" enum:"created,updated,unchanged,deleted"`
	Fields []FieldEdit   `json:"fields,omitempty" doc:"Only in a dry run."`
	Rules  []RuleStep    `json:"rules,omitempty" doc:"A dataset's rules that change. Only in a dry run."`
}

// RuleStep is what applying files does to one rule.
type RuleStep struct {
	Name   string        `json:"name"`
	Effect config.Effect `json:"effect" enum:"created,updated,deleted"`
	Fields []FieldEdit   `json:"fields,omitempty"`
}

// FieldEdit is one key that changes. A secret is only said to change.
type FieldEdit struct {
	Key     string   `json:"key" doc:"As a rule file has it, with a dot before an inner key."`
	Before  string   `json:"before,omitempty" doc:"Absent if it had its default."`
	After   string   `json:"after,omitempty" doc:"Absent if it gets its default."`
	Added   []string `json:"added,omitempty" doc:"With removed, in place of before and after, for a list that gains or loses entries."`
	Removed []string `json:"removed,omitempty"`
}

func applyStepOf(step config.Step) ApplyStep {
	rules := lists.Map(step.Rules, func(rule config.Step) RuleStep { return RuleStep{rule.Name, rule.Effect, fieldEditsOf(rule.Fields)} })
	return ApplyStep{step.Kind, step.Name, step.Effect, fieldEditsOf(step.Fields), rules}
}

func fieldEditsOf(differences []rulefile.Difference) []FieldEdit {
	return lists.Map(differences, func(d rulefile.Difference) FieldEdit { return FieldEdit(d) })
}
