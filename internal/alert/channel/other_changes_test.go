package channel

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/checks"
	"schemawatch/internal/spec"
)

func TestLinesTellOfWritersAndOfALongQuery(t *testing.T) {
	long := strings.Repeat("a, ", 100)
	lines := details(spec.Event{Changes: []checks.Change{
		{Kind: checks.ColumnAdd, Column: "region", After: "text", BreaksWriters: true},
		{Kind: checks.ViewDefinitionChange, Before: "select a", After: "select b", Diff: "@@ -1 +1 @@\n-select a\n+select b"},
		{Kind: checks.ViewDefinitionChange, Before: long + "x", After: long + "y", Diff: "@@ -1 +1 @@\n a,\n" + strings.Repeat("-x\n+y\n", 4)},
	}})
	assert.Equal(t, []string{"region added (text) · breaks writers", "query changed from select a to select b"}, lines[:2])
	assert.Equal(t, []string{"- x", "+ y", "- x", "+ y", "- x", "+ y", "and 2 more changed lines"}, lines[3:])
}
