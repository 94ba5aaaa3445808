package rulefile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/spec"
)

const shopFile = `datasets:
  - type: Table
    tables: [orders, sales.customers]
    dataSource: {name: shop, envType: Prod}
rules:
  - assertion: change for schema
    name: Größe 订单
    warn: [when any changes]
    fail: [when column delete]
  - templateId: "SYSTEM:table:schema:column_type_change"
  - assertion: expected schema
    tables: [orders]          # narrows the rule
    fields: [id, "customer id", total]
    allowOtherFields: false
`

func tables(texts ...string) []checks.Selector {
	return lists.Map(texts, func(text string) checks.Selector {
		selector, err := checks.ParseSelector(text)
		if err != nil {
			panic(err)
		}
		return selector
	})
}

func withoutPositions(file File) File {
	for d, document := range file.Documents {
		file.Documents[d].SayNotLive = nil
		for i := range document.Datasets {
			document.Datasets[i].At = spec.Position{}
		}
		for i := range document.Rules {
			document.Rules[i].At, document.Rules[i].SaysEnabled = spec.Position{}, false
		}
	}
	for i := range file.Templates {
		file.Templates[i].At = spec.Position{}
	}
	return file
}

func mustParse(t *testing.T, text string) File {
	t.Helper()
	file, err := Parse([]byte(text))
	require.NoError(t, err, text)
	return withoutPositions(file)
}

func mustParseRule(t *testing.T, text string) checks.Rule {
	t.Helper()
	rule, err := ParseRule([]byte(text))
	require.NoError(t, err, text)
	return rule
}

func TestParse(t *testing.T) {
	file, err := Parse([]byte(shopFile))
	require.NoError(t, err)
	assert.Equal(t, File{Documents: []Document{{
		Datasets: []spec.Dataset{{Source: spec.SourceRef{Name: "shop", Environment: spec.Prod}, Tables: tables("orders", "sales.customers"), At: spec.Position{Line: 2, Column: 5}}},
		Rules: []Rule{
			{Rule: checks.Rule{Kind: checks.ChangeRule, Name: "Größe 订单", Warn: []checks.Condition{checks.WhenAnyChanges}, Fail: []checks.Condition{checks.WhenColumnDelete}}, At: spec.Position{Line: 6, Column: 5}},
			{Rule: checks.Rule{Kind: checks.ChangeRule, Template: "SYSTEM:table:schema:column_type_change", Fail: []checks.Condition{checks.WhenColumnTypeChange}}, At: spec.Position{Line: 10, Column: 5}},
			{Rule: checks.Rule{Kind: checks.ExpectedRule, Tables: tables("orders"), Expect: checks.Expectation{Fields: []string{"id", "customer id", "total"}, NoOtherFields: true}}, At: spec.Position{Line: 11, Column: 5}},
		},
	}}}, file)
}

func TestParseIgnoresCaseSpacesAndLoneValues(t *testing.T) {
	assert.Equal(t, mustParse(t, `
datasets: [{tables: [orders], dataSource: {name: shop, envType: Dev}}]
rules: [{assertion: change for schema, severity: High, fail: [when column add]}]`), mustParse(t, `
computeResource: {name: any}
Datasets:
  TYPE: table
  tables: orders
  datasource: {Name: shop, envtype: " dev "}
rules:
- assertion: Change  for SCHEMA
  severity: high
  fail: When   Column Add`))
}

func TestParseKeepsEveryDocument(t *testing.T) {
	file := mustParse(t, "%YAML 1.2\n---\n# nothing\n---\n"+shopFile+"---\n---\nrules: [{templateId: 'SAVED:Keys'}]\n...\n")
	require.Len(t, file.Documents, 2)
	assert.Equal(t, Document{Rules: []Rule{{Rule: checks.Rule{Template: "SAVED:Keys"}}}}, file.Documents[1])
}

func TestParseAnchors(t *testing.T) {
	rules := mustParse(t, `
x-keys: &keys [id, at]
rules:
  - &first
    assertion: expected schema
    name: One
    fields: *keys
  - <<: *first
    name: Two`).Documents[0].Rules
	assert.Equal(t, checks.Rule{Kind: checks.ExpectedRule, Name: "Two", Expect: checks.Expectation{Fields: []string{"id", "at"}}}, rules[1].Rule)
}

func TestScalarsKeepTheirText(t *testing.T) {
	rule := mustParseRule(t, "assertion: expected schema\nname: 1.10\nfields: [no, 007, 1e3, null, ~, 0x1F, 1_000, True, .inf, 2024-01-01, a?]\n"+
		"types: {null: int, ID: text, id: numeric(10,2), 007: date}")
	assert.Equal(t, "1.10", rule.Name)
	assert.Equal(t, strings.Fields("no 007 1e3 null ~ 0x1F 1_000 True .inf 2024-01-01 a?"), rule.Expect.Fields)
	assert.Equal(t, map[string]string{"null": "int", "ID": "text", "id": "numeric(10,2)", "007": "date"}, rule.Expect.Types)
}

