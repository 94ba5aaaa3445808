package cli

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/api"
	"schemawatch/internal/scan"
	"schemawatch/models"
)

var (
	scannedAt = time.Date(2026, 3, 2, 9, 30, 0, 0, time.UTC)
	anyChange = &checks.Rule{Kind: checks.ChangeRule, Name: "Any change"}
	unchanged = checks.Result{Status: checks.Pass, Columns: 3, Reference: 3}
)

var appeared = checks.Diff(nil, &checks.Schema{})[0]

type scanBuilder struct{ scan.Report }

func newScan(dataset string) *scanBuilder {
	return &scanBuilder{scan.Report{Dataset: models.Dataset{ID: 1, Name: dataset}, Scan: models.Scan{ID: 7, Status: checks.Pass, StartedAt: scannedAt}}}
}

func (s *scanBuilder) with(table string, detail checks.Result) *scanBuilder {
	s.Results = append(s.Results, scan.Result{Result: models.Result{Table: table, Detail: detail, BaselineAt: &scannedAt}, Rule: anyChange})
	s.Scan.Count(detail.Status)
	s.Scan.TableCount++
	return s
}

func (s *scanBuilder) withMany(n int, detail checks.Result) *scanBuilder {
	for range n {
		s.with(fmt.Sprintf("table_%d", len(s.Results)), detail)
	}
	return s
}

func (s *scanBuilder) withIncident(table string, level checks.Status, change checks.Change) *scanBuilder {
	s.Incidents = append(s.Incidents, models.Incident{
		ID: 12, Revision: 2, DatasetID: 1, Kind: models.ChangeIncident, Level: level, OpenedAt: scannedAt.Add(-time.Hour),
		RuleID: 1, Rule: models.Rule{Spec: *anyChange}, Table: models.Table{Name: table}, Detail: checks.Result{Changes: []checks.Change{change}},
	})
	return s
}

func (s *scanBuilder) as(t *testing.T, write func(io.Writer, api.Report, Options) error, options Options) string {
	var out strings.Builder
	require.NoError(t, write(&out, api.ReportOf(s.Report), options))
	return out.String()
}

func changed(status checks.Status, changes ...checks.Change) checks.Result {
	return checks.Result{Status: status, Condition: "when any changes", Changes: changes}
}

func mixedScan() *scanBuilder {
	rename := &checks.Rename{From: "name", To: "title", Certainty: checks.Renamed}
	added := checks.Change{Kind: checks.ColumnAdd, Column: "备注", After: "text", Reason: "nothing reads it yet"}
	return newScan("shop").with("calm", unchanged).
		with("fresh", checks.Result{Status: checks.Pass, FirstCheck: true, Columns: 1, Changes: []checks.Change{appeared}}).
		with("订单明细", changed(checks.Warn, added)).
		with("hidden", checks.Result{Status: checks.Error, Message: "No rights."}).
		with("orders", changed(checks.Fail,
			checks.Change{Kind: checks.ColumnDelete, Column: "name", Before: "text", Rename: rename, Breaking: true, Reason: "used by 1 view", Hits: []checks.Dependent{
				{Kind: checks.DependentView, Name: "names"}, {Kind: checks.DependentForeignKey, Name: "lines", Constraint: "lines_fk"},
			}},
			checks.Change{Kind: checks.ColumnAdd, Column: "title", After: "varchar(9)", Rename: rename})).
		withIncident("parts", checks.Fail, checks.Change{Kind: checks.ColumnDelete, Column: "sku", Breaking: true, HitsUnknown: true})
}

func TestTextIsAnAlignedTableWorstFirst(t *testing.T) {
	assert.Equal(t, `STATUS  TABLE     RULE        RESULT
Fail    orders    Any change  when any changes
        - name renamed to title, type changed from text to varchar(9)  [breaking: used by 1 view]
          hits view names, foreign key lines_fk of lines
Error   hidden    Any change  No rights.
Warn    订单明细  Any change  when any changes
        - 备注 added (text)  [safe: nothing reads it yet]
Pass    fresh     Any change  First check, 1 column
        - table added  [safe: nothing reads it yet]
Pass    calm      Any change  No change

Fail. 5 tables in "shop": 1 fail, 1 error, 1 warn, 2 pass.

1 open incident
LEVEL  INCIDENT  TABLE  RULE        OPENED
Fail   12@2      parts  Any change  2026-03-02 08:30 UTC
       - sku deleted  [breaking]
         what it hits is not known

To accept intended changes: schemawatch accept 12@2
`, mixedScan().as(t, Text, Options{}))
	assert.Contains(t, mixedScan().as(t, Text, Options{Colour: true}), "\x1b[31mFail\x1b[0m    orders    Any change")
}

func TestALongScanFoldsOnlyWhatRepeats(t *testing.T) {
	text := newScan("shop").withMany(1500, unchanged).withMany(30, checks.Result{Status: checks.Pass, FirstCheck: true}).
		withMany(50, checks.Result{Status: checks.Error, Message: "The source is down."}).
		with("moved", checks.Result{Status: checks.Pass, FirstCheck: true, Message: "It was last seen with another schema."}).
		withMany(40, changed(checks.Pass, appeared)).as(t, Text, Options{})
	assert.Contains(t, text, "\n30 first checks passed.\n1,500 results passed with nothing to report.\n")
	assert.Contains(t, text, "First check. It was last seen with another schema.")
	assert.Contains(t, text, "Error   50 tables  Any change  The source is down.\n")
	assert.Equal(t, 1, strings.Count(text, "tables added"))
}

