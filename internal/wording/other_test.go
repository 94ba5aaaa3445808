package wording

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
)

func TestDiffLinesHaveNoLineNumbers(t *testing.T) {
	change := checks.Change{Diff: "@@ -1,2 +1,2 @@\n-a\n+\tb\n c\n@@ -9 +9 @@\n-d\n@@ and 4 more lines @@"}
	assert.Equal(t, []string{"- a", "+   b", "  c", "…", "- d", "… and 4 more lines"}, lists.Map(DiffLines(change), DiffLine.String))
	assert.Len(t, ChangedLines(change), 3)
}

func TestChipsOfOtherChanges(t *testing.T) {
	for want, change := range map[string]checks.Change{
		"dropped unique (a)": {Kind: checks.ConstraintChange, Before: "unique (a)"},
		"collation none → C": {Kind: checks.AttributeChange, Column: "a", Attribute: checks.AttributeCollation, After: "C"},
		"SRID none → 4326":   {Kind: checks.AttributeChange, Column: "a", Attribute: checks.AttributeSRID, After: "4326"},
		"kind table → view":  {Kind: checks.ViewDefinitionChange, Attribute: checks.AttributeKind, Before: "table", After: "view"},
		"query changed":      {Kind: checks.ViewDefinitionChange, Before: "a", After: "b", Diff: "-a\n+b"},
	} {
		assert.Equal(t, want, ChipOf(change).Detail)
	}
}

func TestAViewOnAViewIsNamedWithItsPath(t *testing.T) {
	for want, via := range map[string][]string{
		"view top": nil, "view top through a": {"a"}, "view top through a and b": {"a", "b"}, "view top through a and 2 more views": {"a", "b", "c"},
	} {
		assert.Equal(t, want, Dependent(checks.Dependent{Kind: checks.DependentView, Name: "top", Via: via}).String())
	}
}

func TestDroppingTheWritersConditionOrAKeyWeakensARule(t *testing.T) {
	before := checks.Rule{Fail: []checks.Condition{checks.WhenBreaksWriters}, Expect: checks.Expectation{NotNull: []string{"a"}, PrimaryKey: []string{"a"}}}
	after := checks.Rule{Fail: []checks.Condition{checks.WhenBreakingChange}, Expect: checks.Expectation{Fields: []string{"a"}}}
	assert.Equal(t, []string{"fails on change breaks writers", "expects a to be NOT NULL", "expects the primary key a"}, Weakened(before, after))
}
