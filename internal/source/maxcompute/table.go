package maxcompute

import (
	"encoding/json"
	"encoding/xml"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

// tableResponse is the service's description of a table.
type tableResponse struct {
	XMLName    xml.Name `xml:"Table"`
	Name       string
	SchemaName string
	Type       string
	// Schema is a definition in JSON. A batch leaves it out where the account lacks Describe.
	Schema string
}

type definition struct {
	Columns            []column `json:"columns"`
	PartitionKeys      []column `json:"partitionKeys"`
	IsVirtualView      bool     `json:"isVirtualView"`
	IsMaterializedView bool     `json:"isMaterializedView"`
	ViewText           string   `json:"viewText"`
	IsExternal         bool     `json:"isExternal"`
}

type column struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Comment string `json:"comment"`
	// IsNullable is true when absent.
	IsNullable      *bool   `json:"isNullable"`
	HasDefaultValue bool    `json:"hasDefaultValue"`
	DefaultValue    *string `json:"defaultValue"`
	// GenerateExpression is JSON, on the partition column of a table that is partitioned automatically.
	GenerateExpression string `json:"generateExpression"`
}

// is also checks the schema, in case the service ignored curr_schema.
func (t tableResponse) is(schema, name string) bool {
	return strings.EqualFold(t.Name, name) && (t.SchemaName == "" || strings.EqualFold(t.SchemaName, schema))
}

func (t tableResponse) schema() (checks.Schema, error) {
	if strings.TrimSpace(t.Schema) == "" {
		return checks.Schema{}, describeDenied()
	}
	var defined definition
	err := json.Unmarshal([]byte(t.Schema), &defined)
	columns := slices.Concat(defined.Columns, defined.PartitionKeys)
	if err != nil || len(defined.Columns) == 0 || slices.ContainsFunc(columns, column.incomplete) {
		return checks.Schema{}, source.Unavailable("MaxCompute described the table without a readable list of columns. Check that DESC works on it.")
	}
	schema := checks.Schema{
		Dialect:             checks.MaxCompute,
		Kind:                t.kind(defined),
		FoldsNames:          true,
		Collected:           checks.Nullability | checks.Defaults | checks.Comments | checks.PartitionKey | checks.TableKinds,
		Query:               defined.ViewText,
		CollectedAttributes: collectedAttributes,
		Columns:             make([]checks.Column, len(columns)),
	}
	if schema.Query != "" {
		schema.Collected |= checks.ViewQuery
	}
	for i, c := range columns {
		schema.Columns[i] = checks.Column{Name: c.Name, Type: c.Type, Comment: c.Comment, NotNull: c.IsNullable != nil && !*c.IsNullable}
		c.addGeneration(&schema.Columns[i])
		if c.HasDefaultValue {
			schema.Columns[i].Default = c.DefaultValue
		}
	}
	for _, key := range defined.PartitionKeys {
		schema.PartitionKey = append(schema.PartitionKey, key.Name)
	}
	return schema, nil
}

var collectedAttributes = []checks.AttributeName{checks.AttributeGeneration}

// addGeneration knows the one form that the service has: plain arguments, and then their function.
func (c column) addGeneration(to *checks.Column) {
	if c.GenerateExpression == "" {
		return
	}
	var steps []struct {
		FunctionCall struct{ Name string }
		LeafExprDesc struct {
			Reference struct{ Name string }
			Constant  *string
		}
	}
	to.ForgetAttribute(checks.AttributeGeneration)
	if json.Unmarshal([]byte(c.GenerateExpression), &steps) != nil {
		return
	}
	var arguments []string
	for i, step := range steps {
		switch leaf := step.LeafExprDesc; {
		case step.FunctionCall.Name != "" && i == len(steps)-1:
			to.SetAttribute(checks.AttributeGeneration, step.FunctionCall.Name+"("+strings.Join(arguments, ", ")+")")
		case leaf.Reference.Name != "":
			arguments = append(arguments, leaf.Reference.Name)
		case leaf.Constant != nil:
			arguments = append(arguments, "'"+*leaf.Constant+"'")
		default:
			return
		}
	}
}

func (c column) incomplete() bool { return c.Name == "" || c.Type == "" }

func (t tableResponse) kind(defined definition) checks.TableKind {
	switch {
	case t.Type == "MATERIALIZED_VIEW", defined.IsMaterializedView:
		return checks.MaterializedView
	case t.Type == "VIRTUAL_VIEW", defined.IsVirtualView:
		return checks.View
	case t.Type == "EXTERNAL_TABLE", defined.IsExternal:
		return checks.ForeignTable
	}
	return checks.BaseTable
}

// creation is decoded apart, so that a surprise in it cannot make the table unreadable.
func (t tableResponse) creation() source.Creation {
	var made struct {
		Owner   string `json:"owner"`
		Created int64  `json:"createTime"`
		LastDDL int64  `json:"lastDDLTime"`
	}
	if json.Unmarshal([]byte(t.Schema), &made) != nil {
		return source.Creation{}
	}
	return source.Creation(made)
}
