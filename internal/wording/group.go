package wording

import (
	"strings"

	"schemawatch/internal/lib/plain"
)

// Names lists the first few of some tables: "a, b and 195 more".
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
