package cli

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/api"
	"schemawatch/internal/lineage"
)

func printComparison(t *testing.T, write func(io.Writer, api.Comparison, Options) error, failOn FailOn, status checks.Status, tables ...api.ComparedTable) string {
	var out strings.Builder
	require.NoError(t, write(&out, api.Comparison{Base: "shop", Proposed: "pr", Status: status, Tables: tables}, Options{FailOn: failOn}))
	return out.String()
}

func dropOf(column string) checks.Change {
	return checks.Change{Kind: checks.ColumnDelete, Column: column, Before: "int", Breaking: true}
}

func dashboard(name, owner string) *lineage.Impact {
	hit := lineage.Hit{ID: name, Kind: lineage.Exposure, Type: "dashboard", Name: name, Owner: owner, Use: lineage.MayUse, URL: "https://example.com/d"}
	return &lineage.Impact{Counts: lineage.Counts{lineage.Exposure: 1}, Owners: []string{owner}, Hits: []lineage.Hit{hit}}
}

func releaseTables() []api.ComparedTable {
	added := checks.Change{Kind: checks.ColumnAdd, Column: "note", After: "text"}
	planned := dropOf("fax")
	planned.Planned = &checks.PlanRef{ID: 1, Note: "release 4.2"}
	warns := []api.RuleVerdict{{Rule: "Watch", Kind: checks.ChangeRule, Status: checks.Warn, Condition: "when any changes"}}
	return []api.ComparedTable{
		{Table: "a.events", Status: checks.Warn, Changes: []checks.Change{added}, Verdicts: warns},
		{Table: "b.events", Status: checks.Warn, Changes: []checks.Change{added}, Verdicts: warns},
		{Table: "customers", Status: checks.Pass, Changes: []checks.Change{planned}},
		{Table: "hidden", Status: checks.Error, Message: "Access is denied."},
		{Table: "legacy", Status: checks.Pass, Verdicts: []api.RuleVerdict{{Rule: "Keys", Kind: checks.ExpectedRule, Status: checks.Fail, Message: "No id.", Already: true}}},
		{
			Table: "orders", Status: checks.Fail, Changes: []checks.Change{added, dropOf("total")}, Downstream: dashboard("Sales", "Finance"),
			Verdicts: []api.RuleVerdict{{Rule: "Watch", Kind: checks.ChangeRule, Status: checks.Fail, Condition: "when column delete"}},
		},
		{Table: "same", Status: checks.Pass},
	}
}

func TestAReviewCommentPutsWhatBreaksFirst(t *testing.T) {
	assert.Equal(t, `## Schemawatch: Fail

If the schema of pr reached shop, 4 of 7 tables would change. 1 table could not be compared.

### What breaks

| Downstream | Owner | How sure |
|---|---|---|
| dashboard **Sales** | Finance | may be hit |

Downstream in all: 1 exposure.

| Status | Table | Result |
|---|---|---|
| **Fail** | orders | 1 change<br>• the rule "Watch" would give Fail: when column delete<br>• Downstream: dashboard Sales (owner Finance)<br>• total deleted (int); breaking |

### Not compared

| Status | Table | Result |
|---|---|---|
| **Error** | hidden | Access is denied. |

### Planned

These breaks were announced as intended.

| Status | Table | Result |
|---|---|---|
| **Planned** | customers | 1 change<br>• fax deleted (int); breaking; planned: release 4.2 |

<details>
<summary>Safe changes in 3 tables</summary>

| Status | Table | Result |
|---|---|---|
| **Warn** | 2 tables | 1 change<br>• In a.events, b.events<br>• the rule "Watch" would give Warn: when any changes<br>• note added (text); safe |
| **Safe** | orders | 1 change<br>• note added (text); safe |

</details>

<details>
<summary>Older faults, which the base has too, in 1 table</summary>

| Status | Table | Result |
|---|---|---|
| **As before** | legacy | No change<br>• the rule "Keys" would give Fail: No id. |

</details>
`, printComparison(t, ComparisonMarkdown, OnFail, checks.Fail, releaseTables()...))
}

func TestWhatFailsTheGateIsNeverFolded(t *testing.T) {
	comment := printComparison(t, ComparisonMarkdown, OnWarn, checks.Warn, releaseTables()[0])
	assert.Contains(t, comment, "## Schemawatch: Fail")
	assert.Contains(t, comment, "note added")
	assert.NotContains(t, comment, "<details>")
}

func TestAComparisonsCasesFailWhenTheExitStatusDoes(t *testing.T) {
	unjudged := api.ComparedTable{Table: "notes", Status: checks.Pass, Changes: []checks.Change{dropOf("body")}}
	for failOn, failures := range map[FailOn]int{OnFail: 1, OnBreaking: 2, OnWarn: 3} {
		report := printComparison(t, ComparisonJUnit, failOn, checks.Fail, append(releaseTables(), unjudged)...)
		assert.Contains(t, report, fmt.Sprintf(`<testsuites name="Schemawatch" tests="8" failures="%d" errors="1">`, failures))
	}
}

func TestAReviewCommentFitsAndStaysText(t *testing.T) {
	planted := "@octocat #12 GH-12 [a](https://example.com) www.example.com </details><img src=x>|\n# " + strings.Repeat("é", 300)
	var tables []api.ComparedTable
	for i := range 40 {
		for j, table := range releaseTables() {
			name := fmt.Sprint(i, j, planted)
			table.Table, table.Downstream = name, dashboard(name, name)
			if table.Message != "" {
				table.Message = fmt.Sprint("Denied ", i, planted)
			}
			for k := range len(table.Changes) * 15 {
				change := table.Changes[k]
				if change.Column = fmt.Sprint(k, name); change.Planned != nil {
					change.Planned = &checks.PlanRef{Note: planted}
				}
				table.Changes = append(table.Changes, change)
			}
			tables = append(tables, table)
		}
	}
	comment := printComparison(t, ComparisonMarkdown, OnFail, checks.Fail, tables...)
	assert.Less(t, len(comment), 62_000)
	assert.Contains(t, comment, "more rows are left out")
	assert.Contains(t, comment, "| **Planned** |")
	assert.Equal(t, 2, strings.Count(comment, "\n</details>"))
	assert.NotRegexp(t, `@\w|[^&]#\d|GH-\d|[^\\]://|www\.|[^\\]<img|[^\\\n]</details|\n# |[^\\]\]\(`, comment)
}