func TestConditionsBesideASystemTemplate(t *testing.T) {
	const start = "templateId: system:table:schema:column_delete\n"
	for text, want := range map[string][]checks.Condition{
		"":                             {checks.WhenColumnDelete},
		"assertion: change for schema": {checks.WhenColumnDelete},
		"warn: when any changes":       {checks.WhenColumnDelete},
		"warn: when column delete":     nil,
		"fail: when column add":        {checks.WhenColumnAdd},
	} {
		assert.Equal(t, want, mustParseRule(t, start+text).Fail, text)
	}
}

func TestTemplates(t *testing.T) {
	file := mustParse(t, "templates:\n- {name: Keys, locked: true, assertion: expected schema, fields: id}\nrules:\n- {templateId: 'saved: Keys', fields: [id, at]}")
	assert.Equal(t, []Template{{Locked: true, Rule: checks.Rule{Kind: checks.ExpectedRule, Name: "Keys", Expect: checks.Expectation{Fields: []string{"id"}}}}}, file.Templates)
	assert.Equal(t, checks.Rule{Kind: checks.ExpectedRule, Template: "SAVED:Keys", Expect: checks.Expectation{Fields: []string{"id", "at"}}}, file.Documents[0].Rules[0].Rule)
}

func TestEveryErrorAtOnce(t *testing.T) {
	_, err := Parse([]byte(`datasets:
  - type: Tabel
    tables: [orders, a.b.c]
    dataSource: {name: shop, envType: Prd}
rules:
  - assertion: change for schema
    warn: [when any changes, when colum delete]
  - assertion: change for schema
    fial: [when column add]
  - assertion: change for schema
  - assertion: row_count > 0
`))
	var errs Errors
	require.ErrorAs(t, err, &errs)
	assert.Equal(t, []spec.Position{{Line: 2, Column: 11}, {Line: 3, Column: 22}, {Line: 4, Column: 39}, {Line: 7, Column: 30}, {Line: 9, Column: 5}, {Line: 10, Column: 5}, {Line: 11, Column: 16}}, lists.Map(errs, func(m Error) spec.Position { return m.Position }), err)
	for i, want := range []string{`Did you mean "Table"?`, "more than one dot", `Did you mean "Prod"?`, `Did you mean "when column delete"?`, `Did you mean "fail"?`, "no condition", `"row_count > 0" is unsupported`} {
		assert.Contains(t, errs[i].Message, want)
	}
}

