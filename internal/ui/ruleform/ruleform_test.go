package ruleform

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/ui/field"
)

func changeRule() checks.Rule {
	return checks.Rule{
		Kind: checks.ChangeRule, Name: "Shape", Identity: "r1", Description: "Two\nlines", Tags: []string{"a", "b, c"},
		Warn: []checks.Condition{checks.WhenAnyChanges}, Fail: []checks.Condition{checks.WhenColumnDelete},
	}
}

func expectedRule() checks.Rule {
	return checks.Rule{Kind: checks.ExpectedRule, Name: "Contract", Expect: checks.Expectation{
		Fields: []string{"id", `a: "b"`, "c, d"}, Types: map[string]string{"id": "int", `a: "b"`: "numeric(10,2)"},
		NotNull: []string{"id", "c, d"}, PrimaryKey: []string{"id"}, Forbidden: []string{"*_password"}, NoOtherFields: true, WarnOnly: true,
	}}
}

func sameRule() checks.Rule {
	return checks.Rule{Kind: checks.SameRule, Same: checks.Sameness{AcrossTables: true, WarnOnly: true}, IgnoreColumns: []string{"_x*", "a, b"}}
}

// typedOver is what a browser posts for a rule's editor, with some fields changed.
func typedOver(rule checks.Rule, changed field.Values) field.Values {
	typed := Of(rule).Values
	maps.Copy(typed, changed)
	for _, key := range []field.Key{field.YAML, field.Description, field.Types} {
		typed.Set(key, strings.ReplaceAll(typed.Get(key), "\n", "\r\n"))
	}
	return typed
}

func TestAnUntouchedFormGivesTheSameRule(t *testing.T) {
	for _, rule := range []checks.Rule{changeRule(), expectedRule(), sameRule()} {
		d := Read(typedOver(rule, nil))
		require.NoError(t, d.Err())
		assert.Equal(t, rule, d.Rule)
	}
}

func TestEditingOneTypeKeepsTheOddlyNamedOthers(t *testing.T) {
	types := Of(expectedRule()).Values.Get(field.Types)
	want := expectedRule()
	want.Expect.Types["id"] = "bigint"
	assert.Equal(t, want, Read(typedOver(expectedRule(), field.Values{field.Types: {strings.Replace(types, "int", "bigint", 1)}})).Rule)
}

func TestEditsToFormAndYAMLAreBothKept(t *testing.T) {
	text := strings.Replace(Of(changeRule()).Values.Get(field.YAML), "r1", "r2", 1)
	d := Read(typedOver(changeRule(), field.Values{field.YAML: {text}, field.Name: {"Mine"}}))
	assert.Equal(t, []string{"r2", "Mine"}, []string{d.Rule.Identity, d.Rule.Name})
	assert.Contains(t, d.Values.Get(field.YAML), "Mine")
}

func TestYAMLWithMistakesIsKeptUntilItIsGivenUp(t *testing.T) {
	d := Read(typedOver(changeRule(), field.Values{field.YAML: {"- wran: 1"}, field.Name: {"Mine"}}))
	d = Read(d.Values)
	assert.NotEmpty(t, d.FileErrors)
	assert.True(t, d.EditsWait)
	assert.Equal(t, "- wran: 1", d.Values.Get(field.YAML))

	d.ReplaceText()
	require.NoError(t, d.Err())
	assert.Contains(t, d.Values.Get(field.YAML), "name: Mine")
}

func TestEditsToOneListInFormAndYAMLAreBothKept(t *testing.T) {
	rule := checks.Rule{Kind: checks.ExpectedRule, Expect: checks.Expectation{
		Fields: []string{"a", "b"}, Types: map[string]string{"a": "int", "b": "int"},
	}}
	d := Read(typedOver(rule, field.Values{
		field.YAML:   {"{assertion: expected schema, fields: [a, b, c], types: {a: text, b: int}}"},
		field.Fields: {"a, d"}, field.Types: {"a: int\nd: date"},
	}))
	assert.Equal(t, checks.Expectation{Fields: []string{"a", "c", "d"}, Types: map[string]string{"a": "text", "d": "date"}}, d.Rule.Expect)
}

