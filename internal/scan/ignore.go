package scan

import (
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
)

// markIgnored marks the changes of the columns that a rule ignores. It asks
// for the two schemas only if a column may have moved just past ignored ones.
func markIgnored(rule *checks.Rule, changes []checks.Change, compared func() (before, after *checks.Schema)) []checks.Change {
	if len(rule.IgnoreColumns) == 0 {
		return changes
	}
	isMove := func(c checks.Change) bool { return c.Kind == checks.ColumnIndexChange && !c.Ignored }
	changes = slices.Clone(changes)
	for i := range changes {
		changes[i].Ignored = rule.Ignores(changes[i].Column)
	}
	if !slices.ContainsFunc(changes, isMove) {
		return changes
	}
	before, after := compared()
	if before != nil && after != nil && !slices.ContainsFunc(checks.Diff(withoutIgnored(rule, before), withoutIgnored(rule, after)), isMove) {
		for i := range changes {
			changes[i].Ignored = changes[i].Ignored || isMove(changes[i])
		}
	}
	return changes
}

func withoutIgnored(rule *checks.Rule, schema *checks.Schema) *checks.Schema {
	kept := *schema
	kept.Columns = lists.Keep(schema.Columns, func(c checks.Column) bool { return !rule.Ignores(c.Name) })
	return &kept
}