func TestOneError(t *testing.T) {
	const (
		change   = "rules:\n- assertion: change for schema\n  fail: when column add\n"
		expected = "rules:\n- assertion: expected schema\n"
		dataset  = "datasets:\n- dataSource: {name: shop}\n"
	)
	for _, c := range []struct{ text, place, message string }{
		{"", "1, column 1", "empty"},
		{"- assertion: change for schema", "1, column 1", "bare list"},
		{"rules: []", "1, column 1", "rules list is empty"},
		{"rule: []", "1, column 1", `Did you mean "rules"?`},
		{dataset + "  tables: a", "1, column 1", "no rules"},
		{dataset + change, "2, column 3", "no tables"},
		{dataset + "  tables: []\n" + change, "3, column 3", "tables list is empty"},
		{dataset + "  tables: a, b\n" + change, "3, column 11", "as a list"},
		{dataset + "  tables: [*_old]\n" + change, "3, column 12", "quotes around a pattern"},
		{dataset + "  tables: a\n  schedule: now and then\n" + change, "4, column 13", "schedule"},
		{dataset + "  tables: a\n  timezone: Mars/Base\n" + change, "4, column 13", "Mars/Base"},
		{dataset + "  tables: orders\n" + change + "  tables: ordrs", "7, column 11", `Did you mean "orders"?`},
		{dataset + "  tables: 'a*'\n  exclude: ab\n" + change + "  tables: [ac, s.ad, ab]", "8, column 22", "in no dataset"},
		{"datasets: {tables: a, dataSource: shop}\n" + change, "1, column 35", `{name: "shop"}`},
		{change + "  fail: when any changes", "4, column 3", "already on line 3"},
		{change + "  fields: [id]", "4, column 3", "belongs to"},
		{change + "  across: tables", "4, column 11", `across belongs to "same schema" rules`},
		{change + "  level: warn", "4, column 10", `level belongs to "expected schema" and "same schema" rules`},
		{change + "  ignoreColumns: a, b", "4, column 18", "as a list"},
		{change + "  ignoreColumn: a", "4, column 3", `Did you mean "ignoreColumns"?`},
		{"rules:\n- assertion: same schemas", "2, column 14", `Did you mean "same schema"?`},
		{"rules:\n- assertion: same schema\n  across: table", "3, column 11", `Did you mean "tables"?`},
		{"rules:\n- assertion: same schema\n  warn: when column add", "3, column 9", "use level: warn"},
		{"rules:\n- assertion: same schema\n  fields: [id]", "3, column 3", `belongs to "expected schema"`},
		{"rules:\n- across: tables", "2, column 3", "Add assertion: same schema"},
		{"rules:\n- assertion: expected schema\n  fields: a\n  ignoreColumns: [b]", "4, column 3", "allows other columns"},
		{"rules:\n- templateId: 'SAVED:x'\n  ignoreColumns: [b]", "3, column 3", "Put ignoreColumns in the template"},
		{dataset + "  tables: a\n  grace: 15\n" + change, "4, column 10", "a number and a unit"},
		{dataset + "  tables: a\n  grace: [15m]\n" + change, "4, column 10", "one piece of text"},
		{dataset + "  tables: a\n  shards: [a*, events]\n" + change, "4, column 16", "shards takes patterns"},
		{change + "  enabled: maybe", "4, column 12", "true or false"},
		{change + "  name: A\n- {name: A, templateId: 'SAVED:x'}", "5, column 10", "already used on line 4"},
		{change + "  identity: A\n- {identity: A, templateId: 'SAVED:x'}", "5, column 14", "already used on line 4"},
		{change + "  warn: column delete", "4, column 9", `Did you mean "when column delete"?`},
		{change + "  warn: when default change", "4, column 9", `Did you mean "when column default change"?`},
		{change + "  warn: when comment change", "4, column 9", `Did you mean "when column comment change"?`},
		{change + "  name: a: b", "4, column 10", "quotes"},
		{change + " name: a", "4, column 2", "indentation"},
		{change + "  tags: [a, b\n", "5, column 1", "close the bracket of line 4, column 9"},
		{change + "\tname: a", "4, column 1", "tab"},
		{"rules:\n- assertion: chnage for shema\n  fail: when column add", "2, column 14", `Did you mean "change for schema"?`},
		{"rules:\n- asertion: change for schema\n  fail: when column add", "2, column 3", `Did you mean "assertion"?`},
		{"rules:\n- fail: when column add", "2, column 3", "Add assertion: change for schema"},
		{"rules:\n- name: A", "2, column 3", "what to check"},
		{"rules:\n- row_count > 0", "2, column 3", "unsupported"},
		{"rules:\n- templateId: SYSTEM:field:null_value:fixed", "2, column 15", "unsupported"},
		{"rules:\n- templateId: SYSTEM:table:schema:colum_add", "2, column 15", `Did you mean "SYSTEM:table:schema:column_add"?`},
		{expected + "  fields: []", "2, column 3", "no fields"},
		{expected + "  fields: [a, b, a]", "3, column 18", "twice"},
		{expected + "  fields: a\tb", "3, column 11", "a tab"},
		{expected + "  fields: [a，b]", "3, column 12", "as a list"},
		{expected + "  fields: a\n  forbidden: a", "4, column 14", "never pass"},
		{expected + "  notNull: a\n  forbidden: a", "4, column 14", "never pass"},
		{expected + "  primaryKey: [a, a]", "3, column 19", "listed twice"},
		{expected + "  fields: a\n  allow_other_fields: no", "4, column 3", `Did you mean "allowOtherFields"?`},
		{"templates:\n- {assertion: expected schema, fields: a}", "2, column 3", "no name"},
	} {
		_, err := Parse([]byte(c.text))
		var errs Errors
		if assert.ErrorAs(t, err, &errs, c.text) && assert.Len(t, errs, 1, c.text) {
			assert.Contains(t, err.Error(), "line "+c.place+":", c.text)
			assert.Contains(t, err.Error(), c.message, c.text)
		}
	}
}

func TestParseRuleTakesOneRule(t *testing.T) {
	want := mustParseRule(t, "assertion: expected schema\nfields: a")
	assert.Equal(t, want, mustParseRule(t, "  - assertion: expected schema\n    fields: a"))
	assert.Equal(t, want, mustParseRule(t, "rules:\n- assertion: expected schema\n  fields: a"))
	_, err := ParseRule([]byte("- templateId: 'SAVED:a'\n- templateId: 'SAVED:b'"))
	assert.ErrorContains(t, err, "line 2, column 3: A second rule")
}

func TestCheckRule(t *testing.T) {
	for _, rule := range append(checks.SystemTemplates(), checks.SuggestedRule(), checks.Rule{Template: "SAVED:a"}) {
		assert.NoError(t, CheckRule(rule))
	}
	for field, rule := range map[string]checks.Rule{
		"assertion":  {},
		"fail":       {Kind: checks.ChangeRule},
		"warn":       {Kind: checks.ChangeRule, Warn: []checks.Condition{"when ever"}},
		"fields":     {Kind: checks.ExpectedRule},
		"types":      {Kind: checks.ExpectedRule, Expect: checks.Expectation{Types: map[string]string{"a": " "}}},
		"name":       {Template: "SAVED:a", Name: "a\x00"},
		"templateId": {Template: "SAVED:"},
		"metadata":   {Template: "SAVED:a", Kept: checks.Kept{Metadata: []byte("[1]")}},
	} {
		problems := problem.All(CheckRule(rule))
		if assert.Len(t, problems, 1, field) {
			assert.Equal(t, field, problems[0].Field)
		}
	}
}
