package sourcetest

import (
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
)

// Attributes lists what a schema's columns say besides their types, as "column name=value".
func Attributes(schema *checks.Schema) (all []string) {
	for _, column := range schema.Columns {
		for attribute := range column.Attributes.All {
			all = append(all, column.Name+" "+string(attribute.Name)+"="+attribute.Value)
		}
	}
	return all
}

// Constraints lists a schema's constraints as a page shows them.
func Constraints(schema *checks.Schema) []string {
	return lists.Map(schema.Constraints, checks.Constraint.String)
}

// Facts is Changes with the name of each attribute that changed.
func Facts(baseline, sample *checks.Schema) []string {
	return lists.Map(checks.Diff(baseline, sample), func(change checks.Change) string {
		return strings.Join(strings.Fields(string(change.Kind)+" "+change.Column+" "+string(change.Attribute)), " ")
	})
}

// Views lists the views that use a table as "nearest > farthest (columns)", with ? for unknown columns.
func Views(schema *checks.Schema) (all []string) {
	for _, d := range schema.Dependents {
		columns := strings.Join(d.Columns, " ")
		if d.ColumnsUnknown {
			columns = "?"
		}
		if d.Kind == checks.DependentView {
			all = append(all, strings.Join(append(d.Via[:len(d.Via):len(d.Via)], d.Name), " > ")+" ("+columns+")")
		}
	}
	return all
}
