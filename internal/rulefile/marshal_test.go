package rulefile

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/spec"
)

func TestMarshalRule(t *testing.T) {
	assert.Equal(t, `- name: Catch breaking changes
  assertion: change for schema
  warn:
    - when any changes
    - when column nullability change
    - when column default change
    - when primary key change
    - when column attribute change
    - when constraint change
  fail:
    - when breaking change
`, string(MarshalRule(checks.SuggestedRule())))
}

func TestMarshal(t *testing.T) {
	const text = `templates:
  - name: Keys
    assertion: expected schema
    fields: [id, "no"]
    types:
      id: "numeric(10,2)"
    locked: true
---
datasets:
  - name: Shop
    type: Table
    tables: ["sales.*", '"a.b"']
    dataSource:
      name: shop
      envType: Prod
rules:
  - templateId: "SYSTEM:table:schema:column_add"
    enabled: false
  - templateId: "SAVED:Keys"
    metadata: {"team": "a, b", "n": [1, null]}
`
	assert.Equal(t, text, string(Marshal(mustParse(t, text))))
}

// dice makes values out of the pieces that trouble YAML and lists.
type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 1))} }

var oddPieces = append(strings.Fields(`a id ID no null ~ 007 1e3 true - -- --- ... : # , ; ' '' " \ \n [ ] { } ( ) * ? & ! | > % @ << = . é 订单 😀 “ ” ’ ， • /`),
	" ", "  ", ": ", " #", "- ", "`", "\n", "\r\n", "\t", "\u00a0", "\u200b", "\ufeff", "\u2028", "\u0085", "\x1b[31m", "\x7f", "\ufffd", "\U000e0001")

func (d dice) text() string {
	var text string
	for range 1 + d.IntN(4) {
		text += oddPieces[d.IntN(len(oddPieces))]
	}
	return text
}

func (d dice) toss() bool { return d.IntN(2) == 0 }

func (d dice) texts(least int) []string {
	return lists.Unique(lists.Map(make([]int, least+d.IntN(4)), func(int) string { return d.text() }))
}

func (d dice) selectors(least int) []checks.Selector {
	return lists.Map(d.texts(least), func(name string) checks.Selector {
		if pattern, err := checks.ParseSelector(name + "*"); err == nil && d.toss() {
			return pattern
		}
		if d.toss() {
			return checks.TableName{Schema: d.text(), Name: name}.Selector()
		}
		return checks.TableName{Name: name}.Selector()
	})
}

func (d dice) conditions(least int) []checks.Condition {
	all := checks.Conditions()
	return lists.Map(d.Perm(len(all))[:least+d.IntN(3)], func(i int) checks.Condition { return all[i].Condition })
}

func (d dice) expectation() checks.Expectation {
	expect := checks.Expectation{Fields: d.texts(1), NoOtherFields: d.toss(), Ordered: d.toss(), WarnOnly: d.toss()}
	expect.Forbidden = lists.Map(d.texts(0), func(name string) string { return name + "x" })
	if d.toss() {
		expect.NotNull, expect.PrimaryKey = d.texts(0), d.texts(0)
	}
	if d.toss() {
		expect.Types = map[string]string{expect.Fields[0]: "t" + d.text(), d.text(): d.text() + "t"}
	}
	return expect
}

func (d dice) rule(number int) checks.Rule {
	rule := checks.Rule{Name: d.text() + strings.Repeat("n", number), Description: d.text(), Tags: d.texts(0), Disabled: d.toss()}
	if d.toss() {
		metadata, _ := json.Marshal(map[string][]any{d.text(): {d.text(), d.Float64(), nil, true}})
		rule.Identity = fmt.Sprint(number, d.text())
		rule.Kept = checks.Kept{Severity: "High", Coverage: new(d.Float64()), Filter: d.text(), RowFields: d.texts(0), Metadata: metadata}
	}
	switch d.IntN(6) {
	case 0:
		rule.Template = "SAVED:a" + d.text() + "z"
	case 1:
		rule.Kind, rule.Template, rule.Warn = checks.ChangeRule, systemTemplateIDs()[d.IntN(5)], d.conditions(0)
		rule.Fail = d.conditions(max(1-len(rule.Warn), 0))
	case 2:
		rule.Kind, rule.Warn, rule.Fail = checks.ChangeRule, d.conditions(0), d.conditions(1)
		rule.IgnoreColumns = d.texts(0)
	case 3:
		rule.Kind, rule.Same, rule.IgnoreColumns = checks.SameRule, checks.Sameness{AcrossTables: d.toss(), WarnOnly: d.toss()}, d.texts(0)
	default:
		rule.Kind, rule.Expect = checks.ExpectedRule, d.expectation()
	}
	return rule
}

func TestMarshalledFilesParseBack(t *testing.T) {
	for seed := range uint64(400) {
		d := newDice(seed)
		dataset := spec.Dataset{
			Name: d.text(), Source: spec.SourceRef{Name: d.text(), Environment: spec.Dev}, Tables: d.selectors(1), Exclude: d.selectors(0),
			Owner: d.text(), Tags: d.texts(0), Channels: d.texts(0), Filter: d.text(), Grace: time.Duration(d.IntN(3)*d.IntN(200_000)) * time.Second,
		}
		if shards := lists.Keep(d.selectors(0), checks.Selector.IsPattern); len(shards) > 0 {
			dataset.Shards = shards
		}
		narrowed := d.rule(0)
		narrowed.Tables = d.selectors(0)
		file := File{
			Documents: []Document{{Datasets: []spec.Dataset{dataset}}, {Rules: []Rule{{Rule: narrowed}, {Rule: d.rule(1)}, {Rule: d.rule(2)}}}},
			Templates: []Template{{Locked: d.toss(), Rule: checks.Rule{Kind: checks.ExpectedRule, Name: d.text(), Expect: d.expectation()}}},
		}
		require.NoError(t, CheckRule(narrowed), "seed %d", seed)
		require.Equal(t, file, mustParse(t, string(Marshal(file))), "seed %d", seed)
		require.Equal(t, narrowed, mustParseRule(t, string(MarshalRule(narrowed))), "seed %d", seed)
	}
}
