package handlers

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/scan"
	"schemawatch/internal/spec"
	"schemawatch/internal/ui/view"
	"schemawatch/models"
	"schemawatch/web"
)

func TestDiffPageShowsTheWorstFirst(t *testing.T) {
	app := newTestApp(t, underPrefix)
	eve := app.as(editor)
	assert.Contains(t, eve.get("/diff").text("main"), "takes two sources")
	app.shopSource(spec.Prod, `CREATE TABLE alike (a); CREATE TABLE grown (a); CREATE TABLE orders (a, "`+markupName+`" int); CREATE TABLE lost (a)`)
	app.shopSource(spec.Dev, `CREATE TABLE alike (a); CREATE TABLE grown (a, b); CREATE TABLE orders (a); CREATE TABLE added (a)`)

	page := eve.get("/diff").submit("Compare", nil)
	assert.Equal(t, "lost orders added grown", page.text(".diff-table summary > strong"))
	assert.Equal(t, "2 2 0 1", page.text(".stat-value"))
	assert.Contains(t, page.text(".comparison"), markupName)
	assert.Empty(t, page.doc.Find("main img").Nodes)
	assert.NotContains(t, page.text("main"), "type families")
	assert.Equal(t, page.text("main"), app.as(admin).get(page.path).text("main"), "the address can be shared")
	assert.Equal(t, http.StatusForbidden, app.as(viewer).get(page.path).status)

	assert.Contains(t, page.submit("Compare", url.Values{"tables": {"ali*\r\n"}}).text("main"), "1 table is identical")
	judged := page.submit("Compare", url.Values{"tables": {"grown\r\norders"}, "dataset": {strconv.FormatInt(app.shopDataset(""), 10)}})
	assert.Regexp(t, "would give ?Fail", judged.text("#diff-summary"))
	assert.Equal(t, "Fail Warn", judged.text(".diff-table summary > .badge"))
	assert.Contains(t, judged.text(".table-change"), "would match when column delete")
}

func TestDiffPageGivesNoPassToTablesThatNoRuleChecks(t *testing.T) {
	s := newShopSetup(t)
	s.addDataset("Orders", "orders").submit("Save", nil)
	s.shopSource(spec.Dev, "CREATE TABLE orders (a); CREATE TABLE customers (a)")
	outside := s.admin.get("/diff").submit("Compare", url.Values{"dataset": {"1"}, "tables": {"customers"}})
	assert.Contains(t, outside.text("#diff-summary"), "None of the dataset's rules checks these tables")
	assert.NotContains(t, outside.text("main"), "Pass")

	mixed := outside.submit("Compare", url.Values{"tables": {"customers, orders"}})
	assert.Regexp(t, "would give ?Fail", mixed.text("#diff-summary"))
	assert.Equal(t, "None of the dataset's rules checks this table.", mixed.text("p.table-change.muted"))
}

func TestDiffPageSaysWhatItLeavesOutAcrossEngines(t *testing.T) {
	comparison := scan.Comparison{FamiliesOnly: true, Tables: []scan.TableComparison{{Name: "hidden", Status: checks.Error, ReadError: "No rights."}}}
	diff := view.Diff{Sources: make([]models.Source, 2), Outcome: diffOutcome(scan.CompareRequest{}, comparison, models.Page{Number: 1, Size: 1})}
	var html strings.Builder
	require.NoError(t, web.DiffPage(diff).Render(t.Context(), &html))
	assert.Contains(t, html.String(), "only names, order and type families are compared")
	assert.Contains(t, html.String(), "No rights.")
	assert.NotContains(t, html.String(), "No differences")
}

func TestDiffPageSaysHowATableDiffersFromItsPeer(t *testing.T) {
	lacks := checks.Result{Status: checks.Fail, Against: "a.orders", Changes: []checks.Change{{Kind: checks.ColumnDelete, Column: "total"}}}
	table := scan.TableComparison{Name: "b.orders", Status: checks.Fail, Verdicts: []scan.Verdict{{Rule: &models.Rule{}, Result: lacks}}}
	outcome := diffOutcome(scan.CompareRequest{}, scan.Comparison{Tables: []scan.TableComparison{table}}, models.Page{Number: 1, Size: 1})
	var html strings.Builder
	require.NoError(t, web.DiffPage(view.Diff{Sources: make([]models.Source, 2), Outcome: outcome}).Render(t.Context(), &html))
	assert.Regexp(t, `Against a\.orders:.*total`, html.String())
}

func TestDiffPageIsPagedAndKeepsARefusedForm(t *testing.T) {
	app, statements := newTestApp(t), ""
	for i := range diffPageSize + 1 {
		statements += fmt.Sprintf("CREATE TABLE t%02d (a);", i)
	}
	prod, _ := app.shopSource(spec.Prod, "CREATE TABLE alike (a)")
	app.shopSource(spec.Dev, "CREATE TABLE alike (a);"+statements)
	form := app.as(editor).get("/diff")
	assert.Equal(t, "t20", form.submit("Compare", nil).follow("Next").text(".diff-table summary > strong"))

	for want, typed := range map[string]url.Values{
		"two different sources": {"proposed": {prod}, "tables": {"t01"}},
		"Choose the base":       {"base": {"99"}, "tables": {"t01"}},
		"quote":                 {"tables": {`"t01`}},
	} {
		page := form.submit("Compare", typed)
		assert.Equal(t, http.StatusUnprocessableEntity, page.status, want)
		assert.Contains(t, page.text(".field-error"), want)
		assert.Equal(t, typed.Get("tables"), page.value("tables"))
	}
	require.NoError(t, os.Remove(filepath.Join(app.sqliteDir, "Dev.db")))
	assert.Regexp(t, "^shop@Dev: There is no such file", form.submit("Compare", nil).text("[data-problems]"))
}
