//go:build slow

package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/internal/test/browsertest"
	"schemawatch/internal/test/e2e"
	"schemawatch/internal/test/testserver"
)

const (
	longTable   = "customer_lifetime_value_by_acquisition_channel_and_fiscal_quarter_restated_after_the_merger_final_v2"
	longDataset = "Everything_in_the_warehouse_that_finance_and_marketing_read_for_the_quarterly_report"
)

// largeSource has 10,000 tables: one of 1,600 columns, some with odd names, and many alike.
func largeSource(t *testing.T) *testserver.Database {
	var ddl strings.Builder
	// Each CREATE TABLE searches the whole catalog, so the catalog is kept short until the end.
	ddl.WriteString("PRAGMA writable_schema = on; BEGIN; CREATE TEMP TABLE held AS SELECT * FROM main.sqlite_master;")
	for i := range 9996 {
		fmt.Fprintf(&ddl, "CREATE TABLE fact_%04d (id int, amount decimal(10,2), note text);", i)
		if i%100 == 0 {
			ddl.WriteString("INSERT INTO held SELECT * FROM main.sqlite_master; DELETE FROM main.sqlite_master;")
		}
	}
	ddl.WriteString("CREATE TABLE a_wide_table (id int")
	for i := range 1599 {
		fmt.Fprintf(&ddl, ", measure_%04d decimal(10,2)", i)
	}
	fmt.Fprintf(&ddl, `); CREATE TABLE %[1]s (id int, %[1]s_note text);
		CREATE TABLE "Bestellungen 订单 📦.2024" ("größe ""x""" int, "العميل" decimal(10,2), note text);
		CREATE VIEW %[1]s_view AS SELECT * FROM %[1]s;
		INSERT INTO main.sqlite_master SELECT * FROM held; COMMIT`, longTable)
	db := testserver.SQLite(t)
	db.Exec(t, ddl.String())
	return db
}

// rewrite replaces words in the definitions of some tables. ALTER TABLE would read the whole catalog for each.
func rewrite(t *testing.T, db *testserver.Database, tables, from, to string) {
	db.Exec(t, fmt.Sprintf("PRAGMA writable_schema = on; UPDATE sqlite_master SET sql = replace(sql, '%s', '%s') WHERE name GLOB '%s'", from, to, tables))
}

const largeRules = `datasets:
  - {name: ` + longDataset + `, tables: ["*", gone], dataSource: {name: warehouse}, owner: data-platform-on-call@example.com, tags: [finance, tier-1]}
rules:
  - {assertion: change for schema, warn: when any changes, fail: when breaking change}
  - {name: ` + longTable + `, assertion: expected schema, tables: "fact_30*", fields: [id, note]}
  - {name: Keys, assertion: expected schema, tables: a_wide_table, fields: [id]}
  - {name: Notes, assertion: expected schema, tables: "customer_*", fields: [id, ` + longTable + `_note], allowOtherFields: false}
`

// largeProduct watches a large source in which thousands of tables have changed,
// and has more datasets, rules and templates than fit a page.
func largeProduct(t *testing.T) (*e2e.Product, *testserver.Database) {
	product, db := newProduct(t), largeSource(t)
	before := filepath.Join(filepath.Dir(db.Name), "before.db")
	require.NoError(t, os.WriteFile(before, must(os.ReadFile(db.Name))(t), 0o600))
	product.Write("large.yaml", largeRules)
	product.Run(0, "apply", "large.yaml", "--source", "warehouse="+db.URL)
	product.Run(3, "check", "large.yaml")

	var templates, datasets strings.Builder
	for i := range 70 {
		fmt.Fprintf(&templates, "  - {name: Policy %d, assertion: change for schema, fail: when column delete}\n", i)
		fmt.Fprintf(&datasets, "  - {name: Team %d, tables: fact_%04[1]d, dataSource: {name: warehouse, envType: Dev}}\n", i)
	}
	product.Write("teams.yaml", "templates:\n"+templates.String()+"datasets:\n"+datasets.String()+"rules: [{assertion: change for schema, fail: when column delete}]")
	product.Run(0, "apply", "teams.yaml", "--source", "warehouse@Dev=sqlite:"+before)

	rewrite(t, db, "fact_[12]*", "note text", "note text, added_later int")
	rewrite(t, db, "fact_3*", ", note text", "")
	rewrite(t, db, "[aB]*", "decimal(10,2)", "int")
	rewrite(t, db, "customer_*", "_note text", "_comment text")
	return product, db
}

func TestEveryPageOfTenThousandTablesIsUsable(t *testing.T) {
	t.Parallel()
	product, db := largeProduct(t)
	receiver := e2e.NewReceiver(t)
	receiver.SetDown(true)
	p := firstAdmin(t, product, "--sqlite-dir", filepath.Dir(db.Name))
	p.addWebhook(longDataset, receiver.URL)
	product.Run(1, "check", "large.yaml")
	p.visit("/settings/maintenance")
	p.follow("Add window")
	p.visit("/settings/tokens")
	p.fill("Name", longDataset[:60])
	p.follow("Make token")
	p.sees("Copy the token")
	p.invite("Editor")
	viewer := p.colleague()
	viewer.join(p.invite("Viewer"), "")

	p.visit("/")
	p.sees("70 tables not scanned yet", "Failing 1,004 tables", "Warning 2,000 tables", "Unreadable 1 table", "Healthy 6,996 tables")
	t.Run("as an admin", func(t *testing.T) {
		p.t = t
		assert.Greater(t, p.crawl(p.auditIfSizeShows, p.hardestPages()...), 50)
	})
	t.Run("as a viewer", func(t *testing.T) {
		viewer.t = t
		assert.Greater(t, viewer.crawl(viewer.auditIfSizeShows, "/"), 20)
	})
	t.Run("accepting a whole page asks first", func(t *testing.T) {
		p.t = t
		p.visit("/incidents?kind=change")
		p.press("Select all")
		browsertest.Eval[bool](p.Browser, "window.confirm = (question) => { window.asked = question; return false }; true")
		p.press("Accept")
		assert.Regexp(t, `Accept \d,\d{3} incidents\?`, browsertest.Eval[string](p.Browser, "window.asked"), "a group counts in full")
		assert.Empty(t, browsertest.Eval[string](p.Browser, `document.querySelector("[value=accept]").ariaBusy ?? ""`), "nothing was sent")
	})
}

// hardestPages are where the crawl starts, as it would take whichever page of a kind it met first.
func (p person) hardestPages() []string {
	firstLink := func(path string) string {
		p.visit(path)
		return browsertest.Eval[string](p.Browser, `document.querySelector("main tbody a").getAttribute("href")`)
	}
	return []string{
		"/", "/tables?q=e", "/scans/2", "/rules/3", "/sources/1/watch", "/sources/2", "/sources/2/delete", "/diff?base=2&proposed=1",
		firstLink("/tables?q=" + longTable), firstLink("/incidents?q=" + longTable), firstLink("/scans/2?q=" + longTable),
		// Last, so that the crawl does not draw its 1,600 columns on every kind of page.
		firstLink("/tables?q=a_wide_table"), firstLink("/incidents?q=a_wide_table"),
	}
}

// coveredElsewhere are pages that size does not change, or forms that are also crawled for a stored thing.
var coveredElsewhere = regexp.MustCompile(`^/(settings|settings/account|diff|templates/.*|(sources|datasets|settings/channels)/new.*|rules/new\?.*)$`)

func (p person) auditIfSizeShows(path string) {
	if !coveredElsewhere.MatchString(path) {
		p.audit(path)
	}
}
