package wording

import (
	"slices"
	"strings"

	"schemawatch/checks"
)

// The messages of a result whose table has left its name.
const (
	TableDropped = "The table was dropped."
	TableRenamed = "The table was renamed."
)

// Unsaid is a result's message without the sentence that one of its changes, shown beside it, says again.
func Unsaid(message string, changes []checks.Change) string {
	if !slices.ContainsFunc(changes, func(c checks.Change) bool { return c.Kind == checks.TableDelete }) {
		return message
	}
	return strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(message, TableDropped), TableRenamed))
}

// OfMany rewords a line that starts with a change, for a group of tables.
func OfMany(line string) string {
	for _, verb := range []string{"dropped", "added"} {
		// A column can be named "table" too, but its type follows in brackets.
		if rest, found := strings.CutPrefix(line, "table "+verb); found && !strings.HasPrefix(rest, " (") {
			return "tables " + verb + rest
		}
	}
	return line
}
