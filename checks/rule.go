package checks

import "encoding/json"

// RuleKind says what a rule compares a table with: its baseline, a list of columns, or other tables.
type RuleKind string

// The kinds of rule.
const (
	ChangeRule   RuleKind = "change"
	ExpectedRule RuleKind = "expected"
	SameRule     RuleKind = "same"
)

// Rule is a rule's whole definition. Its JSON is stored.
type Rule struct {
	// Kind is empty only in a rule that takes its body from a saved template
	// which has not been looked up yet.
	Kind        RuleKind `json:"kind"`
	Name        string   `json:"name,omitempty"`
	Identity    string   `json:"identity,omitempty"`
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Disabled    bool     `json:"disabled,omitempty"`
	// Tables narrows the rule within its dataset.
	Tables []Selector `json:"tables,omitempty"`
	// Template is the id of the system or saved template that the rule came from.
	Template string `json:"template,omitempty"`

	Warn []Condition `json:"warn,omitempty"`
	Fail []Condition `json:"fail,omitempty"`
	// IgnoreColumns holds names, or patterns with * and ?. Their changes are listed, and decide nothing.
	IgnoreColumns []string `json:"ignore_columns,omitempty"`

	Expect Expectation `json:"expect,omitzero"`
	Same   Sameness    `json:"same,omitzero"`
	Kept   Kept        `json:"kept,omitzero"`
}

// SavedTemplatePrefix starts the id of a saved template. Its name follows.
const SavedTemplatePrefix = "SAVED:"

// Expectation is the body of an expected schema rule.
type Expectation struct {
	Fields []string `json:"fields,omitempty"`
	// NoOtherFields is allowOtherFields: false.
	NoOtherFields bool `json:"no_other_fields,omitempty"`
	// Types maps a field to its type. A field named here is required too.
	Types map[string]string `json:"types,omitempty"`
	// NotNull holds the fields that must be NOT NULL, and PrimaryKey all those of the key, in any order. They are required too.
	NotNull    []string `json:"not_null,omitempty"`
	PrimaryKey []string `json:"primary_key,omitempty"`
	// Forbidden holds names, or patterns with * and ?.
	Forbidden []string `json:"forbidden,omitempty"`
	// Ordered asks that Fields stand in this order relative to each other.
	Ordered bool `json:"ordered,omitempty"`
	// WarnOnly is level: warn, which warns and aborts nothing.
	WarnOnly bool `json:"warn_only,omitempty"`
}

// Sameness is the body of a same schema rule.
type Sameness struct {
	// AcrossTables asks that all the rule's tables match, and not just those of one name.
	AcrossTables bool `json:"across_tables,omitempty"`
	// WarnOnly is level: warn.
	WarnOnly bool `json:"warn_only,omitempty"`
}

// Kept holds keys of other tools' rules that are shown and returned but have no effect.
type Kept struct {
	Severity  string          `json:"severity,omitempty"`
	Coverage  *float64        `json:"coverage,omitempty"`
	Filter    string          `json:"filter,omitempty"`
	RowFields []string        `json:"row_fields,omitempty"`
	Metadata  json.RawMessage `json:"metadata,omitempty"`
}
