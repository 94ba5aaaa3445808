package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/internal/lineage"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/test/testserver"
)

const shopManifest = `{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "project_name": "mart"},
"sources": {"source.mart.totals": {"name": "totals", "schema": "main"}},
"nodes": {"model.mart.revenue": {"resource_type": "model", "name": "revenue", "schema": "mart", "alias": "revenue_v1",
	"compiled_code": "select total from totals", "depends_on": {"nodes": ["source.mart.totals"]}, "meta": {"owner": "Analytics"},
	"config": {"contract": {"enforced": true}}, "columns": {"total": {"data_type": "numeric(10,2)"}, "day": {"data_type": "date"}}}},
"exposures": {"exposure.mart.sales": {"name": "Sales", "type": "dashboard", "owner": {"name": "Finance"}, "depends_on": {"nodes": ["model.mart.revenue"]}}}}`

const hitsSales = "Downstream: dashboard Sales (owner Finance); other owner Analytics; 1 model, 1 view"

func (p *project) withLineage() {
	p.alter("CREATE VIEW totals AS SELECT total FROM orders")
	p.write("manifest.json", shopManifest)
	p.run(0, "apply", "rules.yaml", "--source", p.source)
}

func TestLineageIsUploadedListedAndRemoved(t *testing.T) {
	bothWays(t, func(p *project) {
		p.withLineage()
		assert.Contains(p, p.run(0, "lineage", "--source", "shop").stdout, "no lineage")
		uploaded := p.run(0, "lineage", "manifest.json", "--source", "shop").stdout
		assert.Contains(p, uploaded, `dbt project "mart": 1 exposure, 1 model, 1 source.`+"\n  1 of 2 tables matched. Not found: mart.revenue_v1.")
		p.stdin = shopManifest
		p.run(0, "lineage", "-", "--source", "shop")
		assert.Equal(p, uploaded, p.run(0, "lineage", "--source", "shop").stdout, "the second upload replaced the first")

		p.stdin = shopManifest[:200]
		assert.Contains(p, p.run(2, "lineage", "-", "--source", "shop").stderr, "cut off")
		assert.Contains(p, p.run(2, "lineage", "manifest.json", "--source", "shop@Dev").stderr, "There is no source")
		assert.Contains(p, p.run(2, "lineage", "manifest.json").stderr, "--source NAME")
		assert.Contains(p, p.run(2, "lineage", "--source", "shop", "--remove", "other").stderr, "It has mart.")
		assert.Contains(p, p.run(2, "lineage", "--source", "shop", "--remove", "").stderr, "takes the name")
		p.run(0, "lineage", "--source", "shop", "--remove", "mart")
		assert.Contains(p, p.run(0, "lineage", "--source", "shop").stdout, "no lineage")
	})
}

func TestCheckNamesWhatAChangeHits(t *testing.T) {
	bothWays(t, func(p *project) {
		p.withLineage()
		p.run(0, "lineage", "manifest.json", "--source", "shop")
		p.check(0)
		p.alter("DROP VIEW totals", "ALTER TABLE orders DROP total")
		for _, format := range []string{"text", "junit"} {
			assert.Contains(p, p.check(1, "--dry-run", "--format", format).stdout, hitsSales, format)
		}
		assert.Contains(p, p.check(1, "--dry-run", "--format", "markdown").stdout, "dashboard Sales")

		report := p.report(p.check(1, "--format", "json"))
		require.Equal(p, "orders", report.Results[0].Table)
		assert.Equal(p, []lineage.Hit{
			{ID: "exposure.mart.sales", Kind: "exposure", Name: "Sales", Project: "mart", Type: "dashboard", Owner: "Finance", Use: "may_use", From: "model.mart.revenue"},
			{ID: "model.mart.revenue", Kind: "model", Name: "revenue", Project: "mart", Owner: "Analytics", Use: "uses", Columns: []string{"total"}, From: "view.totals"},
			{ID: "view.totals", Kind: "view", Name: "totals", Use: "uses", Columns: []string{"total"}},
		}, report.Results[0].Downstream.Hits)
		assert.Equal(p, report.Results[0].Downstream, report.OpenIncidents[0].Downstream)
		assert.Contains(p, p.check(0).stdout, hitsSales, "the open incident")
	})
}

func TestImportTakesTheContractsOfAManifestOfAnySize(t *testing.T) {
	bothWays(t, func(p *project) {
		macro := `{"macro_sql": "` + strings.Repeat("x", rulefile.MaxBytes/2) + `"}`
		p.write("manifest.json", strings.Replace(shopManifest, `"sources"`, `"macros": {"a": `+macro+`, "b": `+macro+`}, "sources"`, 1))
		rules := p.run(0, "import", "manifest.json", "--source", "shop").stdout
		for _, line := range []string{"tables: [mart.revenue_v1]", "fields: [total, day]", "allowOtherFields: false", "total: numeric\n"} {
			assert.Contains(p, rules, line)
		}
		assert.Contains(p, p.run(2, "validate", "manifest.json").stderr, "use schemawatch import")
		p.write("manifest.json", strings.Replace(shopManifest, `"enforced": true`, `"enforced": false`, 1))
		assert.Contains(p, p.run(2, "import", "manifest.json", "--source", "shop").stderr, "schemawatch lineage")
	})
}

func TestDiffNamesWhatAChangeWouldHit(t *testing.T) {
	bothWays(t, func(p *project) {
		p.write("rules.yaml", shopDataset+"rules:\n- {assertion: change for schema, tables: orders, fail: when change hits exposure}\n")
		p.withLineage()
		p.run(0, "lineage", "manifest.json", "--source", "shop")
		dev := testserver.SQLite(p)
		dev.Exec(p, "CREATE TABLE orders (id integer, name text, qty int)")
		out := p.run(1, "diff", "shop", "pr", "--source", "pr="+dev.URL, "--dataset", "shop").stdout
		assert.Contains(p, out, hitsSales)
		assert.Contains(p, out, "would give Fail: when change hits exposure")
	})
}
