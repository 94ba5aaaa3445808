package api

import (
	"context"
	"encoding/json"

	"schemawatch/checks"
	"schemawatch/internal/rulefile"
)

// RuleDefinition is a rule in a rule file's own keys, so that it can be moved between the two as it is.
type RuleDefinition struct {
	Name        string   `json:"name,omitempty"`
	Identity    string   `json:"identity,omitempty"`
	Description string   `json:"description,omitempty"`
	TemplateID  string   `json:"templateId,omitempty" doc:"A template_id from /api/templates."`
	Assertion   string   `json:"assertion,omitempty" enum:"change for schema,expected schema,same schema"`
	Tables      []string `json:"tables,omitempty" doc:"Narrows the rule within its dataset."`
	Tags        []string `json:"tags,omitempty"`
	Enabled     bool     `json:"enabled" required:"false" default:"true"`

	Warn []checks.Condition `json:"warn,omitempty" doc:"Conditions from /api/conditions."`
	Fail []checks.Condition `json:"fail,omitempty"`

	IgnoreColumns []string `json:"ignoreColumns,omitempty" doc:"Names or patterns of columns whose changes decide nothing. For change and same schema rules."`
	Across        string   `json:"across,omitempty" enum:"schemas,tables" doc:"Which tables a same schema rule compares: those of one name (the default), or all."`

	Fields           []string          `json:"fields,omitempty"`
	AllowOtherFields *bool             `json:"allowOtherFields,omitempty" default:"true"`
	Types            map[string]string `json:"types,omitempty"`
	NotNull          []string          `json:"notNull,omitempty" doc:"Fields that must be NOT NULL."`
	PrimaryKey       []string          `json:"primaryKey,omitempty" doc:"All the fields of the primary key, in any order."`
	Forbidden        []string          `json:"forbidden,omitempty"`
	Ordered          bool              `json:"ordered,omitempty"`
	Level            checks.Status     `json:"level,omitempty" enum:"fail,warn"`

	Severity  string          `json:"severity,omitempty" doc:"Kept from other tools, with no effect, as are coverage, filter, rowFields and metadata."`
	Coverage  *float64        `json:"coverage,omitempty"`
	Filter    string          `json:"filter,omitempty"`
	RowFields []string        `json:"rowFields,omitempty"`
	Metadata  json.RawMessage `json:"metadata,omitempty"`
}

func definitionOf(r checks.Rule) RuleDefinition {
	d := RuleDefinition{
		Name: r.Name, Identity: r.Identity, Description: r.Description, TemplateID: r.Template, Assertion: rulefile.AssertionOf(r.Kind),
		Tables: mapped(r.Tables, checks.Selector.String), Tags: r.Tags, Enabled: !r.Disabled, Warn: r.Warn, Fail: r.Fail, IgnoreColumns: r.IgnoreColumns,
		Fields: r.Expect.Fields, Types: r.Expect.Types, Forbidden: r.Expect.Forbidden, Ordered: r.Expect.Ordered,
		NotNull: r.Expect.NotNull, PrimaryKey: r.Expect.PrimaryKey,
		Severity: r.Kept.Severity, Coverage: r.Kept.Coverage, Filter: r.Kept.Filter, RowFields: r.Kept.RowFields, Metadata: r.Kept.Metadata,
	}
	if r.Kind == checks.ExpectedRule {
		d.AllowOtherFields = new(!r.Expect.NoOtherFields)
	}
	if r.Same.AcrossTables {
		d.Across = "tables"
	}
	if r.Expect.WarnOnly || r.Same.WarnOnly {
		d.Level = checks.Warn
	}
	return d
}

// Condition is what a schema change rule can warn or fail on.
type Condition struct {
	Condition checks.Condition `json:"condition"`
	Label     string           `json:"label"`
}

// Conditions lists every condition.
func (Service) Conditions(_ context.Context, p Paging) (Page[Condition], error) {
	return pageFrom(p, checks.Conditions(), func(c checks.ConditionInfo) Condition { return Condition{c.Condition, c.Label} }), nil
}
