package wording

import (
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/plain"
)

// Names lists the first few of some names, and counts the rest: "a, b and 195 more".
func Names(first []string, total int) string {
	text := strings.Join(first, ", ")
	if more := total - len(first); more > 0 {
		text += " and " + plain.Number(more) + " more"
	}
	return text
}

// LeftBehind starts the list of the tables that a migration missed.
func LeftBehind(total int) string {
	return plain.Count(total, "table", "tables") + " of the same name did not change"
}

// InTables sums up a group's changes: "total deleted in 197 tables".
func InTables(changes []checks.Change, count int) string {
	tables, folded := plain.Count(count, "table", "tables"), Fold(changes)
	if len(folded) != 1 {
		return "The same changes in " + tables
	}
	change, label := folded[0], strings.ToLower(Label(folded[0].Change))
	switch {
	case change.Kind == checks.TableAdd || change.Kind == checks.TableDelete:
		return tables + " " + strings.TrimPrefix(label, "table ")
	case change.Column == "":
		return Label(change.Change) + " in " + tables
	default:
		return plain.Line(change.Column) + " " + label + " in " + tables
	}
}
