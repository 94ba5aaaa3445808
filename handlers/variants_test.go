package handlers

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/api"
	"schemawatch/internal/config"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/scan"
	"schemawatch/internal/test/storetest"
	"schemawatch/internal/test/testserver"
	"schemawatch/models"
)

// tenantScene has twelve tenants on PostgreSQL, under one same schema rule that ignores custom_*.
func tenantScene(t *testing.T, store models.Location, datasetKeys string) (*scene, *testserver.Database) {
	s, db := &scene{testApp: newTestAppOn(t, store)}, testserver.Postgres15(t)
	s.editor = s.as(editor)
	for i := 1; i <= 12; i++ {
		db.Exec(t, fmt.Sprintf("CREATE SCHEMA t%[1]d; CREATE TABLE t%[1]d.orders (id int, total numeric(10,2), note text); CREATE TABLE t%[1]d.accounts (id int)", i))
	}
	s.shopAt("Prod", db.URL)
	file, err := rulefile.Parse([]byte(`{datasets: {name: Shop, dataSource: {name: shop}, tables: "t*.*"` + datasetKeys + `},
rules: {name: Tenants match, assertion: same schema, ignoreColumns: "custom_*"}}`))
	require.NoError(t, err)
	outcome, err := s.Monitor.Files.Apply(t.Context(), config.ApplyRequest{Files: []config.RuleFile{{File: file}}})
	require.NoError(t, err)
	s.dataset = outcome.Datasets[0].Dataset
	return s, db
}

const stragglers = `ALTER TABLE t3.orders DROP total; ALTER TABLE t10.orders DROP total, ADD custom_a int;
	ALTER TABLE t5.orders ADD tier int, ADD custom_b int; ALTER TABLE t6.orders ADD custom_c int; DROP TABLE t7.orders`

func resultFor(report scan.Report, table string) scan.Result {
	result, _ := lists.Find(report.Results, func(r scan.Result) bool { return r.Table == table })
	return result
}

func TestVariantsSayWhoHasWhich(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, store models.Location) {
		s, db := tenantScene(t, store, "")
		reader := s.as(viewer)
		assert.Contains(t, reader.get("/rules/1").follow("Variants").text("main"), "No variants yet")
		db.Exec(t, stragglers)
		s.scan()

		var lines []string
		program := s.withToken(viewer)
		variants := decoded[api.Page[api.Variant]](program.api(http.MethodGet, "/api/rules/1/variants", nil)).Items
		for _, v := range variants {
			names := lists.Map(lists.First(v.Tables, 2), func(table api.VariantTable) string { return table.Name })
			lines = append(lines, strings.TrimSpace(fmt.Sprintln(v.Name, v.Standing, v.Status, v.TableCount, names, lists.First(v.Changes, 1))))
		}
		assert.Equal(t, []string{
			"orders reference pass 8 [t1.orders t2.orders] []",
			"orders different fail 2 [t3.orders t10.orders] [total deleted (numeric(10,2))]",
			"orders different fail 1 [t5.orders] [tier added (integer)]",
			"orders missing fail 1 [t7.orders] []",
			"accounts reference pass 12 [t1.accounts t2.accounts] []",
		}, lines)
		rest := program.api(http.MethodGet, fmt.Sprintf("/api/rules/1/variants/%d/tables?size=10&page=2", variants[4].Tables[3].ID), nil)
		assert.Equal(t, "t12.accounts", decoded[api.Page[api.VariantTable]](rest).Items[1].Name)

		page := reader.get("/rules/1/variants")
		assert.Contains(t, page.text("main"), "20 of 24 tables match")
		assert.Equal(t, 8, page.follow("and 4 more").doc.Find(".variant-members a").Length())
		assert.Equal(t, 1, reader.get("/rules/1/variants?q=T5.ord").doc.Find(".variants tbody tr").Length())
		assert.Equal(t, http.StatusNotFound, reader.get("/rules/1/variants/999").status)
	})
}

func TestACheckShowsTheReferenceThatItWasComparedWith(t *testing.T) {
	t.Parallel()
	s, db := tenantScene(t, models.Location{Dir: t.TempDir()}, "")
	db.Exec(t, stragglers)
	report := s.scan()

	page := s.check(resultFor(report, "t10.orders"))
	assert.Equal(t, []string{"3 columns", "3 columns"}, []string{panel(page, "Actual result"), panel(page, "Reference")})
	assert.Contains(t, page.text(".stats"), "The most common schema, as in t1.orders")
	assert.Contains(t, page.text(".stats"), "1 of them ignored")
	assert.Contains(t, page.text(".comparison thead"), "Reference: t1.orders")
	assert.Contains(t, strings.Join(comparisonRows(page), "\n"), "custom_a integer | Added Ignored by the rule")

	incident := page.follow(page.text(".open-incident"))
	assert.NotContains(t, incident.text("main"), "Update rule to match")
	assert.Contains(t, incident.text(".comparison thead"), "Reference: t1.orders")
	assert.Equal(t, "/rules/1/variants", incident.follow("Variants").path)

	lacking := s.check(resultFor(report, "t7.orders"))
	assert.Equal(t, []string{"– was not there", "3 columns"}, []string{panel(lacking, "Actual result"), panel(lacking, "Reference")})
	assert.Contains(t, s.check(resultFor(report, "t6.orders")).text("main"), "Tenants match holds")
}

func TestACheckInItsGraceSaysSoAndShowsTheDifference(t *testing.T) {
	t.Parallel()
	s, db := tenantScene(t, models.Location{Dir: t.TempDir()}, ", grace: 1h")
	db.Exec(t, stragglers)
	result := resultFor(s.scan(), "t3.orders")
	require.Equal(t, checks.Skipped, result.Detail.Status)
	page := s.check(result)
	assert.Equal(t, "1 change", panel(page, "Difference"))
	assert.NotContains(t, page.text("main"), "expected schema rule failed")
	assert.Contains(t, s.editor.get("/rules/1/variants").text("main"), "Different, in grace")
}

func TestANewShardsCheckNamesTheOneBeforeIt(t *testing.T) {
	t.Parallel()
	s := newScene(t, "CREATE TABLE e_1 (id INTEGER, kind TEXT)", noDeletionsRule())
	s.editor.get("/datasets/1/edit").submit("Save dataset", map[string][]string{"shards": {"e_*"}})
	s.scan()
	page := s.check(resultFor(s.scan("CREATE TABLE e_2 (id INTEGER)"), "e_2"))
	assert.Contains(t, page.text(".stats"), "The shard before it, e_1")
	assert.Equal(t, http.StatusNotFound, s.editor.get("/rules/1/variants").status)
}