func TestAHalfTypedFieldHoldsUpNoOtherEdit(t *testing.T) {
	d := Read(typedOver(expectedRule(), field.Values{field.Types: {"id"}, field.Name: {"Mine "}, field.Tags: {"a, "}}))
	require.ErrorContains(t, d.Err(), "Line 1")
	assert.Equal(t, expectedRule().Expect.Types, d.Rule.Expect.Types)
	assert.Contains(t, d.Values.Get(field.YAML), "name: Mine")
	assert.Equal(t, []string{"id", "Mine ", "a, "}, []string{d.Values.Get(field.Types), d.Values.Get(field.Name), d.Values.Get(field.Tags)})
}

func TestTheFormFinishesARuleThatTheYAMLBegan(t *testing.T) {
	d := Read(typedOver(changeRule(), field.Values{field.YAML: {"{identity: r2, assertion: expected schema}"}}))
	d.Values.Set(field.Fields, "id")
	assert.Equal(t, checks.Rule{Kind: checks.ExpectedRule, Identity: "r2", Expect: checks.Expectation{Fields: []string{"id"}}}, Read(d.Values).Rule)
}

func TestTickingAllLeavesNoTypeOfAnotherColumn(t *testing.T) {
	d := Of(expectedRule())
	d.TickAll(Columns{Table: "orders", List: []Column{{Name: "ID"}, {Name: "total"}}}, false)
	assert.Equal(t, map[string]string{"id": "int"}, d.Rule.Expect.Types)
}

func TestAChangeOfKindDropsTheOtherKindsBody(t *testing.T) {
	rule := Read(typedOver(changeRule(), field.Values{field.Kind: {string(checks.ExpectedRule)}, field.Fields: {"id"}})).Rule
	assert.Equal(t, []string{"id"}, rule.Expect.Fields)
	assert.Empty(t, slices.Concat(rule.Warn, rule.Fail))
}

func TestTickedColumnsKeepTheTablesOrder(t *testing.T) {
	rule := checks.Rule{Kind: checks.ExpectedRule, Expect: checks.Expectation{Fields: []string{"A", "c"}, Types: map[string]string{"A": "int"}}}
	offered := Columns{Table: "orders", List: []Column{{Name: "a"}, {Name: "b"}, {Name: "c"}}}.TickedFor(rule)
	expect := Read(typedOver(rule, field.Values{field.OfferedColumns: {offered.Encode()}, field.Column: {"1", "2"}})).Rule.Expect
	assert.Equal(t, []string{"b", "c"}, expect.Fields)
	assert.Empty(t, expect.Types, "an unticked column takes its type along, in any letter case")
}

func TestIgnoredColumnsGoToTheKindsThatTakeThem(t *testing.T) {
	d := Read(typedOver(changeRule(), field.Values{field.IgnoreColumns: {"_x*; note"}}))
	assert.Equal(t, []string{"_x*", "note"}, d.Rule.IgnoreColumns)

	d.Values.Set(field.Kind, string(checks.SameRule))
	d.Values.Set(field.SameLevel, string(checks.Warn))
	d = Read(d.Values)
	assert.Contains(t, d.Values.Get(field.YAML), "assertion: same schema\n  level: warn\n  ignoreColumns: [\"_x*\", note]\n")

	d.Values.Set(field.Kind, string(checks.ExpectedRule))
	d = Read(d.Values)
	assert.Empty(t, d.Rule.IgnoreColumns)
	assert.Zero(t, d.Rule.Same)

	d.Values.Set(field.Kind, string(checks.ChangeRule))
	assert.Equal(t, []string{"_x*", "note"}, Read(d.Values).Rule.IgnoreColumns, "what was typed is there on switching back")
}