func TestJUnitFailsWhenTheExitStatusDoes(t *testing.T) {
	warned := func() *scanBuilder { return newScan("shop").with("a", changed(checks.Warn, appeared)) }
	for name, scan := range map[string]*scanBuilder{
		"pass": newScan("shop").with("a", unchanged), "warn": warned(), "mixed": mixedScan(),
		"open fail": newScan("shop").withIncident("a", checks.Fail, appeared),
		"open warn": warned().withIncident("a", checks.Warn, appeared),
	} {
		for failOn, failing := range map[FailOn]string{OnFail: "mixed", OnWarn: "mixed,warn,open warn", OnIncident: "mixed,open fail"} {
			var parsed junitReport
			require.NoError(t, xml.Unmarshal([]byte(scan.as(t, JUnit, Options{FailOn: failOn})), &parsed))
			fails := strings.Contains(","+failing+",", ","+name+",")
			assert.Equal(t, fails, failOn.Fails(api.ReportOf(scan.Report)), "%s, --fail-on %s", name, failOn)
			assert.Equal(t, fails, parsed.Failures > 0, "%s, --fail-on %s", name, failOn)
			assert.Equal(t, fails, strings.HasPrefix(scan.as(t, Markdown, Options{FailOn: failOn}), "## Schemawatch: Fail"))
			assert.Len(t, parsed.Suites[0].Cases, parsed.Tests)
			assert.Equal(t, scan.Scan.Errored, parsed.Errors)
		}
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	scan := mixedScan()
	for n := range 5000 {
		scan.withMany(1, changed(checks.Warn, checks.Change{Kind: checks.ColumnAdd, Column: fmt.Sprint("c", n)}))
	}
	text := scan.as(t, Markdown, Options{})
	assert.Less(t, len(text), 65_536)
	assert.Contains(t, text, "|---|---|---|---|\n| **Fail** | orders | Any change | when any changes<br>• name renamed to title")
	assert.Regexp(t, `\n4,\d+ more rows are left out here`, text)
	assert.Contains(t, text, "| **Fail** | `12@2` | parts |")
}

func TestPlantedTextStaysText(t *testing.T) {
	const planted = "\x1b[2J\u009b\u202e\n::error::x <b>|@all [a](b)]]>\x00"
	change := checks.Change{
		Kind: checks.ColumnDelete, Column: planted, Before: planted, Reason: planted,
		Rename: &checks.Rename{From: planted, To: planted}, Hits: []checks.Dependent{{Name: planted, Constraint: planted}},
	}
	scan := newScan(planted).with(planted, changed(checks.Fail, change)).with("a", checks.Result{Status: checks.Error, Message: planted}).
		withIncident(planted, checks.Fail, change)
	scan.Scan.Messages = []string{planted}

	var others strings.Builder
	require.NoError(t, Comparison(&others, api.Comparison{Base: planted, Tables: []api.ComparedTable{
		{Table: planted, Changes: []checks.Change{change}, Verdicts: []api.RuleVerdict{{Rule: planted, Message: planted}}},
	}}, Options{}))
	require.NoError(t, Lines(&others, Accepted(api.AcceptOutcome{Incidents: api.ReportOf(scan.Report).OpenIncidents})...))
	asJSON, asJUnit, asMarkdown := scan.as(t, JSON, Options{}), scan.as(t, JUnit, Options{}), scan.as(t, Markdown, Options{})
	for _, text := range []string{scan.as(t, Text, Options{}), others.String(), asJSON, asJUnit, asMarkdown} {
		assert.NotRegexp(t, "[\x00\x1b\u009b\u202e]|\n::error", text)
	}
	assert.NotRegexp(t, `[^\\]<b>|@all|[^\\]\[a\]|>\|@`, asMarkdown)
	assert.NoError(t, xml.Unmarshal([]byte(asJUnit), new(junitReport)))

	var decoded api.Report
	require.NoError(t, json.Unmarshal([]byte(asJSON), &decoded))
	assert.Equal(t, api.ReportOf(scan.Report), decoded)
}

func TestJSONHasNoNullArray(t *testing.T) {
	for _, scan := range []*scanBuilder{newScan("empty"), mixedScan()} {
		text := scan.as(t, JSON, Options{})
		whole, err := json.Marshal(api.ReportOf(scan.Report))
		require.NoError(t, err)
		assert.JSONEq(t, string(whole), text)
		assert.NotContains(t, text, "null")
	}
}

func BenchmarkJSONOf50000Results(b *testing.B) {
	scan := newScan("shop").withMany(50_000, unchanged)
	b.ReportAllocs()
	for b.Loop() {
		require.NoError(b, JSON(io.Discard, api.ReportOf(scan.Report), Options{}))
	}
}

func TestAnIgnoredChangeIsNotMarkedBreaking(t *testing.T) {
	change := checks.Change{Kind: checks.ColumnDelete, Column: "_etl", Before: "int", Breaking: true, HitsUnknown: true, Ignored: true}
	assert.Equal(t, []detail{{text: "_etl deleted (int)", verdict: "ignored by the rule"}}, detailsOf([]checks.Change{change}, nil))
}
