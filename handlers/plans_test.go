package handlers

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/internal/api"
	"schemawatch/internal/spec"
	"schemawatch/internal/ui/field"
	"schemawatch/models"
)

func TestAComparisonIsPlannedAsItWasShown(t *testing.T) {
	app := newTestApp(t, underPrefix)
	eve, vic := app.as(editor), app.as(viewer)
	assert.Contains(t, vic.get("/changes").follow("Planned changes").text("main"), "Nothing is planned")
	app.shopSource(spec.Prod, "CREATE TABLE orders (a, total int)")
	app.shopSource(spec.Dev, `CREATE TABLE orders (a); CREATE TABLE "`+markupName+`" (a)`)
	app.shopDataset("")
	compared := eve.get("/diff").submit("Compare", url.Values{"dataset": {"1"}})
	assert.Regexp(t, "would give ?Fail", compared.text("#diff-summary"))

	dev := filepath.Join(app.sqliteDir, "Dev.db")
	require.NoError(t, os.Rename(dev, dev+".away"))
	refused := compared.submit("Plan changes", url.Values{"note": {markupName}, "link": {"javascript:alert(1)"}})
	assert.Equal(t, http.StatusUnprocessableEntity, refused.status)
	assert.Equal(t, markupName, refused.value("note"))
	page := refused.submit("Plan changes", url.Values{"link": {"https://git.example.com/pull/7"}})
	assert.Equal(t, markupName, page.text("h1"))
	assert.Contains(t, page.text("main tbody"), "total")
	assert.Empty(t, page.doc.Find("main img").Nodes)
	assert.Contains(t, compared.submit("Plan changes", url.Values{"note": {"twice"}}).text("body"), "holds those changes already")
	assert.Contains(t, compared.submit("Plan changes", url.Values{"note": {"x"}, "comparison": {"H4sI"}}).text("body"), "lost its comparison")

	require.NoError(t, os.Rename(dev+".away", dev))
	passed := eve.get(compared.path)
	assert.Regexp(t, "would give ?Pass", passed.text("#diff-summary"))
	assert.Contains(t, passed.text(".diff-table summary > .badge"), "Planned")
	assert.Empty(t, passed.doc.Find("#plan-offer").Nodes)

	assert.Contains(t, vic.get("/plans").text("main tbody"), "Waiting")
	assert.NotContains(t, vic.get("/plans").text("main")+vic.get("/plans/1").text("main"), "Cancel")
	program := app.withToken(viewer)
	tables := decoded[api.Page[api.PlannedTable]](program.api(http.MethodGet, "/api/plans/1/tables?q=orders", nil))
	assert.Equal(t, "total", tables.Items[0].Changes[0].Change.Column)

	assert.Contains(t, eve.get("/plans").follow("Cancel").submit("Cancel plan", nil).text("#plan-summary"), "cancelled it")
	assert.Contains(t, vic.get("/plans").text("main"), "No plan is waiting")
	assert.Equal(t, models.PlanCancelled, decoded[api.Page[api.Plan]](program.api(http.MethodGet, "/api/plans", nil)).Items[0].State)
	assert.Zero(t, decoded[api.Page[api.Plan]](program.api(http.MethodGet, "/api/plans?waiting=true", nil)).Total)
	assert.Regexp(t, "would give ?Fail", eve.get(compared.path).text("#diff-summary"))
}

func TestAnUploadedDumpIsPlannedWithoutBeingSentAgain(t *testing.T) {
	s := newScene(t, "CREATE TABLE orders (id int, total int)", noDeletionsRule())
	s.scan()
	files := map[field.Key]string{field.BaseDump: dumpOf(idColumn + "," + totalColumn), field.Dump: dumpOf(idColumn)}
	form := s.editor.get("/diff/dump")
	assert.Empty(t, form.upload("/diff/dump", nil, files).doc.Find("#plan-offer").Nodes, "the dumps stand for no source")
	planned := form.upload("/diff/dump", url.Values{"dataset": {"1"}}, files).submit("Plan changes", url.Values{"note": {"release 4.2"}})
	assert.Contains(t, planned.text("#plan-summary"), "1 change is still to come")

	assert.Empty(t, s.scan("ALTER TABLE orders DROP COLUMN total").Incidents)
	assert.Contains(t, s.editor.get("/incidents/1").text("main"), "Accepted by plan 1")
	assert.Contains(t, s.editor.get("/plans/1").text("#plan-summary"), "found all")
}
